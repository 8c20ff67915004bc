"""A reviewer who knows every message's true intent."""

from collections import Counter
from collections.abc import Collection, Sequence

from intentry.catalogue.snapshot import examples_of
from intentry.data.records import Example, LogRecord
from intentry.data.redaction import mask
from intentry.detection.detector import Detector
from intentry.discovery.discover import discover
from intentry.naming.namer import Namer
from intentry.review.actions import Accept, Answer
from intentry.review.decisions import Review
from intentry.review.merger import Expert, MergeQuestion
from intentry.review.questions import next_question
from intentry.review.review_set import ReviewSet, make_review_set

_FEWEST_EXAMPLES = 5  # of a candidate that is accepted


class Oracle:
    def __init__(self, rows: Sequence[Example]) -> None:
        self._intent_of = {mask(row.text): row.intent for row in rows}
        self.questions = 0

    def expert(self, clusters: Sequence[Sequence[str]]) -> Expert:
        """Answers the merger, taking each cluster for the commonest intent among its texts."""
        intents = list(map(self._commonest, clusters))

        def answer(question: MergeQuestion) -> Collection[int]:
            self.questions += 1
            return [one for one in question.options if intents[one] == intents[question.query]]

        return answer

    def review(self, detector: Detector, logs: Sequence[LogRecord]) -> list[Example]:
        """The examples that the page's guided merge gives, if the candidates are then accepted."""
        namer = Namer.from_bundle(detector.bundle, detector.encoder)
        review_set = make_review_set(discover(detector, namer, logs))
        review = Review(review_set.contents)
        while answer := self._next_answer(review_set, review):
            review.decide(answer)
            self.questions += 1
        for group in list(review.groups.values()):
            if group.verdict == "open" and len(group.kept) >= _FEWEST_EXAMPLES:
                review.decide(Accept(candidate=group.id))
        return examples_of(review.catalogue, review.catalogue.records.utterances())

    def _next_answer(self, review_set: ReviewSet, review: Review) -> Answer | None:
        if not (question := next_question(review_set, review)):
            return None

        def intent(id: str, messages: list[int] | None = None) -> str | None:
            if id in review.intents:
                return review.intents[id]
            listed = messages or review.groups[id].kept
            return self._commonest([review_set.contents.entries[one].text for one in listed])

        part, own = question.messages, intent(question.candidate, question.messages)
        chosen = [option for option in question.options if intent(option) == own]
        chosen = chosen[:1] if part else chosen
        return Answer(
            candidate=question.candidate, messages=part, shown=question.options, chosen=chosen
        )

    def _commonest(self, texts: Sequence[str]) -> str | None:
        return Counter(self._intent_of.get(text, text) for text in texts).most_common(1)[0][0]

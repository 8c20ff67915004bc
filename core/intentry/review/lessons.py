"""What a review leaves for later: examples for the next model, and memory for the next run."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b

from intentry.data.records import Example
from intentry.discovery.results import PastCandidate
from intentry.review.decisions import Review, ReviewedCandidate, Verdict
from intentry.review.review_set import Contents
from intentry.review.views import effect_of

HOLD_OUT_ONE_IN = 5


@dataclass(frozen=True)
class Lesson:
    verdict: Verdict
    memory: PastCandidate
    intent: str | None  # set when it was accepted, or added to an intent
    examples: list[str]


def lesson_of(contents: Contents, review: Review, group: ReviewedCandidate) -> Lesson:
    texts = [contents.entries[message].text for message in group.kept]
    rejected = review.holder(group).verdict == "rejected"
    found = next((one for one in contents.findings.clusters if one.id == group.id), None)
    if found and set(contents.listed[found.id]) <= set(group.messages):
        memory = found.remember(name=group.name if group.renamed else None, rejected=rejected)
    else:  # one side of a split
        effect = effect_of(contents, group)
        share = (effect.recovers + sum(effect.takes.values())) / contents.findings.coverage.rows
        memory = PastCandidate(group.id, group.name, texts, share, rejected=rejected)
    return Lesson(group.verdict, memory, group.intent, texts if group.intent else [])


def accepted_examples(lessons: Iterable[Lesson]) -> list[Example]:
    """`lessons` come oldest first. A text that was decided twice takes the later intent."""
    intents = {text: lesson.intent for lesson in lessons for text in lesson.examples}
    return [Example(text, intent) for text, intent in intents.items()]


def hold_out(examples: Sequence[Example], seen: Collection[str]) -> list[Example]:
    """A fifth of each intent's examples, none of whose texts is in `seen`.

    The choice follows the texts' hashes, so the same rows stay held out from model to model.
    """
    by_intent: dict[str | None, list[Example]] = defaultdict(list)
    for example in sorted(examples, key=lambda one: blake2b(one.text.encode()).digest()):
        by_intent[example.intent].append(example)
    return [
        example
        for group in by_intent.values()
        for example in [one for one in group if one.text not in seen][
            : len(group) // HOLD_OUT_ONE_IN
        ]
    ]

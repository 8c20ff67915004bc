"""Compares a retrained model with the current one, on rows that neither learnt as examples."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import compress
from typing import Literal

from intentry.catalogue.sameness import masked_key
from intentry.clustering.neighbours import nearest
from intentry.data.records import OUT_OF_SCOPE, Example
from intentry.detection.detector import Detector

Rows = Literal["accepted", "settled", "unanswered", "test_set"]

HOLD_OUT_ONE_IN = 5
SURE = 0.9  # the confidence from which the current model's answer counts as settled
# The share of the rows that a model may lose. On settled and unanswered rows the current model
# counts as right even where it is not, so a better model loses some too.
TOLERANCE: dict[Rows, float] = {
    "accepted": 0.02,
    "settled": 0.10,
    "unanswered": 0.20,
    "test_set": 0.01,
}
_ROWS_TO_JUDGE_AN_INTENT = 10
_MOST_FOLLOWED = 200  # examples of an added or dropped intent


@dataclass(frozen=True)
class Check:
    rows: Rows
    count: int
    current: int  # rows that the current model gets right
    new: int
    worse: bool
    lost: dict[str, int]  # how many fewer it gets right, for each intent that has fewer


@dataclass(frozen=True)
class IntentMove:
    """An intent that only one of two models has."""

    intent: str
    messages: int  # of its examples
    other_model: dict[str, int]  # those, by the other model's answer; "out_of_scope" is none


@dataclass(frozen=True)
class Comparison:
    against: str  # the current model's version
    checks: list[Check]
    worse: bool  # on any check
    added: list[IntentMove] = field(default_factory=list)
    dropped: list[IntentMove] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)  # or merged: old name -> new name


class Comparer:
    """`today` has the new model's name for each of the current one's intents that it keeps."""

    def __init__(self, current: Detector, new: Detector, today: Mapping[str, str]) -> None:
        self._current, self._new, self._today = current, new, today
        self._checks: list[Check] = []

    def check_accepted(self, held_out: Sequence[Example], trial: Detector) -> None:
        """`trial` was trained like the new model, but without these examples."""
        texts = [one.text for one in held_out]
        self._check("accepted", held_out, self._current_answers(texts), _answers(trial, texts))

    def check_settled(self, texts: Sequence[str]) -> None:
        """Messages that the current model is sure of should keep its answer."""
        rows = [
            Example(text, self._today[result.intent])
            for text, result in zip(texts, self._current.detect(texts), strict=True)
            if result.intent and result.intent in self._today and result.confidence >= SURE
        ]
        self._check_kept("settled", rows, [one.intent for one in rows])

    def check_unanswered(self, texts: Sequence[str], once_unanswered: Collection[str]) -> None:
        """Messages with no intent should get none.

        So should those that had none until they were given an intent that is now dropped.
        """
        rows = [
            Example(text, result.intent or result.candidate)
            for text, result in zip(texts, self._current.detect(texts), strict=True)
            if not result.intent or (result.intent not in self._today and text in once_unanswered)
        ]
        self._check_kept("unanswered", rows, [None] * len(rows))

    def check_test_set(self, examples: Sequence[Example]) -> None:
        """A label may be an intent's name in either model."""
        dropped = set(self._current.bundle.intents) - self._today.keys()
        rows = [
            Example(one.text, one.intent and self._today.get(one.intent, one.intent))
            for one in examples
            if one.intent not in dropped
        ]
        texts = [one.text for one in rows]
        self._check("test_set", rows, self._current_answers(texts), _answers(self._new, texts))

    def conclude(self) -> Comparison:
        current, new = self._current, self._new
        return Comparison(
            against=current.bundle.version,
            checks=self._checks,
            worse=any(check.worse for check in self._checks),
            added=_moves(new, current, set(new.bundle.intents) - set(self._today.values())),
            dropped=_moves(current, new, set(current.bundle.intents) - self._today.keys()),
            renamed={old: name for old, name in self._today.items() if old != name},
        )

    def _check(
        self, rows: Rows, examples: Sequence[Example], *answers: Sequence[str | None]
    ) -> None:
        if examples:
            was_right, is_right = (
                [answer == one.intent for answer, one in zip(own, examples, strict=True)]
                for own in answers
            )
            self._checks.append(check_answers(rows, examples, was_right, is_right))

    def _check_kept(
        self, rows: Rows, examples: Sequence[Example], before: Sequence[str | None]
    ) -> None:
        """An answer may change to the label of a new example, if that is the message's nearest."""
        if examples:
            texts = [one.text for one in examples]
            answers = zip(
                _answers(self._new, texts), before, self._newly_taught(texts), strict=True
            )
            is_right = [
                answer == earlier or (taught is not None and answer == taught.intent)
                for answer, earlier, taught in answers
            ]
            self._checks.append(check_answers(rows, examples, [True] * len(texts), is_right))

    def _current_answers(self, texts: Sequence[str]) -> list[str | None]:
        """Under today's names."""
        return [one and self._today.get(one, one) for one in _answers(self._current, texts)]

    def _newly_taught(self, texts: Sequence[str]) -> list[Example | None]:
        """Each text's nearest example, if the current model lacks that example."""
        bundle = self._new.bundle
        if not bundle.examples:
            return [None] * len(texts)
        known = {
            (one.text, one.intent and self._today.get(one.intent))
            for one in self._current.bundle.examples
        }
        rows = nearest(bundle.vectors.examples, self._new.encoder.embed(texts), 1)[1][:, 0]
        closest = (bundle.examples[row] for row in rows)
        return [None if (one.text, one.intent) in known else one for one in closest]


def hold_out(examples: Sequence[Example], seen: Collection[str]) -> list[Example]:
    """A fifth of each intent's new examples: those whose keys are not in `seen`."""
    by_intent: dict[str | None, dict[str, Example]] = defaultdict(dict)
    for example in examples:
        if (key := masked_key(example.text)) not in seen:
            by_intent[example.intent].setdefault(key, example)
    return [
        group[key]
        for group in by_intent.values()
        for key in sorted(group, key=lambda key: blake2b(key.encode()).digest())[
            : len(group) // HOLD_OUT_ONE_IN
        ]
    ]


def check_answers(
    rows: Rows, examples: Sequence[Example], was_right: Sequence[bool], is_right: Sequence[bool]
) -> Check:
    """Worse means too many rows lost in all, or most of one intent's, which the total may hide."""
    intents = [example.intent or OUT_OF_SCOPE for example in examples]
    before, after = Counter(compress(intents, was_right)), Counter(compress(intents, is_right))
    allowed = max(1, TOLERANCE[rows] * len(examples))  # a single row is chance
    worse = before.total() - after.total() > allowed or any(
        count >= _ROWS_TO_JUDGE_AN_INTENT and 2 * after[intent] < count
        for intent, count in before.items()
    )
    lost = dict((before - after).most_common())
    return Check(rows, len(examples), before.total(), after.total(), worse, lost)


def _moves(own: Detector, other: Detector, intents: Collection[str]) -> list[IntentMove]:
    texts = defaultdict(list)
    for example in own.bundle.examples:
        if example.intent and example.intent in intents:
            texts[example.intent].append(example.text)
    moves = []
    for intent, every in texts.items():
        some = every[:: 1 + (len(every) - 1) // _MOST_FOLLOWED]
        answers = Counter(answer or OUT_OF_SCOPE for answer in _answers(other, some))
        moves.append(IntentMove(intent, len(some), dict(answers.most_common())))
    return moves


def _answers(detector: Detector, texts: Sequence[str]) -> list[str | None]:
    return [result.intent for result in detector.detect(texts, top_k=0)]

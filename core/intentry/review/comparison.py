"""Compares a retrained model with the current one, on rows that neither learnt as examples."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Literal

from intentry.data.records import OUT_OF_SCOPE, Example
from intentry.detection.detector import Detector

Rows = Literal["accepted", "settled", "test_set"]

SURE = 0.9  # the confidence from which the current model's answer counts as settled
# The share of the rows that a model may lose. On settled rows the current model counts as right
# even where it has absorbed a missing intent, so a better model loses some too.
TOLERANCE: dict[Rows, float] = {"accepted": 0.02, "settled": 0.10, "test_set": 0.01}
_ROWS_TO_JUDGE_AN_INTENT = 10


@dataclass(frozen=True)
class Check:
    rows: Rows
    count: int
    current: int  # rows that the current model gets right
    new: int
    worse: bool
    lost: dict[str, int]  # how many fewer it gets right, for each intent that has fewer


@dataclass(frozen=True)
class Comparison:
    against: str  # the current model's version
    checks: list[Check]
    worse: bool  # on any check


def compare(
    current: Detector, new: Detector, held_out: Mapping[Rows, Sequence[Example]]
) -> Comparison:
    checks = [
        check_answers(rows, examples, _right(current, examples), _right(new, examples))
        for rows, examples in held_out.items()
        if examples
    ]
    return Comparison(current.bundle.version, checks, any(check.worse for check in checks))


def settled_examples(current: Detector, texts: Sequence[str]) -> list[Example]:
    """The messages that the current model is sure of, labelled with its answers."""
    return [
        Example(text, result.intent)
        for text, result in zip(texts, current.detect(texts), strict=True)
        if result.intent and result.confidence >= SURE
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


def _right(detector: Detector, examples: Sequence[Example]) -> list[bool]:
    results = detector.detect([example.text for example in examples])
    return [result.intent == one.intent for result, one in zip(results, examples, strict=True)]

"""Compares a retrained model with the current one, on rows that neither learnt as examples."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from intentry.data.records import Example
from intentry.model.detector import Detector

Rows = Literal["accepted", "settled", "test_set"]

SURE = 0.9  # the confidence from which the current model's answer counts as settled
# The share of the rows that a model may lose. On settled rows the current model is right by
# definition, so even an equally good one loses some.
TOLERANCE: dict[Rows, float] = {"accepted": 0.02, "settled": 0.05, "test_set": 0.01}


@dataclass(frozen=True)
class Check:
    rows: Rows
    count: int
    current: int  # rows that the current model gets right
    new: int
    worse: bool
    lost: dict[str, int]  # rows that only the current model gets right, by intent


@dataclass(frozen=True)
class Comparison:
    against: str  # the current model's version
    checks: list[Check]
    worse: bool  # on any check


def compare(
    current: Detector, new: Detector, held_out: Mapping[Rows, Sequence[Example]]
) -> Comparison:
    checks = [
        _check(rows, examples, current, new) for rows, examples in held_out.items() if examples
    ]
    return Comparison(current.bundle.version, checks, any(check.worse for check in checks))


def settled_examples(current: Detector, texts: Sequence[str]) -> list[Example]:
    """The messages that the current model is sure of, labelled with its answers."""
    return [
        Example(text, result.intent)
        for text, result in zip(texts, current.detect(texts), strict=True)
        if result.intent and result.confidence >= SURE
    ]


def _check(rows: Rows, examples: Sequence[Example], current: Detector, new: Detector) -> Check:
    was_right, is_right = _right(current, examples), _right(new, examples)
    lost = Counter(
        example.intent or "out_of_scope"
        for example, was, now in zip(examples, was_right, is_right, strict=True)
        if was and not now
    )
    allowed = max(1, TOLERANCE[rows] * len(examples))  # a single row is chance
    worse = sum(was_right) - sum(is_right) > allowed
    return Check(
        rows, len(examples), sum(was_right), sum(is_right), worse, dict(lost.most_common())
    )


def _right(detector: Detector, examples: Sequence[Example]) -> list[bool]:
    results = detector.detect([example.text for example in examples])
    return [result.intent == one.intent for result, one in zip(results, examples, strict=True)]

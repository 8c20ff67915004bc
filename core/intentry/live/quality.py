"""Estimates how a bot does on live traffic, from labels of messages that were drawn at random."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

LABELS_NEEDED = 30  # with fewer, an interval is over 30 points wide
_LABELS_FOR_A_PART = 10  # for one figure, of one intent or period
_Z = 1.96  # 95%
_DAY = 24 * 3600
_MOST_DAILY = 14  # days; a longer span is shown by the week


@dataclass(frozen=True, slots=True)
class DrawnAnswer:
    """None is out of scope."""

    time: float
    given: str | None  # when the message came, so by a model that had yet to see it
    label: str | None
    chance: float  # that it had of being drawn; a busy day's messages have less


@dataclass(frozen=True)
class Estimate:
    """A share from 0 to 1, with its 95% interval."""

    value: float
    low: float
    high: float
    labels: int


@dataclass(frozen=True)
class LiveFigures:
    """A figure is None if there are too few labels for it."""

    labels: int
    precision: Estimate | None  # of the intents given, those that are right
    coverage: Estimate | None  # of all messages, those given an intent
    accuracy: Estimate | None  # of all messages, those answered rightly, out-of-scope ones too


@dataclass(frozen=True)
class PeriodFigures(LiveFigures):
    start: datetime
    end: datetime


@dataclass(frozen=True)
class IntentFigures:
    intent: str
    precision: Estimate | None
    recall: Estimate | None


@dataclass(frozen=True)
class LiveQuality:
    labels: int
    needed: int
    note: str | None  # why there are no figures
    overall: LiveFigures
    periods: list[PeriodFigures]  # those that have labels, the earliest first
    intents: list[IntentFigures]


def live_quality(answers: Sequence[DrawnAnswer], now: float, days: int) -> LiveQuality:
    answers = [one for one in answers if one.time >= now - days * _DAY]
    if (count := len(answers)) < LABELS_NEEDED:
        note = (
            f"There are too few labels to say how the bot does: {count} of the messages of the "
            f"last {days} days were drawn at random and labelled, and it takes {LABELS_NEEDED}. "
            "Label more in the inbox."
        )
        return LiveQuality(count, LABELS_NEEDED, note, LiveFigures(count, None, None, None), [], [])
    periods = _periods(answers, now, _DAY if days <= _MOST_DAILY else 7 * _DAY)
    return LiveQuality(count, LABELS_NEEDED, None, _figures(answers), periods, _intents(answers))


def _figures(answers: Sequence[DrawnAnswer]) -> LiveFigures:
    return LiveFigures(
        labels=len(answers),
        precision=_share_right(one for one in answers if one.given),
        coverage=_share([(one.given is not None, one.chance) for one in answers]),
        accuracy=_share_right(answers),
    )


def _periods(answers: Sequence[DrawnAnswer], now: float, length: int) -> list[PeriodFigures]:
    """Whole days in UTC, counted back from the end of today."""
    end = (now // _DAY + 1) * _DAY
    by_start: dict[float, list[DrawnAnswer]] = {}
    for one in answers:
        by_start.setdefault(end + (one.time - end) // length * length, []).append(one)
    return [
        PeriodFigures(
            **vars(_figures(own)),
            start=datetime.fromtimestamp(start, UTC),
            end=datetime.fromtimestamp(start + length, UTC),
        )
        for start, own in sorted(by_start.items())
    ]


def _intents(answers: Sequence[DrawnAnswer]) -> list[IntentFigures]:
    given: dict[str | None, list[DrawnAnswer]] = {}
    labelled: dict[str | None, list[DrawnAnswer]] = {}
    for one in answers:
        given.setdefault(one.given, []).append(one)
        labelled.setdefault(one.label, []).append(one)
    return [
        IntentFigures(name, _share_right(given.get(name, [])), _share_right(labelled.get(name, [])))
        for name in sorted(filter(None, given | labelled))
    ]


def _share_right(answers: Iterable[DrawnAnswer]) -> Estimate | None:
    return _share([(one.given == one.label, one.chance) for one in answers])


def _share(outcomes: Sequence[tuple[bool, float]]) -> Estimate | None:
    """Each counts inversely to its chance. The interval is Wilson's, at Kish's effective size."""
    if len(outcomes) < _LABELS_FOR_A_PART:
        return None
    total = sum(1 / chance for _, chance in outcomes)
    share = sum(1 / chance for hit, chance in outcomes if hit) / total
    pull = _Z**2 * sum(chance**-2 for _, chance in outcomes) / total**2
    middle = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    low, high = max(0, min(middle - half, share)), min(1, max(middle + half, share))
    return Estimate(share, low, high, len(outcomes))

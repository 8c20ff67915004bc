"""Chooses the live messages that are most worth a label."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice
from typing import Literal

import numpy as np

from intentry.catalogue.sameness import masked_key, shape
from intentry.detection.detector import Detector
from intentry.detection.features import features, likeness
from intentry.detection.framing import unframed
from intentry.detection.results import Result
from intentry.vectors import Floats, Ints

Feedback = Literal["wrong", "right"]
Why = Literal["wrong", "right", "uncertain", "unanswered", "random"]

_TURNS: tuple[Why, ...] = (
    *("uncertain", "uncertain", "random", "uncertain"),
    *("unanswered", "uncertain", "right", "random"),
)
# Groups that the served model reads again, at a millisecond each.
_MOST_DOUBTFUL, _MOST_FREQUENT = 400, 100
_FILLER = re.compile(r"\b(?:[aeou]h|erm?|[hu]m+|ok(?:ay)?|please|pl[sz]|so|well)\b[ ,.]*", re.I)
_NEAR_COPY = 0.8  # the likeness from which two messages with one answer are one item
_DOUBT_WIDTH = 0.22  # in score, of the zone around a boundary
_LEAST_DOUBT = 0.1


@dataclass(frozen=True, slots=True)
class Message:
    """A masked message that has no label yet."""

    id: int
    time: float
    text: str
    answered: bool  # it got an intent
    score: float  # its `familiarity`
    draw: float  # a random number from 0 to 1
    feedback: Feedback | None = None
    suggestion: str | None = None  # the label that the feedback gave
    run: str | None = None  # of a message of an uploaded log


@dataclass(frozen=True)
class Item:
    why: Why
    message: Message  # the one to label
    copies: list[Message]  # one for each other wording
    count: int  # messages in all
    last_seen: float
    result: Result  # the served model's


@dataclass(eq=False)
class _Copies:
    """The messages of one wording, the earliest first."""

    messages: list[Message] = field(default_factory=list)

    @property
    def usual(self) -> Message:
        ((text, _),) = Counter(one.text for one in self.messages).most_common(1)
        return next(one for one in self.messages if one.text == text)


def wording(masked: str) -> str:
    """Equal for messages that differ only in numbers, courtesies and filler words."""
    return shape(unframed(_FILLER.sub("", masked))) or shape(masked) or masked_key(masked)


class Inbox:
    def __init__(self, messages: Iterable[Message], drawn: Sequence[Message]) -> None:
        """messages: the recent ones. drawn: those of all kept messages with the lowest draws."""
        self._groups: dict[str, _Copies] = {}
        self._group_of: dict[str, _Copies] = {}  # by text
        for one in sorted({*messages, *drawn}, key=lambda one: one.id):
            if one.text not in self._group_of:
                self._group_of[one.text] = self._groups.setdefault(wording(one.text), _Copies())
            self._group_of[one.text].messages.append(one)
        self.drawn = self._one_each(sorted(drawn, key=lambda one: one.draw))

    def __len__(self) -> int:
        return len(self._groups)

    def items(self, detector: Detector, limit: int, labelled: int = 0) -> list[Item]:
        """What feedback calls wrong comes first. Then the kinds take turns.

        labelled: items so far, so that each kind has its turn however often the list is fetched.
        """
        wrong, right = self._with_feedback("wrong"), self._with_feedback("right")
        leads = self._pool(detector, [*wrong[:limit], *right[:limit], *self.drawn[:limit]])
        if not leads:
            return []
        requests = detector.read([one.text for one in leads])
        results = detector.answer(requests)
        rows = features(requests.encoded.embeddings, requests.texts)
        kernel, groups = likeness(rows, rows), [self._group_of[one.text] for one in leads]
        owners = _owners(kernel, results, groups)
        place = dict(zip(groups, owners.tolist(), strict=True))
        sizes = np.bincount(owners, [len(one.messages) for one in groups], len(leads))
        doubts = np.array([_doubt(one, detector.calibration.threshold) for one in results])
        unanswered = [row for row in (-sizes).argsort(kind="stable") if _is_gap(results[row])]
        queues: dict[Why, Iterator[Message]] = {
            "wrong": iter(wrong[: (limit + 1) // 2]),
            "right": iter(right[:limit]),
            "uncertain": (leads[row] for row in _most_telling(kernel, doubts, sizes)),
            "unanswered": (leads[row] for row in unanswered if sizes[row] > 1),
            "random": iter(self.drawn[:limit]),
        }
        items: dict[int, Item] = {}

        def take(why: Why) -> bool:
            for one in queues[why]:
                own = self._group_of[one.text]
                if (owner := place[own]) not in items:
                    alike = [groups[row] for row in np.flatnonzero(owners == owner).tolist()]
                    copies = [group.usual for group in alike if group is not own]
                    last = max(group.messages[-1].time for group in alike)
                    result = results[groups.index(own)]
                    items[owner] = Item(why, one, copies, int(sizes[owner]), last, result)
                    return True
            return False

        while take("wrong"):
            pass
        queues["wrong"] = iter(wrong[:limit])
        for why in islice(cycle(_TURNS), labelled % len(_TURNS), None):
            if len(items) >= limit or not any(map(take, (why, *queues))):
                break
        return list(items.values())

    def _with_feedback(self, feedback: Feedback) -> list[Message]:
        """The latest of each wording, the most reported first."""
        reports = (
            [one for one in group.messages if one.feedback == feedback]
            for group in self._groups.values()
        )
        ranked = sorted(filter(None, reports), key=lambda own: (-len(own), -own[-1].id))
        return [own[-1] for own in ranked]

    def _pool(self, detector: Detector, wanted: list[Message]) -> list[Message]:
        """A message of each group that may make the list, by the answer that it got then."""
        groups, threshold = list(self._groups.values()), detector.calibration.threshold

        def best(most: int, key: Callable[[_Copies], float]) -> list[Message]:
            return [group.usual for group in sorted(groups, key=key)[:most]]

        doubtful = best(_MOST_DOUBTFUL, lambda one: _margin(one.messages[-1].score, threshold))
        frequent = best(_MOST_FREQUENT, lambda one: -sum(not m.answered for m in one.messages))
        return self._one_each([*wanted, *frequent, *doubtful])

    def _one_each(self, messages: Iterable[Message]) -> list[Message]:
        """The first of each wording."""
        first: dict[_Copies, Message] = {}
        for one in messages:
            first.setdefault(self._group_of[one.text], one)
        return list(first.values())


def _owners(kernel: Floats, results: Sequence[Result], groups: Sequence[_Copies]) -> Ints:
    """For each group, the largest one that it is a near-copy of, which may be itself."""
    answers = np.array([one.intent or one.reason or "" for one in results], object)
    owners = np.full(len(groups), -1)
    for row in sorted(range(len(groups)), key=lambda row: -len(groups[row].messages)):
        if owners[row] < 0:
            owners[(owners < 0) & (kernel[row] >= _NEAR_COPY) & (answers == answers[row])] = row
            owners[row] = row
    return owners


def _margin(score: float, threshold: float) -> float:
    """How far a message is from the other answer. A negative score is a rival's lead."""
    return abs(score - threshold) if score >= 0 else _DOUBT_WIDTH - score


def _doubt(result: Result, threshold: float) -> float:
    """From 0 to 1: about whether it has an intent, or about which."""
    first, second, *_ = [*(one.confidence for one in result.ranking), 0, 0]
    which = second / first if result.intent and first else 0
    return max(which, math.exp(-((_margin(result.familiarity, threshold) / _DOUBT_WIDTH) ** 2)))


def _is_gap(result: Result) -> bool:
    """Everyday replies are frequent and unanswered too, and rightly so."""
    return result.intent is None and result.reason not in ("chatter", "empty")


def _most_telling(kernel: Floats, doubts: np.ndarray, sizes: np.ndarray) -> Iterator[int]:
    """Each in turn the doubtful message whose label would settle the most doubt around it."""
    open_doubt, worth_asking = doubts * sizes, (doubts >= _LEAST_DOUBT) & (sizes > 0)
    reach = np.square(kernel)
    while worth_asking.any():
        row = int(np.where(worth_asking, reach @ open_doubt, -1).argmax())
        open_doubt *= 1 - kernel[row].clip(max=1)
        worth_asking[row] = False
        yield row

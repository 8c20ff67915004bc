"""The evidence that a person needs to judge a candidate, and its place in the ranking."""

from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np

from intentry.catalogue.snapshot import REMEMBERED
from intentry.clustering.groups import Group, evenly
from intentry.detection.detector import Detector
from intentry.discovery.identity import Lineage
from intentry.discovery.log import Log
from intentry.discovery.results import Candidate, Message, NearIntent, Trend
from intentry.discovery.shards import KNOWN, Shard
from intentry.naming.namer import Name
from intentry.vectors import Ints

_EXAMPLES = 5  # typical ones, and as many varied ones
_LOOKED_AT = 500  # of a group's messages, for varied examples and filler
_NEAREST_INTENTS = 3
_GROWTH, _LEAST_GROWTH = 1.2, 3  # times the rows that its earlier share predicts; rows more
_ABSORBED_WEIGHT = 0.5  # such a message got an answer, if perhaps the wrong one
_LIKE_FILLER = 0.75
_FILLER = (
    "hi|hello|hey|hi there|good morning|good evening|how are you|thanks|thank you|thanks a lot|"
    "cheers|ok|okay|ok thanks|alright|got it|great|cool|yes|yeah|sure|no|nope|no thanks|please|"
    "sorry|bye|goodbye|see you|hmm|lol|haha|test"
)


class Describer:
    def __init__(self, detector: Detector, log: Log, whole: Shard) -> None:
        self._bundle, self._log, self._whole = detector.bundle, log, whole
        self._filler = detector.encoder.embed(_FILLER.split("|"))

    def __call__(self, lineage: Lineage, rows: np.ndarray, id_: str, name: Name) -> Candidate:
        """`rows` are the group's part of `Log.rows`."""
        group, log = lineage.group, self._log
        intents = self._whole.answers["intent"][rows["message"]]
        handled = self._whole.answers["status"][rows["message"]] == KNOWN
        conversations = np.unique(rows["conversation"][rows["conversation"] != 0])
        confidences = rows["bot_confidence"][np.isfinite(rows["bot_confidence"])]
        times = rows["time"][np.isfinite(rows["time"])]
        cohesion = float(group.similarities.mean())
        return Candidate(
            id=id_,
            name=name.name,
            alternatives=name.alternatives,
            weak=name.weak,
            trend=_trend(lineage, len(rows), len(log.rows)),
            merged=[
                *(one.id for one in lineage.earlier[1:]),
                *(old for one in lineage.earlier for old in one.merged),
            ],
            size=len(rows),
            share=len(rows) / len(log.rows),
            distinct=len(group.members),
            conversations=len(conversations) or None,
            cohesion=round(cohesion, 4),
            usefulness=round(cohesion * _demand(rows, handled), 2),
            filler=self._is_filler(group),
            nearest_intents=self._nearest_intents(group),
            unhandled=int((~handled).sum()),
            absorbed=tally(intents[handled], self._bundle.intents),
            bot_intents=tally(rows["bot_intent"], log.bot_intents),
            bot_confidence=round(float(confidences.mean()), 4) if len(confidences) else None,
            thumbs_down=int(rows["thumbs_down"].sum()),
            first_seen=_iso(times.min()) if len(times) else None,
            last_seen=_iso(times.max()) if len(times) else None,
            typical=messages(log, self._typical(group)),
            varied=messages(log, self._varied(group)),
            sample=[log.texts[member] for member in evenly(group.members, REMEMBERED)],
        )

    def _nearest_intents(self, group: Group) -> list[NearIntent]:
        intents = self._bundle.intents
        similarities = self._bundle.vectors.centres[: len(intents)] @ group.centre
        return [
            NearIntent(intents[row], round(float(similarities[row]), 4))
            for row in np.argsort(-similarities)[:_NEAREST_INTENTS]
        ]

    def _typical(self, group: Group) -> Ints:
        """The most central messages, and of those with one request, the first."""
        firsts = np.unique(self._log.request_of[group.members], return_index=True)[1]
        return group.members[np.sort(firsts)[:_EXAMPLES]]

    def _varied(self, group: Group) -> Ints:
        """Each is the message least like those shown so far. The outermost tenth are strays."""
        inner = group.members[_EXAMPLES : len(group.members) - len(group.members) // 10]
        pool = evenly(inner, _LOOKED_AT)
        points = self._whole.embeddings[pool].astype(np.float32)
        closest = (points @ self._whole.embeddings[group.members[:_EXAMPLES]].T).max(1)
        chosen = []
        for _ in range(min(_EXAMPLES, len(pool))):
            chosen.append(int(closest.argmin()))
            closest = np.maximum(closest, points @ points[chosen[-1]])
            closest[chosen[-1]] = np.inf
        return pool[chosen]

    def _is_filler(self, group: Group) -> bool:
        members = evenly(group.members, _LOOKED_AT)
        alike = (self._whole.embeddings[members] @ self._filler.T).max(1) >= _LIKE_FILLER
        return bool(np.average(alike, weights=np.sqrt(self._log.counts[members])) > 0.5)


def messages(log: Log, places: Ints) -> list[Message]:
    return [Message(log.texts[place], int(log.counts[place])) for place in places]


def tally(numbers: Ints, names: Sequence[str]) -> dict[str, int]:
    """How often each name's number occurs, commonest first. Negative numbers are left out."""
    counts = np.bincount(numbers[numbers >= 0])
    order = np.argsort(-counts, kind="stable").tolist()
    return {names[n]: int(counts[n]) for n in order if counts[n]}


def _demand(rows: np.ndarray, handled: np.ndarray) -> float:
    """How many people the bot let down. Repeats of a text, or in a conversation, add little."""
    weights = np.where(handled, _ABSORBED_WEIGHT, 1.0) + rows["thumbs_down"]
    _, message, copies = np.unique(rows["message"], return_inverse=True, return_counts=True)
    _, conversation, turns = np.unique(
        rows["conversation"], return_inverse=True, return_counts=True
    )
    # In two steps, since mypy takes minutes over NumPy's overloads when they are nested.
    own_turns = np.where(rows["conversation"], turns[conversation], 1)
    repeats = np.maximum(copies[message], own_turns)
    return float((weights * (1 + np.log(repeats)) / repeats).sum())


def _trend(lineage: Lineage, size: int, rows: int) -> Trend:
    if not lineage.earlier:
        return "new"
    if len(lineage.earlier) > 1:
        return "merged"
    expected = lineage.earlier[0].share * rows
    return "growing" if size >= max(_GROWTH * expected, expected + _LEAST_GROWTH) else "steady"


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")

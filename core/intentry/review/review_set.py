"""The part of a run that a reviewer works on. Its size follows the clusters, not the log."""

from collections import Counter
from dataclasses import dataclass
from typing import IO

import numpy as np
from pydantic import TypeAdapter

from intentry.clustering.groups import evenly
from intentry.discovery.outcome import Discovery
from intentry.discovery.results import Findings
from intentry.discovery.shards import KNOWN
from intentry.review.layout import Disc, lay_out, scatter
from intentry.vectors import Floats, Ints

MAX_LISTED = 100  # messages of one candidate: enough to train on, and few enough to skim
UNHANDLED = ""  # stands for "no intent" where intents are keys
_COMMONEST = 20
_POINTS_OF_AN_INTENT = 20
_CHUNK = 16_384


@dataclass(frozen=True)
class ListedMessage:
    """A listed message. Unlisted ones count toward the listed one that they are most like."""

    text: str
    count: int
    intent: str | None  # what /detect answers now
    unlisted: dict[str, int]  # their rows, by what /detect answers now
    point: tuple[float, float]


@dataclass(frozen=True)
class Contents:
    findings: Findings
    entries: list[ListedMessage]
    listed: dict[str, list[int]]  # candidate id -> places in `entries`, most typical first
    discs: dict[str, Disc]  # by the id of a known intent or a candidate
    intent_points: dict[str, list[tuple[float, float]]]  # by id
    intent_examples: dict[str, list[str]]  # by id: its surest messages in this log


_CONTENTS = TypeAdapter(Contents)


@dataclass(frozen=True)
class ReviewSet:
    contents: Contents
    embeddings: np.ndarray  # float16, one for each entry
    intent_centres: Floats  # one for each of `findings.intents`

    def save(self, file: IO[bytes]) -> None:
        contents = np.frombuffer(_CONTENTS.dump_json(self.contents), np.uint8)
        np.savez(file, contents=contents, embeddings=self.embeddings, centres=self.intent_centres)

    @classmethod
    def load(cls, file: IO[bytes]) -> ReviewSet:
        with np.load(file, allow_pickle=False) as arrays:
            contents = _CONTENTS.validate_json(arrays["contents"].tobytes())
            return cls(contents, arrays["embeddings"], arrays["centres"])


def make_review_set(discovery: Discovery) -> ReviewSet:
    findings = discovery.findings
    ids = [cluster.id for cluster in findings.intents] + [one.id for one in findings.clusters]
    sizes = [cluster.size for cluster in findings.intents] + [one.size for one in findings.clusters]
    discs = dict(zip(ids, lay_out(discovery.centres, np.array(sizes)), strict=True))
    contents = Contents(findings, [], {}, discs, {}, {})

    for intent in findings.intents:
        members = discovery.members(intent.id)
        drawn = _embeddings(discovery, evenly(members, _POINTS_OF_AN_INTENT))
        contents.intent_points[intent.id] = scatter(drawn, discs[intent.id])
        contents.intent_examples[intent.id] = [discovery.log.texts[row] for row in members[:3]]

    messages: list[int] = []
    for candidate in findings.clusters:
        members = discovery.members(candidate.id)
        is_listed = _choose_listed(discovery.log.counts[members])
        listed = members[is_listed]
        contents.listed[candidate.id] = list(range(len(messages), len(messages) + len(listed)))
        contents.entries.extend(
            _entries(discovery, listed, members[~is_listed], discs[candidate.id])
        )
        messages.extend(listed.tolist())
    centres = discovery.centres[: len(findings.intents)]
    return ReviewSet(contents, discovery.embeddings[messages], centres)


def _choose_listed(counts: Ints) -> np.ndarray:
    """The commonest messages, and others from the most typical to the least."""
    chosen = np.zeros(len(counts), bool)
    chosen[np.argsort(-counts, kind="stable")[:_COMMONEST]] = True
    chosen[evenly(np.flatnonzero(~chosen), MAX_LISTED - _COMMONEST)] = True
    return chosen


def _entries(discovery: Discovery, listed: Ints, unlisted: Ints, disc: Disc) -> list[ListedMessage]:
    log, embeddings = discovery.log, _embeddings(discovery, listed)
    tallies: list[Counter[str]] = [Counter() for _ in listed]
    for start in range(0, len(unlisted), _CHUNK):
        rows = unlisted[start : start + _CHUNK]
        most_like = (_embeddings(discovery, rows) @ embeddings.T).argmax(axis=1).tolist()
        counts = log.counts[rows].tolist()
        for place, intent, count in zip(most_like, _answers(discovery, rows), counts, strict=True):
            tallies[place][intent] += count
    columns = (listed, _answers(discovery, listed), tallies, scatter(embeddings, disc))
    return [
        ListedMessage(log.texts[row], int(log.counts[row]), intent or None, dict(tally), point)
        for row, intent, tally, point in zip(*columns, strict=True)
    ]


def _answers(discovery: Discovery, rows: Ints) -> list[str]:
    detected, intents = discovery.detected[rows], discovery.findings.intents
    numbers = np.where(detected["status"] == KNOWN, detected["intent"], -1)
    return [intents[number].name if number >= 0 else UNHANDLED for number in numbers.tolist()]


def _embeddings(discovery: Discovery, rows: Ints) -> Floats:
    return discovery.embeddings[rows].astype(np.float32)

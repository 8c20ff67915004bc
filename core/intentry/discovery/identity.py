"""Knows a group again. This one policy gives runs' groups and training's clusters their ids."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from intentry.catalogue.snapshot import PastCandidate
from intentry.clustering.groups import Group, evenly, places_by_number
from intentry.detection.bundle import Bundle
from intentry.detection.encoder import Encoder
from intentry.detection.framing import unframed
from intentry.detection.manifest import Cluster
from intentry.discovery.shards import CANDIDATE, REASONS, Shard
from intentry.discovery.space import Space
from intentry.vectors import Floats, Ints, centre

COMPARED = 200  # of a group's messages
_SAME = 0.8  # `_likeness` from which two groups are taken for one candidate
_USUAL_COSINE = 0.4  # between two messages of one intent
_GROWN = 2  # times a background cluster's share of the log that it was trained on
_ITSELF = -1  # stands for a group that continues no earlier candidate


def embed_requests(encoder: Encoder, texts: Sequence[str]) -> Floats:
    """As a log's messages are embedded: without greetings and signatures."""
    return encoder.embed([*map(unframed, texts)])


class Memory:
    """Earlier candidates, embedded by today's encoder."""

    def __init__(self, past: Sequence[PastCandidate], encoder: Encoder, space: Space) -> None:
        self.past = list(past)
        self.space = space
        self._points = {
            n: space(embed_requests(encoder, one.texts)) for n, one in enumerate(past) if one.texts
        }

    def recognise(
        self, groups: Sequence[np.ndarray], ids: Sequence[str | None] = ()
    ) -> list[list[int]]:
        """For each group's embeddings, the places in `past` that it continues, the likest first.

        An id goes to one group, but a rejection holds for every part that its candidate falls into.
        `ids` are those that the groups are already known to have.
        """
        if not (self.past and len(groups)):
            return [[] for _ in groups]
        alike = np.zeros((len(self.past), len(groups)), np.float32)
        if self._points:
            now = list(map(self.space, groups))
            alike[list(self._points)] = _likeness(list(self._points.values()), now)
        for column, id in enumerate(ids):
            alike[[one.id == id for one in self.past], column] = np.inf
        rejected = np.array([one.rejected for one in self.past])
        best = np.arange(len(groups)) == alike.argmax(1)[:, None]
        matches = (alike >= _SAME) & (best | rejected[:, None])
        return [
            sorted(np.flatnonzero(matches[:, column]).tolist(), key=lambda row: -alike[row, column])
            for column in range(len(groups))
        ]

    def closest(self, rows: list[int], embeddings: np.ndarray, messages: Ints) -> Ints:
        """For each message, the nearest of these places in `past`."""
        rows = [row for row in rows if row in self._points] or rows[:1]
        if len(rows) == 1:
            return np.full(len(messages), rows[0])
        centres = np.stack([centre(self._points[row]) for row in rows])
        return np.array(rows)[self.space.closest(centres, embeddings, messages)]


@dataclass(frozen=True)
class Lineage:
    """A group, and what it was before."""

    group: Group
    in_model: Cluster | None = None
    earlier: list[PastCandidate] = field(default_factory=list)  # the one that it continues first

    @property
    def heir_of(self) -> PastCandidate | Cluster | None:
        """Whose id and name it keeps. What a reviewer has seen counts for more than the model."""
        return self.earlier[0] if self.earlier else self.in_model


def with_model_candidates(numbers: Ints, whole: Shard, bundle: Bundle) -> list[Lineage]:
    """Turn each message's group number into groups, which take in the model's own candidates.

    Such a candidate is the group that has most of its messages, or else a group by itself, however
    small: a message that /detect gives to a candidate is never left out of discovery's.
    """
    numbers, answers = numbers.copy(), whole.answers
    sizes = np.bincount(numbers[numbers >= 0])
    claims = places_by_number(np.where(answers["status"] == CANDIDATE, answers["cluster"], -1))
    in_model: dict[int, Cluster] = {}
    for row, claimed in sorted(claims.items(), key=lambda claim: -len(claim[1])):
        found = numbers[claimed]
        shared = np.bincount(found[found >= 0], minlength=len(sizes))
        free = [n for n in np.flatnonzero(2 * shared > sizes).tolist() if n not in in_model]
        number = max(free, key=shared.__getitem__, default=len(sizes) + row)
        numbers[claimed[found < 0]] = number
        in_model[number] = bundle.clusters[row]
    return [
        Lineage(Group.of(members, whole.embeddings), in_model.get(number))
        for number, members in places_by_number(numbers).items()
    ]


def with_history(
    lineages: list[Lineage], memory: Memory, embeddings: np.ndarray, placed: Mapping[int, str]
) -> tuple[list[Lineage], Ints]:
    """The groups with their earlier candidates, and the messages that rejected ones take away.

    A group may cover several undecided candidates, but is parted between decided ones. `placed`
    has the candidate's id for each message that a person has put in one.
    """
    past = memory.past
    row_of = {one.id: row for row, one in enumerate(past)}
    samples = [embeddings[evenly(one.group.members, COMPARED)] for one in lineages]
    ids = [one.in_model.id if one.in_model else None for one in lineages]
    matches = memory.recognise(samples, ids)
    kept: list[Lineage] = []
    parts: dict[int, list[Ints]] = defaultdict(list)  # by the place in `past` of a decided one
    for lineage, rows in zip(lineages, matches, strict=True):
        members = lineage.group.members
        pinned = np.array([row_of.get(placed.get(one, ""), _ITSELF) for one in members.tolist()])
        if not rows and 2 * np.count_nonzero(pinned != _ITSELF) > len(members):
            rows = np.unique(pinned[pinned != _ITSELF]).tolist()
        homes = memory.closest(rows, embeddings, members) if rows else pinned
        homes = np.where(pinned == _ITSELF, homes, pinned)
        decided = [row for row in set(homes.tolist()) - {_ITSELF} if _is_decided(past[row])]
        for row in decided:
            parts[row].append(members[homes == row])
        if len(rest := members[~np.isin(homes, decided)]):
            earlier = [past[row] for row in rows if not _is_decided(past[row])]
            in_model = lineage.in_model
            if in_model and in_model.id in row_of and _is_decided(past[row_of[in_model.id]]):
                in_model = None
            group = Group.of(rest, embeddings) if decided else lineage.group
            kept.append(Lineage(group, in_model, sorted(earlier, key=lambda one: -one.share)))
    unwanted = [np.empty(0, np.int64)]
    for row, own in sorted(parts.items()):
        if past[row].rejected:
            unwanted += own
        else:
            kept.append(Lineage(Group.of(np.concatenate(own), embeddings), None, [past[row]]))
    return kept, np.concatenate(unwanted)


def without_background(lineages: list[Lineage], whole: Shard, bundle: Bundle) -> list[Lineage]:
    """Leave out the new groups that only training has made.

    It draws the messages of a background cluster together, so their cohesion is no sign of an
    intent. Such a group is proposed once it has grown, unless it is small talk.
    """
    rows = [row for row, one in enumerate(bundle.clusters) if one.status == "background"]
    if not rows:
        return lineages
    space = Space.of(bundle.vectors)
    trained = np.delete(bundle.vectors.example_clusters, bundle.vectors.untrained)
    logged = max(1, sum(one.size for one in bundle.clusters) - np.count_nonzero(trained >= 0))

    def is_background(lineage: Lineage) -> bool:
        answers = whole.answers[lineage.group.members]
        alike = space(bundle.vectors.centres[rows]) @ space(lineage.group.centre)
        if lineage.heir_of or alike.max() < _SAME or CANDIDATE in answers["status"]:
            return False
        share_then = bundle.clusters[rows[alike.argmax()]].size / logged
        has_grown = len(answers) / len(whole.answers) >= _GROWN * share_then
        return not has_grown or bool(np.mean(answers["reason"] == REASONS.index("chatter")) > 0.5)

    return [one for one in lineages if not is_background(one)]


def not_yet_learnt(history: Sequence[PastCandidate], bundle: Bundle) -> list[PastCandidate]:
    """Each id's last entry, less the model's intents and those that a run has merged away."""
    latest = {one.id: one for one in history}.values()
    ids, names = {one.id for one in bundle.clusters[: len(bundle.intents)]}, set(bundle.intents)
    covered = {old for one in latest for old in one.merged}
    return [
        one
        for one in latest
        if one.rejected or (one.id not in ids and one.name not in names)
        if _is_decided(one) or one.id not in covered
    ]


def new_id(texts: Sequence[str], spent: Collection[str] = ()) -> str:
    """Made from the content, so that the same input gives the same ids, but none in `spent`."""
    id = hashlib.sha256("\n".join(texts).encode()).hexdigest()[:12]
    return new_id([id], spent) if id in spent else id


def _is_decided(one: PastCandidate) -> bool:
    return one.decided or one.rejected


def _likeness(these: list[Floats], those: list[Floats]) -> Floats:
    """Cosines between the centres that the sets of points would have if they were large.

    So two samples of one intent score about 1, however small they are.
    """

    def scaled_mean(points: Floats) -> Floats:
        count, mean = len(points), points.mean(0)
        between_points = (count * (mean @ mean) - 1) / (count - 1) if count > 1 else _USUAL_COSINE
        return mean / np.sqrt(max(between_points, _USUAL_COSINE / 2))

    return np.stack(list(map(scaled_mean, these))) @ np.stack(list(map(scaled_mean, those))).T

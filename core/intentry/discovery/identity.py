"""Knows groups again: as candidates of the model, and as candidates of earlier runs."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from intentry.clustering.groups import Group, evenly, places_by_number
from intentry.detection.bundle import Bundle
from intentry.detection.detector import Detector
from intentry.detection.manifest import Cluster
from intentry.discovery.results import PastCandidate
from intentry.discovery.shards import CANDIDATE, Shard
from intentry.discovery.space import Space
from intentry.vectors import Floats, Ints, unit

_SAME = 0.8  # `_likeness` from which two groups are taken for one candidate
_USUAL_COSINE = 0.4  # between two messages of one intent
_COMPARED = 200  # of a group's messages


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
    lineages: list[Lineage],
    history: Sequence[PastCandidate],
    embeddings: np.ndarray,
    detector: Detector,
) -> tuple[list[Lineage], Ints]:
    """The groups with their earlier candidates, and the messages that rejected ones take away."""
    past, space = _still_candidates(history, detector.bundle), Space.of(detector.bundle.vectors)
    if not (past and lineages):
        return lineages, np.empty(0, np.int64)
    then = [space(detector.encoder.embed(one.texts)) for one in past]
    now = [space(embeddings[evenly(one.group.members, _COMPARED)]) for one in lineages]
    alike = _likeness(then, now)
    for column, lineage in enumerate(lineages):
        same_id = [lineage.in_model is not None and one.id == lineage.in_model.id for one in past]
        alike[same_id, column] = np.inf
    # An id goes to one group, but a rejection holds for every part that its candidate falls into.
    rejected = np.array([one.rejected for one in past])
    best = np.arange(len(lineages)) == alike.argmax(1)[:, None]
    matches = (alike >= _SAME) & (best | rejected[:, None])

    kept, dropped = [], [np.empty(0, np.int64)]
    for column, lineage in enumerate(lineages):
        rows, group = np.flatnonzero(matches[:, column]), lineage.group
        if rejected[rows].any():
            centres = unit(np.stack([then[row].sum(0) for row in rows]))
            unwanted = rejected[rows][space.closest(centres, embeddings, group.members)]
            dropped.append(group.members[unwanted])
            if unwanted.all():
                continue
            group = Group.of(group.members[~unwanted], embeddings)
        earlier = sorted((past[row] for row in rows[~rejected[rows]]), key=lambda one: -one.share)
        kept.append(Lineage(group, lineage.in_model, earlier))
    return kept, np.concatenate(dropped)


def new_id(texts: Sequence[str]) -> str:
    """Made from the content, so that the same input gives the same ids."""
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:12]


def _likeness(these: list[Floats], those: list[Floats]) -> Floats:
    """Cosines between the centres that the sets of points would have if they were large.

    So two samples of one intent score about 1, however small they are.
    """

    def scaled_mean(points: Floats) -> Floats:
        count, mean = len(points), points.mean(0)
        between_points = (count * (mean @ mean) - 1) / (count - 1) if count > 1 else _USUAL_COSINE
        return mean / np.sqrt(max(between_points, _USUAL_COSINE / 2))

    return np.stack(list(map(scaled_mean, these))) @ np.stack(list(map(scaled_mean, those))).T


def _still_candidates(history: Sequence[PastCandidate], bundle: Bundle) -> list[PastCandidate]:
    """Each id's last entry, less those that have become intents or been merged into another."""
    latest = {one.id: one for one in history}.values()
    known = bundle.clusters[: len(bundle.intents)]
    gone = {cluster.id for cluster in known} | {old for one in latest for old in one.merged}
    return [
        one
        for one in latest
        if one.texts and one.id not in gone and (one.rejected or one.name not in bundle.intents)
    ]

"""Finds groups of messages that the labelled examples do not explain.

They are found in a sample of bounded size, and the rest of the log is then sorted into them, so
time grows in step with the log.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from intentry.catalogue.sameness import shape
from intentry.clustering.geometry import whiten
from intentry.clustering.groups import evenly, places_by_number
from intentry.clustering.hierarchy import granularity, group
from intentry.clustering.neighbours import nearest
from intentry.detection.bundle import Bundle
from intentry.discovery.log import Log
from intentry.discovery.novelty import novelty
from intentry.discovery.space import Space
from intentry.progress import Progress
from intentry.vectors import Floats, Ints, centre, cosine_to_rest, unit

FEWEST_MESSAGES = 20  # distinct ones in a log
_SAMPLE = 20_000
_MOST_GROUPED = 5000  # of the sample's novel messages
_MOST_EXAMPLES = 200  # of an intent
_CHUNK = 20_000
SMALLEST_GROUP, _SMALLEST_SHARE = 5, 0.001
_NOVEL = 0.02  # from which a message is novel, given many examples
_FEW_EXAMPLES = 0.5  # added to that, over the examples an intent: few leave more phrasings out
_GROUP_MARGIN = 0.015  # how much more novel than that a group must be on average
_FRINGE = 0.25  # share of the messages around its centre that are novel
_LEAST_COHESION = 0.4  # below it, a group is messages that only share being unlike everything
_STRAY = 0.6  # times a group's median cosine to its centre
_JOINS = 0.8  # the same, for a message that was not grouped with it
_SHRINKAGE = 1.5  # of the whitening


@dataclass(frozen=True)
class _Found:
    members: Ints  # rows of the sample
    centre: Floats
    cohesion: float


def find_groups(
    log: Log,
    embeddings: np.ndarray,
    usable: Ints,
    bundle: Bundle,
    progress: Progress,
) -> Ints:
    """A group's number for each of `log.requests`, or -1. Only the `usable` ones get one."""
    numbers = np.full(len(embeddings), -1)
    counts = np.bincount(log.request_of, log.counts)
    space, sample = Space.of(bundle.vectors), _sample(log.requests, counts, usable)
    if len(usable) < FEWEST_MESSAGES or len(sample) < SMALLEST_GROUP:
        return numbers
    progress("Grouping", 0, len(usable))
    points = space(embeddings[sample])
    examples, labels = _examples(bundle, space)
    excess = _excess_novelty(points, examples, labels)
    novel = np.flatnonzero(excess > 0)
    rows = novel[:_MOST_GROUPED]
    if len(rows) < SMALLEST_GROUP:
        return numbers
    alike = granularity(space(bundle.vectors.centres[: len(bundle.intents)]))
    groups = group(unit(whiten(points[rows], examples, labels - 1, _SHRINKAGE)), alike)
    weights = 1 + np.log(counts[sample])
    least_weight = _SMALLEST_SHARE * weights.sum() * len(rows) / len(novel)
    found = [
        one
        for one in (
            _without_strays(rows[part], points) for part in places_by_number(groups).values()
        )
        if weights[one.members].sum() >= least_weight and _is_new_intent(one, points, excess)
    ]
    if not found:
        return numbers

    centres = np.stack([one.centre for one in found])
    floors = _JOINS * np.array([one.cohesion for one in found])
    for start in range(0, len(usable), _CHUNK):
        messages = usable[start : start + _CHUNK]
        chunk = space(embeddings[messages])
        similarities, rows = nearest(centres, chunk, 1)
        cosines, closest = similarities[:, 0], rows[:, 0]
        near = np.flatnonzero(cosines >= floors[closest])
        joining = near[excess[nearest(points, chunk[near], 1)[1][:, 0]] > 0]
        numbers[messages[joining]] = closest[joining]
        progress("Grouping", start + len(messages), len(usable))
    for number, one in enumerate(found):
        numbers[sample[one.members]] = number
    return numbers


def _sample(texts: Sequence[str], counts: np.ndarray, usable: Ints) -> Ints:
    """In random order, frequent messages sooner. Of "Order 12?" and "order 345", one is taken."""
    waits = np.random.default_rng(0).exponential(size=len(usable)) / counts[usable]
    chosen: dict[str, int] = {}
    for message in usable[np.argsort(waits)]:
        chosen.setdefault(shape(texts[message]), message)
        if len(chosen) == _SAMPLE:
            break
    return np.fromiter(chosen.values(), np.int64)


def _examples(bundle: Bundle, space: Space) -> tuple[Floats, Ints]:
    """Label 0 is out of scope: such examples explain messages as an intent's do."""
    labels = bundle.vectors.example_clusters + 1
    kept = (evenly(rows, _MOST_EXAMPLES) for rows in places_by_number(labels).values())
    rows = np.fromiter(chain.from_iterable(kept), np.int64)
    return space(bundle.vectors.examples[rows]), labels[rows]


def _excess_novelty(points: Floats, examples: Floats, labels: Ints) -> Floats:
    """Positive for novel points."""
    if len(examples) < SMALLEST_GROUP:
        return np.ones(len(points), np.float32)
    usual_examples = max(np.median(np.bincount(labels)[labels]), SMALLEST_GROUP)
    return novelty(points, examples, labels) - _NOVEL - _FEW_EXAMPLES / usual_examples


def _is_new_intent(found: _Found, points: Floats, excess: Floats) -> bool:
    return bool(
        len(found.members) >= SMALLEST_GROUP
        and found.cohesion >= _LEAST_COHESION
        and excess[found.members].mean() >= _GROUP_MARGIN
        # The fringe of a known intent has its familiar messages all among it.
        and np.mean(excess[points @ found.centre >= found.cohesion] > 0) > _FRINGE
    )


def _without_strays(members: Ints, points: Floats) -> _Found:
    own = points[members]
    to_others = cosine_to_rest(own, own.sum(0))
    cohesion = float(np.median(to_others))
    kept = to_others >= _STRAY * cohesion
    return _Found(members[kept], centre(own[kept]), cohesion)

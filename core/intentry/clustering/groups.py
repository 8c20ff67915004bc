"""A group of a log's messages, before it has an id or a name."""

from dataclasses import dataclass

import numpy as np

from intentry.vectors import Floats, Ints, centre

_CHUNK = 20_000  # embeddings widened to float32 at a time


@dataclass(frozen=True)
class Group:
    members: Ints  # places in `Log.texts`, nearest the centre first
    similarities: Floats  # of each member to the centre
    centre: Floats

    @classmethod
    def of(cls, members: Ints, embeddings: np.ndarray) -> Group:
        middle = centre(embeddings[evenly(members, _CHUNK)])
        parts = np.array_split(members, -(-len(members) // _CHUNK))
        similarities = np.concatenate([embeddings[part] @ middle for part in parts])
        order = np.argsort(-similarities, kind="stable")
        return cls(members[order], similarities[order], middle)


def evenly(items: Ints, most: int) -> Ints:
    """Up to `most` of `items`, evenly spaced, in their order."""
    if len(items) <= most:
        return items
    return items[np.linspace(0, len(items) - 1, most).astype(np.int64)]


def members_of(clusters: Ints, count: int) -> list[Ints]:
    """The rows of each cluster."""
    order = np.argsort(clusters, kind="stable")
    return np.split(order, np.searchsorted(clusters[order], np.arange(count)))[1:]


def places_by_number(numbers: Ints) -> dict[int, Ints]:
    """Where each number occurs, in ascending order. Negative numbers are left out."""
    places = members_of(numbers, int(numbers.max(initial=-1)) + 1)
    return {number: found for number, found in enumerate(places) if len(found)}

"""The default recipe's clustering with no training, on any embeddings."""

import numpy as np

from intentry.clustering.count import estimate_count
from intentry.clustering.geometry import project, smoothed
from intentry.clustering.partition import partition
from intentry.vectors import Floats, Ints


def find_clusters(
    embeddings: Floats, labels: Ints, count: int | None = None, seed: int = 0
) -> Ints:
    """Each row's cluster, out of `count` in all; without a count, it is estimated.

    A label is a known intent's number, or negative for none. Known intents keep their numbers as
    clusters, and labelled rows stay in them.
    """
    rng, points = np.random.default_rng(seed), smoothed(project(embeddings))
    return partition(points, labels, count or estimate_count(points, embeddings, labels, rng), rng)

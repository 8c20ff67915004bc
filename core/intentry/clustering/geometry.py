"""Steps that the clusterings share. A negative label or cluster means none."""

import numpy as np
from scipy import sparse

from intentry.clustering.neighbours import nearest
from intentry.vectors import Floats, Ints, unit

_DIMENSIONS = 128
_NEIGHBOURS = 10
_SMOOTHING_STEPS = 5


def project(embeddings: Floats, dimensions: int = _DIMENSIONS) -> Floats:
    """Centre, and keep the main directions: the rest is mostly noise, and costs time."""
    centred = embeddings - embeddings.mean(0)
    _, directions = np.linalg.eigh(centred.T @ centred)
    return unit(centred @ directions[:, -dimensions:])


def whiten(points: Floats, members: Floats, clusters: Ints, shrinkage: float) -> Floats:
    """Shrink the directions in which one cluster's members differ, such as dates and politeness.

    shrinkage: added to each direction's variance, in mean variances; more changes less.
    """
    members, clusters = members[clusters >= 0], clusters[clusters >= 0]
    if not len(members):
        return points
    sizes = np.bincount(clusters).astype(np.float32)
    spread = members - cluster_sums(members, clusters, len(sizes))[clusters] / sizes[clusters, None]
    variances, directions = np.linalg.eigh(spread.T @ spread)
    return points @ (directions / np.sqrt(variances + shrinkage * variances.mean() + 1e-6))


def smooth(points: Floats, neighbours: Ints, steps: int = _SMOOTHING_STEPS) -> Floats:
    """Average each point with its graph neighbours, which draws an intent's phrasings together."""
    count, width = neighbours.shape
    graph = sparse.csr_array(
        (np.ones(count * width, np.float32), neighbours.ravel(), np.arange(count + 1) * width),
        shape=(count, count),
    )
    graph = graph.maximum(graph.T)
    scale = sparse.diags_array(graph.sum(1) ** -0.5)
    graph = (scale @ graph @ scale).tocsr()
    for _ in range(steps):
        points = graph @ points
    return unit(points)


def cluster_sums(points: Floats, clusters: Ints, count: int) -> Floats:
    """The sum of each cluster's points, (count, d). Rows of a negative cluster are left out."""
    rows = np.flatnonzero(clusters >= 0)
    members = (np.ones(len(rows), np.float32), (clusters[rows], rows))
    return sparse.csr_array(members, shape=(count, len(points))) @ points


def cluster_centres(points: Floats, clusters: Ints, count: int) -> Floats:
    return unit(cluster_sums(points, clusters, count))


def seed_centres(points: Floats, centres: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Greedy k-means++: add to `centres` until there are `count`."""
    chosen = list(centres) or [points[rng.integers(len(points))]]
    distances = np.maximum(1 - (points @ np.stack(chosen).T).max(1), 1e-6).astype(np.float64)
    while len(chosen) < count:
        trials = rng.choice(len(points), 12, p=distances / distances.sum())
        after = np.minimum(distances, np.maximum(1 - points[trials] @ points.T, 1e-6))
        best = after.sum(1).argmin()
        chosen.append(points[trials[best]])
        distances = after[best]
    return np.stack(chosen)


def kmeans(points: Floats, centres: Floats, labels: Ints, rounds: int = 20) -> Ints:
    """Spherical k-means from `centres`, with labelled rows pinned."""
    clusters = np.full(len(points), -1)
    for _ in range(rounds):
        closest = nearest(centres, points, 1)[1][:, 0]
        before, clusters = clusters, np.where(labels >= 0, labels, closest)
        if np.mean(before != clusters) < 1e-3:
            break
        centres = unit(cluster_sums(points, clusters, len(centres)) + 1e-3 * centres)
    return clusters


def smoothed(points: Floats) -> Floats:
    """Projected points, smoothed over their own neighbour graph."""
    neighbours = min(_NEIGHBOURS, max(3, len(points) // 100))
    return smooth(points, nearest(points, points, neighbours + 1)[1])

"""Estimates how many intents there are, at the granularity of the user's own."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from intentry.clustering.geometry import cluster_centres, cluster_sums, kmeans, project, smoothed
from intentry.clustering.neighbours import nearest
from intentry.clustering.partition import overfine_partition
from intentry.vectors import Floats, Ints

_PIECES = 1000  # small clusters that the hierarchy is built on
_SILHOUETTE_ROWS = 2000
_PLAINLY_APART = 0.5  # centres at a lower cosine differ, however few known intents there are
_NEIGHBOURS = 10
_PIECE_OF_KNOWN = 0.45  # times the share of labelled neighbours that known intents have
_MISSED_BY_LABELS = 0.05  # of the rows, at most, where every intent is known
_FEWEST_ROWS = 5  # of a cluster that counts as an intent


def estimate_count(
    points: Floats, untrained: Floats, labels: Ints, rng: np.random.Generator
) -> int:
    """Known and new intents together.

    points: smoothed, as they will be clustered. untrained: the same rows' embeddings before any
    training on `labels`, which would make known intents look tidier than new ones.
    """
    known = max(0, int(labels.max()) + 1)
    plain = project(untrained)
    natural = _natural_count(plain, labels, rng)
    if known == 0:
        return natural
    room = known + int((labels < 0).sum()) // _FEWEST_ROWS
    most = min(max(2 * natural, known * 3 // 2 + 2), room)
    by_labelled = (labels[nearest(plain, plain, _NEIGHBOURS + 1)[1][:, 1:]] >= 0).mean(1)
    count = _count_under(most, points, untrained, labels, by_labelled, rng)
    # Far too many clusters cut pieces off known intents, which inflates the estimate.
    if (closer := count * 3 // 2 + 2) < most:
        count = _count_under(closer, points, untrained, labels, by_labelled, rng)
    return count


def _count_under(
    most: int,
    points: Floats,
    untrained: Floats,
    labels: Ints,
    by_labelled: np.ndarray,
    rng: np.random.Generator,
) -> int:
    """by_labelled: the share of each row's neighbours that have a label."""
    known = int(labels.max()) + 1
    clusters = overfine_partition(points, labels, most, rng)
    explained = _explained(clusters, by_labelled, labels, most)
    # If new intents are about as large as known ones, the known intents' share of all rows gives
    # the count.
    share = explained[clusters].mean()
    by_size = known if share > 1 - _MISSED_BY_LABELS else round(known / share)
    distinct = _distinct_count(untrained, clusters, known, np.flatnonzero(~explained), most)
    return int(np.clip(by_size, distinct, most))


def _explained(clusters: Ints, by_labelled: np.ndarray, labels: Ints, count: int) -> np.ndarray:
    """Which clusters are known intents, or pieces of them: labelled rows lie among their rows."""
    known, own = int(labels.max()) + 1, clusters[labels < 0]
    sizes = np.bincount(own, minlength=count).clip(1)
    shares = np.bincount(own, by_labelled[labels < 0], count) / sizes
    usual = np.median(shares[:known])
    return (np.arange(count) < known) | ((shares > _PIECE_OF_KNOWN * usual) & (usual > 0))


def _natural_count(points: Floats, labels: Ints, rng: np.random.Generator) -> int:
    """The cut of a hierarchy, built without labels, that separates and matches them best."""
    smooth = smoothed(points)
    seeds = smooth[rng.choice(len(points), min(_PIECES, len(points) // 2), replace=False)]
    piece = np.unique(kmeans(smooth, seeds, np.full(len(points), -1), 3), return_inverse=True)[1]
    if piece.max() < 1:
        return 1
    tree = linkage(cluster_centres(smooth, piece, int(piece.max()) + 1), "ward")
    counts = np.unique(np.geomspace(2, max(2, min(500, len(points) // _FEWEST_ROWS)), 60).round())
    cuts = [fcluster(tree, count, "maxclust")[piece] - 1 for count in counts]
    scores = np.array([silhouette(points, cut) for cut in cuts])
    if labels.max() < 1:
        # The silhouette's peak is wide, and fewer clusters are less to review.
        return int(counts[np.argmax(scores >= scores.max() - 0.03 * abs(scores.max()))])
    scores += [_agreement(labels[labels >= 0], cut[labels >= 0]) for cut in cuts]
    weights = np.exp((scores - scores.max()) / 0.01)
    return round(np.exp(np.average(np.log(counts), weights=weights)))


def silhouette(points: Floats, clusters: Ints) -> float:
    """By cosine, where a cluster's sum gives the mean distance to its rows in linear time."""
    sizes, step = np.bincount(clusters), -(-len(points) // _SILHOUETTE_ROWS)
    totals, own = points[::step] @ cluster_sums(points, clusters, len(sizes)).T, clusters[::step]
    rows = np.arange(len(own))
    inside = 1 - (totals[rows, own] - 1) / np.maximum(sizes[own] - 1, 1)
    totals[rows, own] = -np.inf
    outside = 1 - np.maximum((totals / sizes).max(1), -1)
    return float(np.mean((outside - inside) / np.maximum(np.maximum(inside, outside), 1e-6)))


def _agreement(labels: Ints, clusters: Ints) -> float:
    """B-cubed F1."""
    table = np.zeros((labels.max() + 1, clusters.max() + 1))
    np.add.at(table, (labels, clusters), 1)
    precision = np.mean(table[labels, clusters] / table.sum(0)[clusters])
    recall = np.mean(table[labels, clusters] / table.sum(1)[labels])
    return float(2 * precision * recall / (precision + recall))


def _distinct_count(points: Floats, clusters: Ints, known: int, new: Ints, count: int) -> int:
    """Known intents, and the `new` clusters, however small, that stand further apart than they."""
    centres = cluster_centres(points, clusters, count)
    sizes, similarity = np.bincount(clusters, minlength=count), centres @ centres.T
    np.fill_diagonal(similarity, -1)
    usual = max(_PLAINLY_APART, np.quantile(similarity[:known, :known].max(1), 0.1))
    kept = list(range(known))
    for cluster in new[np.argsort(-sizes[new])]:
        if sizes[cluster] >= _FEWEST_ROWS and similarity[cluster, kept].max() < usual:
            kept.append(cluster)
    return len(kept)

"""Groups points with no count given, at the granularity of the user's own intents.

A log's intents differ in size a hundredfold, and k-means would cut up the large ones and lump the
small ones together. Here tight pieces are merged while they are alike, whatever their sizes.
"""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from intentry.clustering.geometry import cluster_sums, smooth
from intentry.clustering.neighbours import nearest
from intentry.vectors import Floats, Ints, unit

_NEIGHBOURS, _SMOOTHING_STEPS = 3, 2
_PIECE_WIDTH = 0.3  # mean cosine distance within a piece, after smoothing
_LINKS = 5  # from a point to its neighbours
_USUAL_CONTACT = 0.15  # share of the smaller group's links that lead to the other
_CONTACT_WEIGHT = 0.2
_LARGE = 10  # points; a smaller group's links leave it for want of members
_GAP = -0.8  # contact below which two groups are apart, whatever their sizes
_SIZE_WEIGHT, _USUAL_SIZE, _SIZE_RANGE = 0.15, 15, (8, 80)
_COARSEST, _FINEST = 0.3, 0.67
_TRAINING_GAP = 1.7  # training has pushed known intents apart, but not new ones


def granularity(intent_centres: Floats) -> float:
    """The cosine from which two groups are one: nearer than neighbouring known intents are."""
    if len(intent_centres) < 2:
        return (_COARSEST + _FINEST) / 2
    cosines = intent_centres @ intent_centres.T
    np.fill_diagonal(cosines, -1)
    closest = np.median(cosines.max(1))
    return float(np.clip(closest * _TRAINING_GAP, _COARSEST, _FINEST))


def group(points: Floats, alike: float) -> Ints:
    """Each point's group. Memory is quadratic, so give a few thousand points at most."""
    neighbours = nearest(points, points, _LINKS + 1)[1]
    groups = _pieces(points, neighbours[:, : _NEIGHBOURS + 1])
    count = int(groups.max()) + 1
    sums, sizes = cluster_sums(points, groups, count), np.bincount(groups)
    centres, links = unit(sums), np.zeros((count, count))
    np.add.at(links, (groups[:, None], groups[neighbours[:, 1:]]), 1 / (2 * _LINKS))
    links += links.T

    def affinities(one: int) -> np.ndarray:
        """Centres alone would merge large neighbouring intents, and part one intent's subtopics.

        So it also counts whether two groups run into each other or have a gap between them.
        """
        smaller = np.clip(sizes, 1, sizes[one])
        contact = np.minimum(links[one] / smaller / _USUAL_CONTACT, 2) - 1
        scores = centres @ centres[one] + _CONTACT_WEIGHT * contact * (smaller / _LARGE).clip(0, 1)
        # Small groups may be rare intents, which a merger would hide.
        size_bonus = _SIZE_WEIGHT * np.log(smaller.clip(*_SIZE_RANGE) / _USUAL_SIZE)
        scores += np.where(contact > _GAP, size_bonus, 0)
        scores[one] = scores[sizes == 0] = -1
        return scores

    table = np.stack([affinities(one) for one in range(count)])
    while table.flat[best := int(table.argmax())] >= alike:
        keep, drop = divmod(best, count)
        groups[groups == drop] = keep
        for totals in (sums, sizes, links, links.T):
            totals[keep] += totals[drop]
        centres[keep], sizes[drop] = unit(sums[keep]), 0
        table[keep] = table[:, keep] = affinities(int(keep))
        table[drop] = table[:, drop] = -1
    return groups


def _pieces(points: Floats, neighbours: Ints) -> Ints:
    smoothed = smooth(points, neighbours, _SMOOTHING_STEPS)
    distances = (1 - squareform(smoothed @ smoothed.T, checks=False)).clip(0)
    return fcluster(linkage(distances, "average"), _PIECE_WIDTH, "distance").astype(np.int64) - 1

"""Groups points with no count given, at the granularity of the user's own intents.

A log's intents differ in size a hundredfold, and k-means would cut up the large ones and lump the
small ones together. Here tight pieces are merged while they are alike, whatever their sizes.
"""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from intentry.devices import DeviceChoice
from intentry.discovery.geometry import cluster_sums, smooth
from intentry.discovery.neighbours import nearest
from intentry.vectors import Floats, Ints, unit

_NEIGHBOURS, _SMOOTHING_STEPS = 5, 2
_PIECE_WIDTH = 0.3  # mean cosine distance within a piece, after smoothing
_COARSEST, _FINEST = 0.45, 0.65
_TRAINING_GAP = 0.15  # training has pushed known intents apart, but not new ones


def granularity(intent_centres: Floats) -> float:
    """The cosine from which two groups are one: nearer than the user's closest intents are."""
    if len(intent_centres) < 2:
        return (_COARSEST + _FINEST) / 2
    closest = np.quantile(_cosines(intent_centres).max(1), 0.9)
    return float(np.clip(closest + _TRAINING_GAP, _COARSEST, _FINEST))


def group(points: Floats, alike: float, device: DeviceChoice) -> Ints:
    """Each point's group. Memory is quadratic, so give a few thousand points at most."""
    groups = _pieces(points, device)
    sums = cluster_sums(points, groups, groups.max() + 1)
    centres = unit(sums)
    cosines = _cosines(centres)
    while cosines.max() >= alike:
        keep, drop = np.unravel_index(cosines.argmax(), cosines.shape)
        groups[groups == drop] = keep
        sums[keep] += sums[drop]
        centres[keep], centres[drop] = unit(sums[keep]), 0
        cosines[keep] = cosines[:, keep] = centres @ centres[keep]
        cosines[drop] = cosines[:, drop] = cosines[keep, keep] = -1
    return groups


def _pieces(points: Floats, device: DeviceChoice) -> Ints:
    neighbours = nearest(points, points, _NEIGHBOURS + 1, device)[1]
    smoothed = smooth(points, neighbours, _SMOOTHING_STEPS)
    distances = (1 - squareform(smoothed @ smoothed.T, checks=False)).clip(0)
    return fcluster(linkage(distances, "average"), _PIECE_WIDTH, "distance").astype(np.int64) - 1


def _cosines(centres: Floats) -> Floats:
    cosines = centres @ centres.T
    np.fill_diagonal(cosines, -1)
    return cosines

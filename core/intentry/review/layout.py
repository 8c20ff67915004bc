"""Lays clusters out on a plane: a disc for each, with like clusters near each other."""

from dataclasses import dataclass

import numpy as np

from intentry.vectors import Floats, Ints

_FILLED = 0.3  # the share of the unit square that the discs cover
_MARGIN = 0.6  # kept free around each disc for its name, in median radii
_ROUNDS = 60


@dataclass(frozen=True)
class Disc:
    x: float
    y: float
    radius: float


def lay_out(centres: Floats, sizes: Ints) -> list[Disc]:
    """Discs inside the unit square, with areas that follow `sizes`."""
    areas = np.maximum(sizes, max(1, sizes.max() / 100))  # the smallest stay visible
    radii = np.sqrt(areas / areas.sum() * _FILLED / np.pi)
    places = _pushed_apart(_project(centres), radii + _MARGIN * np.median(radii))
    low = (places - radii[:, None]).min(axis=0)
    high = (places + radii[:, None]).max(axis=0)
    scale = (high - low).max()
    places = (places - (low + high) / 2) / scale + 0.5
    return [Disc(*row) for row in np.column_stack([places, radii / scale]).round(4).tolist()]


def scatter(embeddings: Floats, disc: Disc) -> list[tuple[float, float]]:
    """A point in `disc` for each message, along the cluster's two main directions."""
    offsets = _main_directions(embeddings)
    reach = max(float(np.linalg.norm(offsets, axis=1).max(initial=0)), 1e-6)
    points = offsets / reach * disc.radius * 0.85 + (disc.x, disc.y)
    return [(x, y) for x, y in points.round(4).tolist()]


def _main_directions(vectors: Floats) -> np.ndarray:
    coordinates = np.zeros((len(vectors), 2))
    if len(vectors) > 1:
        left, spread, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
        coordinates[:] = left[:, :2] * spread[:2]
    return coordinates


def _project(centres: Floats) -> np.ndarray:
    places = _main_directions(centres)
    if len(centres) > 30:  # two directions no longer keep neighbours together
        from sklearn.manifold import TSNE

        places = TSNE(perplexity=10, max_iter=400, random_state=0).fit_transform(centres)
    places = places / np.maximum(np.ptp(places, axis=0), 1e-6) * 0.8
    return places + np.random.default_rng(0).normal(0, 1e-3, places.shape)  # parts equal centres


def _pushed_apart(places: np.ndarray, radii: np.ndarray) -> np.ndarray:
    from scipy.spatial import KDTree

    for _ in range(_ROUNDS):
        first, second = KDTree(places).query_pairs(2 * radii.max(), output_type="ndarray").T
        between = places[first] - places[second]
        distances = np.linalg.norm(between, axis=1)
        overlaps = np.maximum(radii[first] + radii[second] - distances, 0)
        pushes = between * (overlaps / np.maximum(distances, 1e-9) / 2)[:, None]
        np.add.at(places, first, pushes)
        np.subtract.at(places, second, pushes)
    return places

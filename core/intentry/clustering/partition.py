"""Splits points into a given number of clusters: k-means, freed from local optima by a search.

The search splits the loosest clusters, merges as many of the closest, and keeps the result if it
scores higher. Beside k-means' own objective, the score counts two things that labels reveal: how
equal intents are in size, and labelled rows that fall into a supposedly new cluster.
"""

from dataclasses import dataclass, replace

import numpy as np

from intentry.clustering.geometry import cluster_centres, cluster_sums, kmeans, seed_centres
from intentry.clustering.groups import members_of
from intentry.vectors import Floats, Ints, unit

_STRAY_COST = 3.0  # of a labelled row whose nearest cluster is a new one, in rows' worth of fit
_MOVES = 12
_SPREADS, _BALANCES = (0.2, 0.5, 0.75, 1.0), (0.35, 0.14, 0.0, -0.06)
_LONGEST_PUSH = 0.04  # on a cluster's cosines, in one step


@dataclass(frozen=True)
class _State:
    clusters: Ints  # labelled rows are pinned to their intents
    unpinned: Ints  # where each row would go by itself
    sums: Floats
    score: float


def partition(
    points: Floats,
    labels: Ints,
    count: int,
    rng: np.random.Generator,
    start: Ints | None = None,
    thorough: bool = True,
) -> Ints:
    """Each point's cluster. Known intents keep their numbers, and their labelled rows.

    `start` is an earlier result to improve on. Not `thorough`, it is plain k-means.
    """
    search = _Search(points, labels, rng)
    centres = search.seeds(count) if start is None else cluster_centres(points, start, count)
    if not thorough:
        return kmeans(points, centres, labels)
    state = search.run(centres, _MOVES // 2)
    search = replace(search, balance=size_balance(np.bincount(state.clusters, minlength=count)))
    return search.run(unit(state.sums) if start is None else centres, _MOVES).clusters


def overfine_partition(points: Floats, labels: Ints, count: int, rng: np.random.Generator) -> Ints:
    """For a count that is too high, where equal sizes would mean nothing."""
    search = _Search(points, labels, rng)
    return search.run(search.seeds(count), _MOVES // 2).clusters


def size_balance(sizes: Ints) -> float:
    """How hard to push clusters toward equal sizes, given the sizes found without any push.

    The push weakens as sizes spread, and turns negative where there is a long tail, so that big
    intents are not cut up.
    """
    logs = np.log(sizes + 1)
    logs -= np.median(logs)
    # A robust deviation, unless a few giants tell of a longer tail than it sees.
    spread = max(1.48 * np.median(np.abs(logs)), logs.max() / 3)
    return float(np.interp(spread, _SPREADS, _BALANCES))


@dataclass(frozen=True)
class _Search:
    points: Floats
    labels: Ints
    rng: np.random.Generator
    balance: float = 0.0

    @property
    def known(self) -> int:
        return max(0, int(self.labels.max()) + 1)

    def seeds(self, count: int) -> Floats:
        centres = cluster_centres(self.points, self.labels, self.known)
        return seed_centres(self.points, centres, count, self.rng)

    def run(self, centres: Floats, moves: int) -> _State:
        best = self._kmeans(centres, rounds=6)
        at_once = max(2, (len(centres) - self.known) // 4)
        for _ in range(moves if len(centres) > self.known else 0):
            split = self._kmeans(self._split(best, at_once), rounds=2)
            merged = self._kmeans(self._merge(split, len(centres)), rounds=3)
            if merged.score > best.score:
                best = merged
            else:
                at_once = max(1, at_once // 2)
        return best

    def _kmeans(self, centres: Floats, rounds: int) -> _State:
        count, labelled = len(centres), self.labels >= 0
        bias, last_push = np.zeros((2, count), np.float32)
        # A push toward equal sizes overshoots, so it is taken in steps that halve when it turns.
        steps, longest = (3, _LONGEST_PUSH) if self.balance > 0 else (1, np.inf)
        limits = np.full(count, longest)
        for _ in range(rounds):
            similarity = self.points @ centres.T
            for _ in range(steps):
                unpinned = (similarity + bias).argmax(1)
                clusters = np.where(labelled, self.labels, unpinned)
                sizes = np.bincount(clusters, minlength=count) + 1
                push = -self.balance * np.log(sizes / sizes.mean()) - bias
                limits[push * last_push < 0] /= 2
                bias += (last_push := (push / steps).clip(-limits, limits))
            sums = cluster_sums(self.points, clusters, count) + 1e-3 * centres
            centres = unit(sums)
        strays = np.count_nonzero(unpinned[labelled] >= self.known)
        score = self._worth(np.linalg.norm(sums, axis=1), sizes).sum() - _STRAY_COST * strays
        return _State(clusters, unpinned, sums, float(score))

    def _worth(self, sum_lengths: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Each cluster's part of the score. The length of its sum is its points' total cosine."""
        return sum_lengths - self.balance * sizes * np.log(sizes)

    def _split(self, state: _State, how_many: int) -> Floats:
        centres = unit(state.sums)
        gains, halves = np.full(len(centres), -np.inf), np.stack([centres, centres], 1)
        for cluster, rows in enumerate(members_of(state.clusters, len(centres))):
            if len(rows) >= 4:
                at_home = (self.labels[rows] >= 0) & (state.unpinned[rows] == cluster)
                gains[cluster], halves[cluster] = self._halve(self.points[rows], at_home)
        # Some chance in the choice, so that a move that failed is not all that is ever tried.
        chosen = np.argsort(-gains * self.rng.uniform(0.6, 1, len(gains)))[:how_many]
        centres[chosen] = halves[chosen, 0]
        return np.concatenate([centres, halves[chosen, 1]])

    def _halve(self, points: Floats, labelled: np.ndarray) -> tuple[float, Floats]:
        """The gain in score, and two centres: the first keeps most of the labelled rows."""
        centred = points - points.mean(0)
        axis = centred[self.rng.integers(len(points))]
        for _ in range(3):
            axis = unit((centred @ axis) @ centred)
        leaves = centred @ axis > 0
        for _ in range(3):
            leaves = points @ (unit(leaves @ points) - unit(~leaves @ points)) > 0
        if 2 * leaves[labelled].sum() > labelled.sum():
            leaves = ~leaves
        parts = np.stack([~leaves, leaves, np.ones_like(leaves)])
        sums = parts @ points
        stays, goes, whole = self._worth(np.linalg.norm(sums, axis=1), parts.sum(1) + 0.5)
        return stays + goes - whole - _STRAY_COST * leaves[labelled].sum(), unit(sums[:2])

    def _merge(self, state: _State, count: int) -> Floats:
        sums, labelled = state.sums.copy(), self.labels >= 0
        sizes = np.bincount(state.clusters, minlength=len(sums)) + 0.5
        strays = np.zeros((len(sums), len(sums)))  # rows of an intent that fall into a cluster
        np.add.at(strays, (self.labels[labelled], state.unpinned[labelled]), 1)
        while len(sums) > count:
            products = sums @ sums.T
            squares = np.diag(products)
            apart = self._worth(np.sqrt(squares), sizes)
            joint_lengths = np.sqrt(np.maximum(squares[:, None] + squares + 2 * products, 0))
            joint = self._worth(joint_lengths, sizes[:, None] + sizes)
            gains = joint - apart[:, None] - apart + _STRAY_COST * strays
            gains[np.tril_indices(len(sums))] = gains[:, : self.known] = -np.inf
            keep, drop = np.unravel_index(gains.argmax(), gains.shape)
            sums[keep] += sums[drop]
            sizes[keep] += sizes[drop]
            strays[:, keep] += strays[:, drop]
            sums, sizes = np.delete(sums, drop, 0), np.delete(sizes, drop)
            strays = np.delete(np.delete(strays, drop, 0), drop, 1)
        return unit(sums)

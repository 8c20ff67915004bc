"""The head that scores intents: kernel ridge regression over a bounded number of landmarks.

An intent's score is the mean of the regression's output and the message's likeness to that
intent's nearest landmark: 1 for one of its examples, and near 0 for what is unlike them all.
In a bot with many examples, it is blended with the likeness to the intent's centre.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from intentry.detection.features import likeness
from intentry.detection.kernel import likeness_to
from intentry.detection.prototypes import Prototypes
from intentry.vectors import Floats, Ints

# The groups of negative rows, counted from the end of the intents. Their target is all zeros.
OUT_OF_SCOPE, CHATTER, STRANGERS = range(3)

_CHUNK = 2048  # rows whose kernel is held at once
_JITTER = 1e-3  # keeps the landmarks' kernel invertible when two are nearly the same


class Scores(NamedTuple):
    """Of several messages. Groups are the intents, and then the kinds of negative rows."""

    intents: Floats  # (n, intents)
    nearest: Floats  # (n, groups): the likeness to each group's nearest landmark


@dataclass(frozen=True)
class Head:
    landmarks: np.ndarray  # (m, features) int8, group by group
    starts: Ints  # (groups,) each group's first landmark; none is empty
    weights: Floats  # (m, intents)
    prototypes: Prototypes

    def score(self, features: Floats) -> Scores:
        kernel = self._kernel(features)
        # Row by row, since a larger product rounds differently.
        return self._scores(features, kernel, (kernel[:, None] @ self.weights)[:, 0])

    @cached_property
    def _kernel(self) -> Callable[[Floats], Floats]:
        return likeness_to(self.landmarks)

    def _scores(self, features: Floats, kernel: Floats, outputs: Floats) -> Scores:
        nearest = np.maximum.reduceat(kernel, self.starts, axis=1)
        to_intents = nearest[:, : outputs.shape[1]]
        scores = self.prototypes.blend(features, (outputs + to_intents) / 2, to_intents)
        return Scores(scores, nearest)


class Regression:
    """Fits a head in closed form (Nyström), and scores its rows as if each had been left out."""

    def __init__(
        self, features: Floats, groups: Ints, trust: Floats, landmarks: Ints, intents: int
    ) -> None:
        """trust: each row's weight against the penalty. landmarks: rows, ascending by group."""
        from scipy.linalg import cholesky, lapack  # slow to import, and serving does not fit

        self._features, self._groups, self._trust = features, groups, trust
        self._rows, self._landmarks, self._intents = landmarks, features[landmarks], intents

        def whitening(gram: np.ndarray, ridge: float) -> Floats:
            lower = cholesky(gram.astype(np.float64) + ridge * np.eye(len(gram)), lower=True)
            return lapack.dtrtri(lower, lower=True)[0].T.astype(np.float32)

        basis = whitening(likeness(self._landmarks, self._landmarks), _JITTER)
        gram, moments = np.zeros_like(basis), np.zeros((len(basis), intents), np.float32)
        for start in range(0, len(features), _CHUNK):
            rows = np.arange(start, min(start + _CHUNK, len(features)))
            roots = np.sqrt(trust[rows, None])
            mapped = likeness(features[rows], self._landmarks) @ basis * roots
            gram += mapped.T @ mapped
            moments += mapped.T @ (self._targets(rows) * roots)
        posterior = whitening(gram, 1)
        self._to_leverage = basis @ posterior
        self._weights = self._to_leverage @ (posterior.T @ moments)

    @cached_property
    def head(self) -> Head:
        starts = np.flatnonzero(np.diff(self._groups[self._rows], prepend=-1))
        prototypes = Prototypes.of(self._features, self._groups, self._intents)
        return Head(self._landmarks.astype(np.int8), starts, self._weights, prototypes)

    def left_out(self, rows: Ints) -> Scores:
        kernel, targets = likeness(self._features[rows], self._landmarks), self._targets(rows)
        leverage = np.square(kernel @ self._to_leverage).sum(1) * self._trust[rows]
        outputs = targets + (kernel @ self._weights - targets) / (1 - leverage[:, None])
        kernel[rows[:, None] == self._rows] = 0
        return self.head._scores(self._features[rows], kernel, outputs)

    def _targets(self, rows: Ints) -> Floats:
        """One-hot, and all zero for a negative row."""
        return (self._groups[rows, None] == np.arange(self._intents)).astype(np.float32)

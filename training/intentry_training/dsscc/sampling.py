"""Draws the rows of a batch, so that each has the positive that the contrastive loss assumes."""

from collections.abc import Iterator

import numpy as np

from intentry.vectors import Ints


def batches(rows: Ints, size: int, rng: np.random.Generator) -> Iterator[Ints]:
    """Shuffled passes over `rows`, without end. All batches have one size, unless none can."""
    queue = rows[:0]
    while True:
        while len(queue) < size and len(rows):
            queue = np.concatenate([queue, rng.permutation(rows)])
        yield queue[:size]
        queue = queue[size:]


class Groups:
    """Rows by their label. A row with a negative label is a group of its own."""

    def __init__(self, labels: Ints) -> None:
        self.of_row = np.where(labels >= 0, labels, -1 - np.arange(len(labels)))
        self._order = np.argsort(self.of_row, kind="stable")
        ordered = self.of_row[self._order]
        self._start = np.searchsorted(ordered, self.of_row, "left")
        self._end = np.searchsorted(ordered, self.of_row, "right")

    def partners(self, rows: Ints, rng: np.random.Generator) -> Ints:
        """For each row, a random one of its group."""
        return self._order[rng.integers(self._start[rows], self._end[rows])]

    def same(self, rows: Ints) -> np.ndarray:
        """(n, n) bool: which of `rows` share a group."""
        return self.of_row[rows, None] == self.of_row[None, rows]

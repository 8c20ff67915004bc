"""Where discovery compares messages: embeddings, less what all of a bot's messages share."""

from dataclasses import dataclass

import numpy as np

from intentry.detection.bundle import Vectors
from intentry.vectors import Floats, Ints, unit

_PRIOR_CLUSTERS = 4  # the mean of a few clusters is their topic, not what every message shares
_CHUNK = 20_000


@dataclass(frozen=True)
class Space:
    origin: Floats

    @classmethod
    def of(cls, vectors: Vectors) -> Space:
        return cls(vectors.centres.sum(0) / (len(vectors.centres) + _PRIOR_CLUSTERS))

    def __call__(self, embeddings: np.ndarray) -> Floats:
        return unit(embeddings - self.origin)

    def closest(self, centres: Floats, embeddings: np.ndarray, messages: Ints) -> Ints:
        """For each of `messages`, which of a few centres in this space it is nearest."""
        parts = np.array_split(messages, -(-len(messages) // _CHUNK))
        return np.concatenate([(self(embeddings[part]) @ centres.T).argmax(1) for part in parts])

"""The evidence behind a verdict. Detection and calibration both read it from here."""

import numpy as np

from intentry.model.bundle import Vectors
from intentry.vectors import Floats, softmax


def probabilities(logits: Floats, known: int, temperature: float, margin: float) -> Floats:
    """Calibrated probabilities of all clusters. Candidates start `margin` behind known intents."""
    scaled = logits / temperature
    scaled[..., known:] -= margin / temperature
    return softmax(scaled)


def familiarity(similarity: float, probability: float, to_noise: float) -> float:
    """How much a message looks like its likeliest intent; low values are out of scope.

    The probability alone is high for anything far from all but one intent, and the similarity to
    the intent's nearest example alone is high between two intents. The result is negative for a
    message that is nearer to an out-of-scope example, or to junk.
    """
    return similarity * probability**0.25 if similarity > to_noise else similarity - to_noise


class Exemplars:
    """Similarity of a message to the nearest stored example of one kind."""

    def __init__(self, vectors: Vectors, known: int) -> None:
        bounds = np.searchsorted(vectors.example_clusters, np.arange(known))
        self._out_of_scope, *self._of_intent = np.split(vectors.examples, bounds)
        self._junk = vectors.junk

    def of_intent(self, embedding: Floats, intent: int) -> float:
        return _nearest(self._of_intent[intent], embedding)

    def past_near_copies(self, embedding: Floats, intent: int) -> float:
        """For a held-out example, which has near copies in a large set as new traffic does not."""
        similarities = np.sort(self._of_intent[intent] @ embedding)
        return float(similarities[-1 - min(2, len(similarities) // 40)])

    def out_of_scope(self, embedding: Floats) -> float:
        return _nearest(self._out_of_scope, embedding)

    def junk(self, embedding: Floats) -> float:
        return _nearest(self._junk, embedding)


def _nearest(examples: Floats, embedding: Floats) -> float:
    return float((examples @ embedding).max()) if len(examples) else -1.0

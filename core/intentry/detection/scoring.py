"""The evidence behind a verdict. Detection and calibration both read it from here."""

from typing import NamedTuple

import numpy as np

from intentry.detection.bundle import Vectors
from intentry.vectors import Floats, softmax

_CONTENDERS = 3  # intents whose examples are compared with a message
_EXAMPLE_WEIGHT = 32  # logits for each unit of cosine to an intent's nearest example


class Evidence(NamedTuple):
    """About one message. Similarities are cosines, and -1 where there is nothing to compare."""

    logits: Floats  # the heads', corrected by the nearest examples
    intent: int  # the likeliest known one, or -1
    to_example: float  # that intent's nearest
    to_centre: float  # that intent's
    to_out_of_scope: float  # the nearest out-of-scope example
    to_junk: float

    def to_noise(self, junk_margin: float) -> float:
        return max(self.to_out_of_scope, self.to_junk - junk_margin)

    def familiarity(self, probability: float, junk_margin: float) -> float:
        """How much the message looks like `intent`; low values are out of scope.

        The intent's probability alone is high for anything far from all other intents, and the
        similarities alone are high between two intents. The result is negative for a message that
        is nearer to an out-of-scope example, or to junk.
        """
        if (lead := self.to_example - self.to_noise(junk_margin)) <= 0:
            return lead
        return (self.to_example + self.to_centre) / 2 * probability**0.1


class Exemplars:
    """Compares messages with a bundle's vectors."""

    def __init__(self, vectors: Vectors, known: int) -> None:
        bounds = np.searchsorted(vectors.example_clusters, np.arange(known))
        self._out_of_scope, *self._of_intent = np.split(vectors.examples, bounds)
        self._junk, self._centres, self._known = vectors.junk, vectors.centres, known

    def weigh(self, embedding: Floats, logits: Floats) -> Evidence:
        noise = _nearest(self._out_of_scope, embedding), _nearest(self._junk, embedding)
        if not self._known:
            return Evidence(logits, -1, -1.0, -1.0, *noise)
        contenders = (-logits[: self._known]).argsort()[:_CONTENDERS].tolist()
        nearest = {one: _nearest(self._of_intent[one], embedding) for one in contenders}
        # The intent with the nearest example keeps its logit, and so its standing with candidates.
        least, most = min(nearest.values()), max(nearest.values())
        logits = logits.copy()
        logits[: self._known] -= _EXAMPLE_WEIGHT * (most - least)
        for one, similarity in nearest.items():
            logits[one] += _EXAMPLE_WEIGHT * (similarity - least)
        intent = max(contenders, key=logits.__getitem__)
        to_centre = float(self._centres[intent] @ embedding)
        return Evidence(logits, intent, nearest[intent], to_centre, *noise)

    def weigh_held_out(self, embedding: Floats, logits: Floats) -> Evidence:
        """A held-out example has near copies in a large set, as new traffic does not."""
        evidence = self.weigh(embedding, logits)
        similarities = np.sort(self._of_intent[evidence.intent] @ embedding)
        past_copies = similarities[-1 - min(2, len(similarities) // 40)]
        return evidence._replace(to_example=float(past_copies))


def probabilities(logits: Floats, known: int, temperature: float, margin: float) -> Floats:
    """Calibrated probabilities of all clusters. Candidates start `margin` behind known intents."""
    scaled = logits / temperature
    scaled[..., known:] -= margin / temperature
    return softmax(scaled)


def _nearest(examples: Floats, embedding: Floats) -> float:
    return float((examples @ embedding).max()) if len(examples) else -1.0

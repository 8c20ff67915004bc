"""How typical a message is of an intent, where a bot has the examples to show that.

Among many examples there are odd ones, and a message on a near topic often lies beside one of
them. It is still far from the intent's centre.
"""

from typing import NamedTuple

import numpy as np

from intentry.clustering.groups import members_of
from intentry.detection.features import MEANING_LENGTH, SPELLING_DIMENSIONS, UNIT, likeness
from intentry.vectors import Floats, Ints, cosine_to_rest, unit

_LARGEST_SHARE = 0.7  # of a score
_EXAMPLES = (15, 50)  # from which a centre begins to count, and counts in full
_TIGHTNESS = (0.75, 0.85)  # the same, as a median cosine: two merged intents have no one centre


class Prototypes(NamedTuple):
    centres: Floats  # (intents, features) whole numbers; likeness to one is a squared cosine
    shares: Floats  # (intents,) of each one's score

    @classmethod
    def of(cls, rows: Floats, groups: Ints, intents: int) -> Prototypes:
        centres, shares = np.zeros((intents, rows.shape[1])), np.zeros(intents)
        members = members_of(np.where(groups < intents, groups, -1), intents)
        usual = np.median([len(one) for one in members] or [0])
        for intent, own in enumerate(members):
            if (examples := min(usual, len(own))) > _EXAMPLES[0]:
                meanings = unit(rows[own, :-SPELLING_DIMENSIONS])
                total = meanings.sum(0)
                tightness = float(np.median(cosine_to_rest(meanings, total)))
                centres[intent, :-SPELLING_DIMENSIONS] = unit(total) * UNIT**2 / MEANING_LENGTH
                shares[intent] = _ramp(examples, _EXAMPLES) * _ramp(tightness, _TIGHTNESS)
        return cls(np.rint(centres, dtype=np.float32), (_LARGEST_SHARE * shares).astype(np.float32))

    def blend(self, rows: Floats, scores: Floats, nearest: Floats) -> Floats:
        """What is very like an example counts as typical, so that an odd correction holds."""
        if not self.shares.any():
            return scores
        typical = np.maximum(likeness(rows, self.centres), np.square(nearest))
        return scores + self.shares * (typical - scores)


def _ramp(value: float, ends: tuple[float, float]) -> float:
    return float(np.interp(value, ends, (0, 1)))

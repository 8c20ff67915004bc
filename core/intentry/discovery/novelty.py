"""Scores how poorly the labelled examples explain each message of a log.

The detector's confidence cannot tell: a missing intent's messages often go to its nearest known
intent with confidence. What gives them away is that they are nearer to each other than to any
example, and further from the examples than those are from each other.
"""

import numpy as np

from intentry.clustering.neighbours import nearest
from intentry.vectors import Floats, Ints

_NEAR = 3  # neighbours that a similarity is averaged over
_POOLED = 6  # neighbouring messages that a score is averaged over
_NEAR_COPIES = 0.15  # limits what a message gains from being typed in many almost equal ways


def novelty(points: Floats, examples: Floats, labels: Ints) -> Floats:
    """The similarity to examples that a point would have in a known intent, less the one it has.

    So it is about 0 for known intents. `labels` start at 0.
    """
    to_log, fellows = nearest(points, points, _POOLED)
    to_examples, near = nearest(examples, points, _NEAR)
    among_examples = nearest(examples, examples, _NEAR + 1)[0][:, 1:].mean(1)
    examples_to_log = nearest(points, examples, _NEAR)[0].mean(1)

    def of_nearby_intents(values: Floats) -> np.ndarray:
        means = np.bincount(labels, values) / np.maximum(np.bincount(labels), 1)
        return means[labels[near]].mean(1)

    # A log that outnumbers the examples is nearer to everything, the examples included.
    crowding = np.maximum(of_nearby_intents(examples_to_log - among_examples), 0)
    by_log = to_log[:, 1 : _NEAR + 1].mean(1) - crowding
    by_examples = (of_nearby_intents(among_examples) + np.median(among_examples)) / 2
    by_log = np.minimum(by_log, by_examples + _NEAR_COPIES)
    scores = (by_log + by_examples) / 2 - to_examples.mean(1)
    return scores[fellows].mean(1)

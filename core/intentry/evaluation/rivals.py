"""For each example, the other intent that fits it best when the example itself is left out.

Two classifiers vote, each with a closed form for leaving one row out, so nothing is refitted:
cosine to each intent's mean, and ridge regression on one-hot labels.
"""

from dataclasses import dataclass

import numpy as np

from intentry.clustering.geometry import cluster_sums
from intentry.vectors import Floats, Ints, cosine_to_rest, unit

_RIDGE_PENALTY = 1.0
_RIDGE_WEIGHT = 0.5
_CHUNK = 4096


@dataclass(frozen=True)
class Rivals:
    intent: Ints  # (n,)
    lead: Floats  # (n,) the rival's score less the label's; negative if the label fits best


def find_rivals(embeddings: Floats, labels: Ints) -> Rivals:
    count, dimensions = embeddings.shape
    sums = cluster_sums(embeddings, labels, int(labels.max()) + 1)
    centres = unit(sums)
    gram = embeddings.T @ embeddings + _RIDGE_PENALTY * np.eye(dimensions)
    inverse = np.linalg.inv(gram).astype(np.float32)

    rivals = Rivals(np.empty(count, np.int64), np.empty(count, np.float32))
    for start in range(0, count, _CHUNK):
        part = slice(start, start + _CHUNK)
        vectors, own = embeddings[part], labels[part]
        at_label = np.arange(len(own)), own
        cosines = vectors @ centres.T
        cosines[at_label] = cosine_to_rest(vectors, sums[own])
        whitened = vectors @ inverse
        leverage = (whitened * vectors).sum(axis=1)
        fitted = whitened @ sums.T
        fitted[at_label] -= leverage
        scores = cosines + _RIDGE_WEIGHT * fitted / (1 - leverage[:, None])
        label_scores = scores[at_label]
        scores[at_label] = -np.inf
        rivals.intent[part] = scores.argmax(axis=1)
        rivals.lead[part] = scores.max(axis=1) - label_scores
    return rivals

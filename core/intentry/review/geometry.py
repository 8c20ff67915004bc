"""The parts of a review that need embeddings: where a candidate lies, and where it parts."""

import numpy as np

from intentry.errors import InputError
from intentry.review.decisions import ReviewedCandidate
from intentry.review.review_set import ReviewSet
from intentry.vectors import Floats, unit


def smaller_half(review_set: ReviewSet, group: ReviewedCandidate) -> list[int]:
    """The messages that 2-means parts from the rest."""
    from sklearn.cluster import KMeans

    embeddings = _embeddings(review_set, group)
    if len(np.unique(embeddings, axis=0)) < 2:
        raise InputError(f"{group.name} cannot be split: its messages all say the same.")
    sides = KMeans(2, n_init=5, random_state=0).fit_predict(embeddings)
    return np.array(group.kept)[sides == np.bincount(sides).argmin()].tolist()


def centre(review_set: ReviewSet, group: ReviewedCandidate) -> Floats:
    return unit(_embeddings(review_set, group).sum(axis=0))


def _embeddings(review_set: ReviewSet, group: ReviewedCandidate) -> Floats:
    return review_set.embeddings[group.kept].astype(np.float32)

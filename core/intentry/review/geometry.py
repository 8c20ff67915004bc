"""The parts of a review that need embeddings: where a candidate lies, and where it parts."""

import numpy as np

from intentry.errors import InputError
from intentry.review.review_set import ReviewSet
from intentry.review.standing import ReviewedCandidate
from intentry.vectors import Floats, centre


def smaller_half(review_set: ReviewSet, group: ReviewedCandidate) -> list[int]:
    """The messages that 2-means parts from the rest."""
    from sklearn.cluster import KMeans

    embeddings = _embeddings(review_set, group)
    if len(np.unique(embeddings, axis=0)) < 2:
        raise InputError(f"{group.name} cannot be split: its messages all say the same.")
    sides = KMeans(2, n_init=5, random_state=0).fit_predict(embeddings)
    return np.array(group.kept)[sides == np.bincount(sides).argmin()].tolist()


def centre_of(review_set: ReviewSet, group: ReviewedCandidate) -> Floats:
    return centre(_embeddings(review_set, group))


def _embeddings(review_set: ReviewSet, group: ReviewedCandidate) -> Floats:
    return review_set.embeddings[group.kept].astype(np.float32)

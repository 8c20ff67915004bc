"""How well clusters match true intents. Scores are in percent."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, f1_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

Labels = Sequence[Any] | np.ndarray


def matched(true: Labels, predicted: Labels) -> np.ndarray:
    """Each row's cluster as the intent that the best one-to-one matching gives it, else ""."""
    intents = np.unique(true).astype(str)
    clusters, cluster_of_row = np.unique(predicted, return_inverse=True)
    rows, columns = linear_sum_assignment(contingency_matrix(true, predicted), maximize=True)
    intent_of_cluster = np.full(len(clusters), "", intents.dtype)
    intent_of_cluster[columns] = intents[rows]
    return intent_of_cluster[cluster_of_row]


def clustering_scores(true: Labels, predicted: Labels) -> dict[str, float]:
    intents, guesses = np.asarray(true).astype(str), matched(true, predicted)
    return {
        "acc": 100 * float(np.mean(intents == guesses)),
        "nmi": 100 * float(normalized_mutual_info_score(true, predicted)),
        "ari": 100 * float(adjusted_rand_score(true, predicted)),
        "macro_f1": 100 * f1_score(intents, guesses, labels=np.unique(intents), average="macro"),
    }

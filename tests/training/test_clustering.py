import numpy as np
import pytest

from intentry.clustering.geometry import cluster_sums
from intentry.review.merger import OPTIONS, PATIENCE, merge_clusters
from intentry.vectors import unit
from intentry_training.benchmarks.clustering import find_clusters
from intentry_training.benchmarks.scores import clustering_scores
from intentry_training.dsscc.paper import count_large_clusters


def blobs(sizes, known, seed=0):
    """Points, their true clusters, and labels on a tenth of the first `known`."""
    rng = np.random.default_rng(seed)
    true = np.repeat(np.arange(len(sizes)), sizes)
    points = unit(rng.normal(size=(len(sizes), 48))[true] + 0.8 * rng.normal(size=(len(true), 48)))
    return points, true, np.where((true < known) & (np.arange(len(true)) % 10 == 0), true, -1)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("known", [0, 4, 9])
def test_the_count_and_the_clusters_are_found(known, seed):
    points, true, labels = blobs([60] * 12, known, seed)
    clusters = find_clusters(points, labels, seed=seed)
    assert clustering_scores(true, clusters)["acc"] > 90
    assert (clusters[labels >= 0] == labels[labels >= 0]).all()


@pytest.mark.parametrize("count", [8, None])
def test_a_big_intent_stays_whole_and_small_ones_stay_apart(count):
    points, true, labels = blobs([900, 300, 100, 60, 200, 30, 20, 15], known=4)
    assert clustering_scores(true, find_clusters(points, labels, count))["macro_f1"] > 95


def test_the_papers_estimate_counts_the_large_clusters():
    points = np.repeat(np.eye(6, dtype=np.float32), [50, 50, 50, 2, 2, 2], axis=0)
    assert count_large_clusters(points, 6, seed=0) == 3


def test_accuracy_matches_clusters_to_intents_one_to_one():
    assert clustering_scores(list("aaabbb"), [7, 7, 1, 2, 2, 2])["acc"] == pytest.approx(500 / 6)


@pytest.mark.parametrize("rng", [None, np.random.default_rng(0)])
def test_the_merger_rejoins_pieces_and_never_two_known_intents(rng):
    points, true, _ = blobs([30] * 8, known=0)
    pieces = true + 8 * (np.arange(len(true)) % 3)

    def expert(question):
        assert len(question.options) <= OPTIONS
        return [option for option in question.options if option % 8 == question.query % 8]

    ended_in, _ = merge_clusters(cluster_sums(points, pieces, 24), 3, expert, rng)
    assert clustering_scores(true, np.array(ended_in)[pieces])["acc"] == 100
    yes_to_all, _ = merge_clusters(cluster_sums(points, pieces, 24), 3, lambda q: q.options, rng)
    assert set(yes_to_all) == {0, 1, 2}


def test_the_merger_stops_when_answers_stay_empty():
    sums = np.random.default_rng(0).normal(size=(100, 8))
    assert merge_clusters(sums, 0, lambda question: []) == (list(range(100)), PATIENCE)

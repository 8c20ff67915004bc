import pytest

from intentry.data.records import Example
from intentry.errors import InputError
from intentry_training.benchmarks.discovery import DiscoveryTrial, score
from intentry_training.benchmarks.discovery_scale import generate


def test_score_counts_only_pure_candidates_of_large_unseen_intents():
    sizes = {"known": 10, "pure": 10, "mixed": 10, "split": 12, "missed": 10, "rare": 3}
    log = [Example("", intent) for intent, size in sizes.items() for _ in range(size)]
    groups = [0] * 5 + [1] * 5 + [2] * 10 + [1] * 7 + [-1] * 3
    groups += [3, 4, 5, 6] * 3 + [-1] * 10 + [7] * 3
    assert score(DiscoveryTrial("", log[:1], log), groups) == {
        "unseen": 4,
        "recovered": 50,
        "in_few_parts": 25,
        "f1": pytest.approx(100 * (1 + 0.4) / 4),
        "candidates": 8,
        "per_intent": 2,
        "of_known": 1,
    }


def test_generated_rows_stay_distinct_once_masked():
    originals = ["mail a@example.com", "mail b@example.com"]
    assert len(set(generate(originals, 80))) == 80
    with pytest.raises(InputError, match="at most"):
        generate(originals, 120)

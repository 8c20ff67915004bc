"""The head and its calibration, on made-up vectors."""

import numpy as np
import pytest

from intentry.detection.calibration import Outcomes, calibrate, confidences, corrected, usual_floor
from intentry.detection.features import features
from intentry.detection.head import Regression
from intentry.detection.prototypes import Prototypes
from intentry.vectors import unit


def test_leaving_a_row_out_is_the_same_as_fitting_without_it():
    rng = np.random.default_rng(0)
    groups = np.repeat([0, 1, 2], 8)
    embeddings = unit(rng.normal(size=(3, 96))[groups] + rng.normal(size=(24, 96)))
    rows, trust = features(embeddings, [""] * 24), np.full(24, 8, np.float32)
    left_out = Regression(rows, groups, trust, np.arange(24), 2).left_out(np.array([3]))
    others = np.delete(np.arange(24), 3)
    head = Regression(rows[others], groups[others], trust[1:], np.arange(23), 2).head
    assert left_out.intents == pytest.approx(head.score(rows[3:4]).intents, abs=1e-3)


def intent_with_an_oddity(size):
    """Scores of a typical message, of one beside the intent's odd example, and of that example."""
    rng = np.random.default_rng(0)
    centre, odd = unit(rng.normal(size=(2, 384)))

    def around(point, count, noise):
        return unit(point + noise * unit(rng.normal(size=(count, 384))))

    messages = np.vstack([around(centre, 1, 0.4), around(odd, 1, 0.7), odd])
    examples = np.vstack([around(centre, size - 1, 0.4), odd])
    rows, asked = (features(one, [""] * len(one)) / 0.7**0.5 for one in (examples, messages))
    fit = Regression(np.rint(rows), np.zeros(size, int), np.full(size, 8.0), np.arange(size), 1)
    return fit.head.score(np.rint(asked)).intents[:, 0]


def test_among_many_examples_an_odd_one_holds_but_draws_less_toward_it():
    few, many = intent_with_an_oddity(15), intent_with_an_oddity(60)
    assert many[1] < few[1] - 0.1
    assert many[0] > 0.8 and many[2] > 0.9


def test_two_merged_intents_are_not_judged_by_one_centre():
    rng = np.random.default_rng(0)
    subjects = unit(rng.normal(size=(3, 384)))[np.repeat([0, 0, 1, 2], 30)]
    rows = features(unit(subjects + 0.4 * unit(rng.normal(size=(120, 384)))), [""] * 120)
    whole, merged = Prototypes.of(rows, np.repeat([0, 1], 60), 2).shares
    assert whole > 0.5 and merged == 0


def outcomes(rng, means, sizes):
    labels = np.repeat(np.arange(len(means)), sizes)
    return Outcomes(labels, labels, rng.normal(np.array(means)[labels], 0.08).astype(np.float32))


def test_the_reject_share_holds_for_each_intent_beside_a_huge_one():
    rng, means = np.random.default_rng(0), [0.95, 0.8, 0.8, 0.6]
    thresholds = calibrate(outcomes(rng, means, [4000, 80, 80, 80]), 4, 0.1, 1).thresholds
    new = outcomes(rng, means, 2000)
    rejected = np.bincount(new.labels, new.scores < np.array(thresholds)[new.labels]) / 2000
    assert rejected.max() < 0.17
    assert rejected[1:].min() > 0.03


def test_a_bot_with_very_few_examples_gets_a_lower_floor_despite_one_huge_intent():
    few, enough = (np.repeat(np.arange(-1, 5), [50, n, n, n, n, 4000]) for n in (3, 10))
    assert usual_floor(few, with_log=False) < 0.3 < usual_floor(enough, with_log=False)


def test_live_rows_move_the_threshold_and_the_confidence():
    rng = np.random.default_rng(0)
    examples, scores = outcomes(rng, [0.6], 50), rng.uniform(0.2, 0.9, 300).astype(np.float32)
    labels = np.where(rng.random(300) < 1 / (1 + np.exp(-12 * (scores - 0.55))), 0, -1)
    before = calibrate(examples, 1, None, 1)
    after = corrected(before, Outcomes(labels, np.zeros(300, int), scores), None)
    assert before.threshold < 0.5 < after.threshold < 0.6
    answered = scores >= after.threshold
    stated = confidences(scores[answered, None], after).mean()
    assert stated == pytest.approx(np.mean(labels[answered] == 0), abs=0.05)

import numpy as np
import pytest

from intentry.detection.bundle import Vectors
from intentry.detection.scoring import Evidence, Exemplars, probabilities
from intentry_training.calibration import HeldOut, calibrate, held_out_folds

KNOWN = 10
VECTORS = Vectors(np.eye(2), np.eye(2)[:1], np.zeros(1, int), np.eye(2)[1:])


def overconfident(rng, rows):
    """Logits three times too sharp, with two candidates that often lead by a little.

    Junk is nearer than the intent to a tenth of the rows.
    """
    labels = rng.integers(KNOWN, size=rows)
    logits = rng.normal(size=(rows, KNOWN + 2))
    logits[np.arange(rows), labels] += 3
    logits[:, KNOWN:] += 1
    similarity, junk = rng.uniform(0.4, 1, rows), rng.uniform(0, 0.7, rows)
    return [
        HeldOut(label, Evidence(9 * row, row[:KNOWN].argmax(), near, near, 0, to_junk))
        for label, row, near, to_junk in zip(labels, logits, similarity, junk, strict=True)
    ]


@pytest.mark.parametrize("share", [0.01, 0.03, 0.1])
def test_new_rows_are_rejected_at_the_share_asked_for_with_honest_confidence(share):
    rng = np.random.default_rng(0)
    fitted, _ = calibrate(overconfident(rng, 5000), VECTORS, KNOWN, np.ones(5), share)
    new = overconfident(rng, 20000)
    logits = np.array([one.evidence.logits for one in new])
    chances = probabilities(logits, KNOWN, fitted.temperature, fitted.candidate_margin)
    familiar = [
        one.evidence.familiarity(chance, fitted.junk_margin)
        for one, chance in zip(new, chances.max(1), strict=True)
    ]
    answered = (chances.argmax(1) < KNOWN) & (np.array(familiar) >= fitted.threshold)
    assert 1 - answered.mean() == pytest.approx(share, rel=0.3)
    accuracy = np.mean(chances.argmax(1) == [one.label for one in new])
    assert chances.max(1).mean() == pytest.approx(accuracy, abs=0.02)


def test_a_near_example_overrules_a_narrow_lead_of_the_heads_but_not_a_wide_one():
    axes = np.eye(5, dtype=np.float32)
    exemplars = Exemplars(Vectors(axes, axes[:4], np.arange(4), axes[4:]), known=4)
    message = np.float32([0.6, 0.8, 0, 0, 0])
    narrow = exemplars.weigh(message, np.float32([10, 9, 1, 0, 5]))
    assert (narrow.intent, narrow.to_example) == (1, pytest.approx(0.8))
    assert narrow.logits[:4].argsort().tolist() == [3, 2, 0, 1]
    assert narrow.logits[[1, 4]].tolist() == pytest.approx([9, 5])
    assert exemplars.weigh(message, np.float32([16, 2, 1, 0, 5])).intent == 0


@pytest.mark.parametrize("seed", range(20))
def test_folds_are_disjoint_and_leave_every_intent_an_example(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(-2, rng.integers(1, 30), rng.integers(1, 200))
    folds = held_out_folds(labels, rng)
    assert len(set(np.concatenate(folds))) == sum(map(len, folds))
    for fold in folds:
        assert (labels[fold] >= 0).all()
        assert set(np.delete(labels, fold)) == set(labels)

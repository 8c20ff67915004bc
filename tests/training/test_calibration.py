import numpy as np
import pytest

from intentry.model.bundle import Vectors
from intentry.model.scoring import familiarity, probabilities
from intentry_training.calibration import HeldOut, calibrate, held_out_folds

KNOWN = 10
VECTORS = Vectors(np.eye(2), np.eye(2)[:1], np.zeros(1, int), np.eye(2)[1:])


def overconfident(rng, rows):
    """Logits three times too sharp, with two candidates that often lead by a little."""
    labels = rng.integers(KNOWN, size=rows)
    logits = rng.normal(size=(rows, KNOWN + 2))
    logits[np.arange(rows), labels] += 3
    logits[:, KNOWN:] += 1
    return HeldOut(labels, 9 * logits, rng.uniform(0.4, 1, rows), np.zeros(rows))


@pytest.mark.parametrize("share", [0.01, 0.03, 0.1])
def test_new_rows_are_rejected_at_the_share_asked_for_with_honest_confidence(share):
    rng = np.random.default_rng(0)
    fitted, _ = calibrate([overconfident(rng, 5000)], VECTORS, KNOWN, np.ones(5), share)
    new = overconfident(rng, 20000)
    chances = probabilities(new.logits, KNOWN, fitted.temperature, fitted.candidate_margin)
    familiar = np.vectorize(familiarity)(new.similarity, chances.max(1), new.noise)
    answered = (chances.argmax(1) < KNOWN) & (familiar >= fitted.threshold)
    assert 1 - answered.mean() == pytest.approx(share, rel=0.3)
    assert chances.max(1).mean() == pytest.approx(
        np.mean(chances.argmax(1) == new.labels), abs=0.02
    )


@pytest.mark.parametrize("seed", range(20))
def test_folds_are_disjoint_and_leave_every_intent_an_example(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(-2, rng.integers(1, 30), rng.integers(1, 200))
    folds = held_out_folds(labels, rng)
    assert len(set(np.concatenate(folds))) == sum(map(len, folds))
    for fold in folds:
        assert (labels[fold] >= 0).all()
        assert set(np.delete(labels, fold)) == set(labels)

"""Turns the head's scores into thresholds and confidences.

Examples show how in-scope messages score, but not how many others will come. So a bot starts from
what holds on public live traffic, and its own labelled live messages then correct that.
"""

from typing import NamedTuple

import numpy as np

from intentry.detection.manifest import Calibration
from intentry.vectors import Floats, Ints, softmax

# Measured on the dev rows of the live-traffic benchmark.
EVEN_SCORE, _SLOPE = 0.35, 10.0
_FEW_EXAMPLES, _EVEN_WITH_FEW = (4, 7), 0.28  # with fewer examples an intent, all scores are lower
_LOG_LIFT = 0.05  # training on a log draws every message toward some cluster
_TEMPERATURE = 0.07  # between intents
_MOST_CONFIDENT = 0.99  # people disagree with a label about this often

_DEFAULT_SHARE = 0.04
_HIGHEST_THRESHOLD = 0.6  # templated examples are all alike, as real messages never are
_UNRELATED_SCORE = 0.15
_PRIOR_ROWS = 5  # an intent's own scores count against the bot's as if those were this many
_PRIOR_SPREADS = np.array([0.08, 4.0])  # of the even score and the slope, among bots


class Outcomes(NamedTuple):
    """How labelled messages fared with a model that had not learnt them."""

    labels: Ints  # an intent's number; negative is out of scope
    answers: Ints  # the likeliest intent
    scores: Floats  # of that intent

    def scored(self, calibration: Calibration) -> dict[str, float]:
        """The in-scope messages' figures, for a bundle's manifest."""
        inside = self.labels >= 0
        if not inside.any():
            return {}
        rejected = self.scores < np.array(calibration.thresholds)[self.answers]
        return {
            "held_out_rows": int(inside.sum()),
            "held_out_accuracy": float(np.mean((self.answers == self.labels)[inside])),
            "held_out_rejected": float(np.mean(rejected[inside])),
        }


def usual_floor(labels: Ints, *, with_log: bool) -> float:
    """The score under which a live message is more often out of scope than right."""
    size = np.median(np.bincount(labels[labels >= 0], minlength=1))
    even = np.interp(size, _FEW_EXAMPLES, (_EVEN_WITH_FEW, EVEN_SCORE))
    return float(even) + _LOG_LIFT * with_log


def calibrate(
    examples: Outcomes,
    intents: int,
    reject_share: float | None,
    candidate_threshold: float,
    floor: float = EVEN_SCORE,
) -> Calibration:
    """With no `reject_share`, it also rejects what is more likely out of scope than right."""
    usual = _thresholds(examples, intents, _DEFAULT_SHARE)
    if reject_share is None:
        thresholds = np.maximum(usual, floor)
    else:
        thresholds = _thresholds(examples, intents, reject_share)
    return Calibration(
        thresholds=thresholds.tolist(),
        even_score=float(np.max(usual, initial=floor)),
        slope=_SLOPE,
        candidate_threshold=candidate_threshold,
    )


def corrected(calibration: Calibration, live: Outcomes, reject_share: float | None) -> Calibration:
    """In the light of labelled live messages. The thresholds of a chosen `reject_share` stay."""
    if not len(live.labels):
        return calibration
    even, slope = _fit_odds(live, calibration.even_score, calibration.slope)
    thresholds = np.array(calibration.thresholds)
    if reject_share is None:
        thresholds = np.maximum(thresholds + even - calibration.even_score, _UNRELATED_SCORE)
    changes = {"thresholds": thresholds.tolist(), "even_score": even, "slope": slope}
    return calibration.model_copy(update=changes)


def confidences(scores: Floats, calibration: Calibration) -> Floats:
    """For each message and intent: the chance that the message is in scope, and has that intent."""
    odds = np.exp(calibration.slope * (scores.max(1, keepdims=True) - calibration.even_score))
    return softmax(scores / _TEMPERATURE) * (_MOST_CONFIDENT * odds / (1 + odds))


def _thresholds(examples: Outcomes, intents: int, share: float) -> np.ndarray:
    """Each intent counts alike, however many examples it has, and a varied one gets a lower one."""
    labels, scores = examples.labels, examples.scores
    if not share or not len(labels):
        return np.full(intents, _UNRELATED_SCORE)
    sizes = np.bincount(labels, minlength=intents)
    weights = 1 / (sizes[labels] + _PRIOR_ROWS)
    spread = scores - np.average(scores, weights=weights)
    offsets = np.bincount(labels, spread, intents) / (sizes + _PRIOR_ROWS)
    level = np.quantile(scores - offsets[labels], share, weights=weights, method="inverted_cdf")
    # Too few rows to show the share: the lowest of them is then too high a threshold.
    level *= min(1, share * (len(labels) + 1)) ** 0.25
    highest = _HIGHEST_THRESHOLD if share <= _DEFAULT_SHARE else 1
    return np.clip(level + offsets.clip(max=0), _UNRELATED_SCORE, highest)


def _fit_odds(live: Outcomes, even: float, slope: float) -> tuple[float, float]:
    """Logistic regression, drawn toward the given values. A wrong intent is lost either way."""
    from scipy.optimize import minimize

    right, outside = live.answers == live.labels, live.labels < 0
    scores, signs = live.scores[right | outside], np.where(right, 1, -1)[right | outside]
    prior = np.array([even, slope])

    def loss(moves: np.ndarray) -> float:
        even, slope = prior + moves * _PRIOR_SPREADS
        return np.logaddexp(0, -signs * slope * (scores - even)).sum() + moves @ moves / 2

    moves = minimize(loss, np.zeros(2), bounds=[(-3, 3), (-1.5, 3)]).x
    even, slope = (prior + moves * _PRIOR_SPREADS).tolist()
    return even, slope

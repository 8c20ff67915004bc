"""Sets the temperature and the thresholds from labelled rows that the encoder had not seen."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar

from intentry.detection.bundle import Vectors
from intentry.detection.manifest import Calibration
from intentry.detection.scoring import Evidence, probabilities
from intentry.vectors import Floats, Ints

_FOLDS = 5
_MOST_HELD_OUT = 1000  # rows in one fold
_ENOUGH_HELD_OUT = 500  # rows in all folds
_ROW_BUDGET = 3000  # rows times folds: each fold is a whole training
_CANDIDATES_PART, _JUNK_PART = 0.4, 0.4  # of the reject share, that each may take
_CANDIDATE_FRINGE = 0.05  # the share of a candidate's own messages that are too far to count


@dataclass(frozen=True)
class HeldOut:
    """A held-out example, as its fold's model saw it."""

    label: int
    evidence: Evidence


def held_out_folds(labels: Ints, rng: np.random.Generator) -> list[Ints]:
    """As many stratified folds as are worth training. An intent always keeps an example."""
    counts = np.bincount(labels[labels >= 0], minlength=1)
    rows = rng.permutation(np.flatnonzero(np.isin(labels, np.flatnonzero(counts > 1))))
    rows = rows[np.argsort(labels[rows], kind="stable")]
    parts = max(_FOLDS, -(-len(rows) // _MOST_HELD_OUT))
    wanted = -(-_ENOUGH_HELD_OUT * parts // max(1, len(rows)))
    folds = max(1, min(parts, len(rows), wanted, _ROW_BUDGET // len(labels)))
    return [np.sort(rows[fold::parts]) for fold in range(folds)]


def calibrate(
    seen: list[HeldOut], vectors: Vectors, known: int, to_centres: Floats, reject_share: float
) -> tuple[Calibration, dict[str, float]]:
    """The calibration, and the held-out rows' scores under it.

    to_centres: the similarity of each candidate's training messages to its centre.
    """
    fringe = float(np.quantile(to_centres, _CANDIDATE_FRINGE)) if len(to_centres) else 1.0
    floor = _unrelated_similarity(vectors)
    if not seen:  # every intent has one example, so nothing can be measured
        plain = Calibration(
            temperature=1,
            threshold=floor + (1 - floor) / 3,
            junk_margin=0,
            candidate_margin=0,
            candidate_threshold=fringe,
        )
        return plain, {}

    labels, evidence = np.array([one.label for one in seen]), [one.evidence for one in seen]
    logits, rows = _stacked_logits(evidence, known), np.arange(len(labels))
    best = np.array([one.intent for one in evidence])
    similarity = np.array([one.to_example for one in evidence])

    lead = logits[:, known:].max(1) - logits[rows, best]
    margin = _margin(lead, _CANDIDATES_PART * reject_share)
    junk_lead = np.array([one.to_junk for one in evidence]) - similarity
    junk_margin = _margin(junk_lead, _JUNK_PART * reject_share)
    temperature = _temperature(logits, labels, known, margin)
    chances = probabilities(logits, known, temperature, margin)[rows, best]
    familiar = [one.familiarity(p, junk_margin) for one, p in zip(evidence, chances, strict=True)]
    scores = np.where(lead <= margin, familiar, -1)

    # Split conformal: a new row falls below the k-th lowest of n with probability k / (n + 1).
    allowed = int(reject_share * (len(labels) + 1))
    lowest = float(np.min(scores[scores > 0], initial=1))
    threshold = max(lowest, float(np.sort(scores)[max(0, allowed - 1)])) - 1e-4
    if reject_share == 0:
        threshold = min(threshold, floor)
    elif allowed == 0:  # too few rows to measure the share: halfway down to unrelated text
        threshold = max(floor, (threshold + floor) / 2)

    calibration = Calibration(
        temperature=temperature,
        threshold=threshold,
        junk_margin=junk_margin,
        candidate_margin=margin,
        # Training rows sit closer to their centre than new ones will; held-out rows show how much.
        candidate_threshold=min(fringe, float(np.quantile(similarity, 2 * _CANDIDATE_FRINGE))),
    )
    return calibration, {
        "held_out_rows": len(labels),
        "held_out_accuracy": float(np.mean(best == labels)),
        "held_out_rejected": float(np.mean(scores < threshold)),
    }


def _margin(leads: np.ndarray, share: float) -> float:
    """The least lead, from 0, that no more than `share` of the held-out rows pass."""
    return max(0.0, float(np.sort(leads)[::-1][int(share * len(leads))]) + 1e-4)


def _stacked_logits(evidence: list[Evidence], known: int) -> Floats:
    """Folds may find different numbers of candidates; the missing ones can never win."""
    width = max(known + 1, *(len(one.logits) for one in evidence))
    logits = np.full((len(evidence), width), -1e4, np.float32)
    for row, one in zip(logits, evidence, strict=True):
        row[: len(one.logits)] = one.logits
    return logits


def _temperature(logits: Floats, labels: Ints, known: int, margin: float) -> float:
    """The one at which mean confidence equals accuracy.

    One right and one wrong answer are counted in (Laplace's rule), or a small set without
    errors would make every answer certain.
    """
    right = probabilities(logits, known, 1, margin).argmax(1) == labels
    accuracy = (right.sum() + 1) / (len(right) + 2)

    def gap(log_temperature: float) -> float:
        chances = probabilities(logits, known, np.exp(log_temperature), margin)
        return abs(float(chances.max(1).mean()) - accuracy)

    return float(np.exp(minimize_scalar(gap, bounds=(-4, 3), method="bounded").x))


def _unrelated_similarity(vectors: Vectors) -> float:
    """How near text with no meaning comes to the examples, in this encoder's geometry."""
    examples = vectors.examples[vectors.example_clusters >= 0]
    return float(np.median((vectors.junk @ examples.T).max(1, initial=0)))

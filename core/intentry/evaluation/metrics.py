"""Scores a model's answers against the labels."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from intentry.data.records import Example
from intentry.data.redaction import mask
from intentry.detection.results import Result
from intentry.evaluation.results import (
    CalibrationBin,
    Confusion,
    Evaluation,
    IntentScore,
    Mistake,
    TradeOff,
)

Answered = Sequence[tuple[Example, Result]]

_BINS = 10
_THRESHOLDS = [step / 100 for step in range(100)]


def score(
    answered: Answered, intents: Iterable[str], method: str, notes: Sequence[str] = ()
) -> Evaluation:
    """`intents` are the ones that the model knows."""
    by_intent = _intent_scores(answered)
    in_scope = [(example, result) for example, result in answered if example.intent is not None]
    mistakes = _mistakes(answered)
    confusions = Counter((mistake.expected, mistake.predicted) for mistake in mistakes)
    with_intent = [(example, result) for example, result in answered if result.intent is not None]
    confidence = np.array([result.confidence for _, result in with_intent])
    right = np.array([example.intent == result.intent for example, result in with_intent], bool)
    bins = _calibration(confidence, right)
    gaps = sum(one.count * abs(one.accuracy - one.confidence) for one in bins)
    return Evaluation(
        method=method,
        rows=len(answered),
        accuracy=(len(answered) - len(mistakes)) / len(answered),
        precision=_share(right.tolist()),
        coverage=len(right) / len(answered),
        mean_confidence=float(confidence.mean()) if len(right) else None,
        macro_f1=sum(one.f1 for one in by_intent) / len(by_intent),
        weighted_f1=sum(one.f1 * one.support for one in by_intent) / len(answered),
        top_intent_accuracy=_share(
            [bool(r.ranking) and r.ranking[0].intent == e.intent for e, r in in_scope]
        ),
        in_scope_rejected=_share([result.intent is None for _, result in in_scope]),
        out_of_scope_recall=next((one.recall for one in by_intent if one.intent is None), None),
        calibration_error=gaps / len(right) if bins else None,
        intents=by_intent,
        not_evaluated=sorted(set(intents) - {one.intent for one in by_intent}),
        confusions=[Confusion(*pair, count) for pair, count in confusions.most_common()],
        errors=mistakes,
        calibration=bins,
        trade_off=_trade_off(confidence, right, len(answered)),
        notes=list(notes),
    )


def _share(flags: list[bool]) -> float | None:
    return sum(flags) / len(flags) if flags else None


def _intent_scores(answered: Answered) -> list[IntentScore]:
    labels = list({example.intent for example, _ in answered})
    number = {label: index for index, label in enumerate(labels)}
    columns = precision_recall_fscore_support(
        [number[example.intent] for example, _ in answered],
        [number.get(result.intent, -1) for _, result in answered],
        labels=list(number.values()),
        average=None,
        zero_division=0,
    )
    scores = [
        IntentScore(label, float(precision), float(recall), float(f1), int(support))
        for label, precision, recall, f1, support in zip(labels, *columns, strict=True)
    ]
    return sorted(scores, key=lambda one: (one.f1, one.intent or ""))


def _mistakes(answered: Answered) -> list[Mistake]:
    mistakes = [
        Mistake(mask(e.text), e.intent, r.intent, r.status, r.confidence, e.location)
        for e, r in answered
        if e.intent != r.intent
    ]
    return sorted(mistakes, key=lambda one: (one.predicted is None, -one.confidence, one.text))


def _calibration(confidence: np.ndarray, right: np.ndarray) -> list[CalibrationBin]:
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return [
        CalibrationBin(float(confidence[rows].mean()), float(right[rows].mean()), int(rows.sum()))
        for rows in (bins == one for one in np.unique(bins))
    ]


def _trade_off(confidence: np.ndarray, right: np.ndarray, rows: int) -> list[TradeOff]:
    return [
        TradeOff(threshold, len(kept) / rows, float(1 - kept.mean()))
        for threshold in _THRESHOLDS
        if len(kept := right[confidence >= threshold])
    ]

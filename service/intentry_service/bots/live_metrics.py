"""Reports a bot's live quality to Prometheus."""

import math
import time
from collections import defaultdict
from collections.abc import Sequence

from intentry.live.quality import DrawnAnswer, Estimate, live_quality
from intentry_service import metrics

_DAYS = 30
_reported: dict[str, set[str]] = defaultdict(set)  # each bot's intents that have had a figure


def report_quality(bot: str, answers: Sequence[DrawnAnswer]) -> None:
    """A figure with too few labels is NaN: a gauge of several processes cannot be withdrawn."""
    quality = live_quality(answers, time.time(), _DAYS)
    metrics.LIVE_LABELS.labels(bot).set(quality.labels)
    for measure in ("precision", "coverage", "accuracy"):
        for bound, value in _bounds(getattr(quality.overall, measure)).items():
            metrics.LIVE_QUALITY.labels(bot, measure, bound).set(value)
    intents = {one.intent: one for one in quality.intents if one.precision or one.recall}
    _reported[bot] |= intents.keys()
    for intent in _reported[bot]:
        for measure in ("precision", "recall"):
            for bound, value in _bounds(getattr(intents.get(intent), measure, None)).items():
                metrics.LIVE_INTENT_QUALITY.labels(bot, intent, measure, bound).set(value)


def _bounds(estimate: Estimate | None) -> dict[str, float]:
    return {bound: getattr(estimate, bound, math.nan) for bound in ("value", "low", "high")}

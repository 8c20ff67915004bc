"""Turns detection results into metrics of the bot's quality."""

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

from intentry.detection.manifest import Cluster
from intentry.detection.results import Result
from intentry_service import metrics

_WINDOW = 2000  # messages
_MESSAGES_PER_CLUSTER = 5  # with fewer, chance alone looks like drift


class Quality:
    def __init__(self, bot: str, clusters: Sequence[Cluster]) -> None:
        self._bot = bot
        self._confidence = metrics.CONFIDENCE.labels(bot)
        self._ids = [cluster.id for cluster in clusters]
        self._trained = np.array([cluster.size for cluster in clusters], float)
        self._enough = max(_WINDOW // 10, _MESSAGES_PER_CLUSTER * len(clusters))
        self._recent: deque[str] = deque(maxlen=max(_WINDOW, self._enough))

    def record(self, results: Iterable[Result]) -> None:
        for result in results:
            _results(self._bot, result.status, result.intent or "").inc()
            if result.intent is not None:
                self._confidence.observe(result.confidence)
            if result.cluster is not None:
                self._recent.append(result.cluster)

    def drift(self) -> float:
        """The Jensen-Shannon divergence, in bits, of recent messages' clusters from training's."""
        if len(self._recent) < self._enough:
            return 0.0
        counts = Counter(self._recent)
        recent = np.array([counts[cluster] for cluster in self._ids]) / len(self._recent)
        trained = self._trained / self._trained.sum()
        return _entropy((recent + trained) / 2) - (_entropy(recent) + _entropy(trained)) / 2


def _entropy(shares: np.ndarray) -> float:
    shares = shares[shares > 0]
    return float(-shares @ np.log2(shares))


@cache
def _results(bot: str, status: str, intent: str) -> Any:
    return metrics.RESULTS.labels(bot, status, intent)

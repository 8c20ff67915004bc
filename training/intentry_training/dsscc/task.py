"""What a recipe is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from intentry.progress import Progress
from intentry.vectors import Floats, Ints
from intentry_training.backbone import Layer
from intentry_training.dsscc.corpus import Corpus

UNLABELLED = -1
OUT_OF_SCOPE = -2


@dataclass(frozen=True)
class Task:
    corpus: Corpus
    intents: Sequence[str]
    labels: Ints  # a known intent's number, UNLABELLED or OUT_OF_SCOPE
    clusters: int | None  # known and new intents together; None asks for an estimate
    rng: np.random.Generator

    @property
    def known(self) -> int:
        return len(self.intents)

    @property
    def has_logs(self) -> bool:
        return bool((self.labels == UNLABELLED).any())

    def subset(self, rows: Ints) -> Task:
        return replace(self, corpus=self.corpus.subset(rows), labels=self.labels[rows])

    def without(self, rows: Ints) -> Task:
        return self.subset(np.setdiff1d(np.arange(len(self.labels)), rows))


@dataclass(frozen=True)
class Fitted:
    """A trained last layer, and cluster heads on its unit embedding. Known intents come first."""

    layer: Layer
    heads: Floats  # (clusters, d)
    bias: Floats  # (clusters,)

    def logits(self, embeddings: Floats) -> Floats:
        return embeddings @ self.heads.T + self.bias


class Recipe(Protocol):
    def fit(self, task: Task, held_out: Ints, progress: Progress) -> Fitted:
        """Train on all of the task's rows but `held_out`, which calibration will score."""

    def finish(self, task: Task, held_out: Ints, fitted: Fitted, progress: Progress) -> Fitted:
        """Once calibration is done, learn what can be learnt from the held-out rows too."""

"""The part of the model that learns, and its optimiser: the last layer and cosine heads."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from intentry.vectors import Floats, Ints
from intentry_training.backbone import Layer
from intentry_training.dsscc.optimiser import Optimiser
from intentry_training.dsscc.task import Fitted, Task

SCALE = 16.0
_LAYER_RATE, _HEAD_RATE = 5e-4, 1e-3
_DROPPED_TOKENS = 0.15


class Learner:
    def __init__(self, task: Task, layer: Layer, centres: Floats, rates: np.ndarray) -> None:
        """rates: for each step to come, the share of the full learning rate."""
        self.task, self.layer = task, layer
        self._heads = nn.Parameter(self.tensor(centres))
        self._rates = iter(rates)
        self._layer_optimiser = Optimiser(layer.parameters())
        self._head_optimiser = Optimiser([self._heads])

    def tensor(self, values: np.ndarray) -> Tensor:
        return torch.tensor(values, device=self.task.corpus.device)

    def forward(self, rows: Ints) -> tuple[Tensor, Tensor]:
        """Embeddings and logits of an augmented view of each row."""
        embeddings = self.task.corpus.views(self.layer, rows, _DROPPED_TOKENS, self.task.rng)
        return embeddings, SCALE * embeddings @ F.normalize(self._heads).T

    def step(self, loss: Tensor) -> None:
        share = float(next(self._rates))
        loss.backward()
        self._layer_optimiser.step(share * _LAYER_RATE)
        self._head_optimiser.step(share * _HEAD_RATE)

    def fitted(self) -> Fitted:
        heads = SCALE * F.normalize(self._heads).detach().cpu().numpy()
        return Fitted(self.layer, heads, np.zeros(len(heads), np.float32))


def warm_then_decay(steps: int, peak: float = 1.0, end: float = 0.0) -> np.ndarray:
    warm_up = np.arange(1, steps + 1) / max(1, steps // 10)
    return np.minimum(peak * warm_up, np.linspace(peak, end, steps + 1)[:-1])

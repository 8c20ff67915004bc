"""What the paper's two recipes share: the settings of appendix A.4, phase 1, early stopping."""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from intentry.progress import Progress
from intentry.vectors import Ints
from intentry_training.backbone import Layer
from intentry_training.dsscc.augmentation import DEFAULT_AUGMENTER
from intentry_training.dsscc.losses import labelled_cross_entropy
from intentry_training.dsscc.task import Fitted, Task

_PHASE_ONE_BATCH = 128
_PHASE_ONE_EPOCHS = 100


@dataclass(frozen=True)
class PaperSteps:
    augmenter: str = DEFAULT_AUGMENTER
    max_epochs: int = 100  # of phase 2
    patience: int = 20
    batch: int = 400
    layer_rate: float = 5e-5
    head_rate: float = 5e-3

    def finish(self, task: Task, held_out: Ints, fitted: Fitted, progress: Progress) -> Fitted:
        """The held-out rows are the paper's validation set, and stay out of training."""
        return fitted

    def phase_one(self, task: Task, validation: Task, progress: Progress) -> Layer:
        """Equations 1 and 2, until accuracy on `validation` stops rising."""
        layer, rows = task.corpus.new_layer(), np.flatnonzero(task.labels >= 0)
        if task.known < 2 or not len(validation.labels):
            return layer
        head = self.new_head(task, task.known)
        optimiser = self.optimiser(layer, [head])

        def epoch() -> float:
            for batch in shuffled(rows, _PHASE_ONE_BATCH, task.rng):
                logits = head(task.corpus.views(layer, batch, 0, task.rng))
                labels = torch.tensor(task.labels[batch], device=logits.device)
                descend(optimiser, labelled_cross_entropy(logits, labels))
            logits = head.fitted(layer).logits(validation.corpus.embed(layer))
            return float(np.mean(logits.argmax(1) == validation.labels))

        self.until_no_gain("Phase 1", _PHASE_ONE_EPOCHS, epoch, [layer], progress)
        return layer

    def until_no_gain(
        self,
        stage: str,
        epochs: int,
        epoch: Callable[[], float],
        modules: Sequence[nn.Module],
        progress: Progress,
    ) -> None:
        """Run `epoch`, which returns a score, and leave `modules` as they were at the best one."""
        best, best_number, states = -np.inf, 0, [module.state_dict() for module in modules]
        for number in range(1, epochs + 1):
            score = epoch()
            progress(stage, number, epochs)
            if score > best:
                best, best_number = score, number
                states = [copy.deepcopy(module.state_dict()) for module in modules]
            elif number - best_number >= self.patience:
                break
        for module, state in zip(modules, states, strict=True):
            module.load_state_dict(state)

    def optimiser(self, layer: Layer, heads: Sequence[nn.Module]) -> torch.optim.Optimizer:
        optimiser = torch.optim.Adam(layer.parameters(), self.layer_rate)
        for head in heads:
            optimiser.add_param_group({"params": head.parameters(), "lr": self.head_rate})
        return optimiser

    @staticmethod
    def new_head(task: Task, outputs: int) -> LinearHead:
        return LinearHead(task.corpus.states.shape[1], outputs, task.rng).to(task.corpus.device)


class LinearHead(nn.Module):
    """The paper's h·C + b. A bundle's heads take the unit embedding, so h has one fixed length."""

    def __init__(self, inputs: int, outputs: int, rng: np.random.Generator) -> None:
        super().__init__()
        self._length = inputs**0.5 / 3  # about that of BERT's mean-pooled output
        start = rng.uniform(-1, 1, (outputs, inputs)) / inputs**0.5
        self.weight = nn.Parameter(torch.tensor(start, dtype=torch.float32))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, embeddings: Tensor) -> Tensor:
        return self._length * embeddings @ self.weight.T + self.bias

    def fitted(self, layer: Layer) -> Fitted:
        weight, bias = (values.detach().cpu().numpy().copy() for values in (self.weight, self.bias))
        return Fitted(layer, self._length * weight, bias)


def shuffled(rows: Ints, batch: int, rng: np.random.Generator) -> Iterator[Ints]:
    """One epoch."""
    yield from np.array_split(rng.permutation(rows), -(-len(rows) // batch))


def descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()

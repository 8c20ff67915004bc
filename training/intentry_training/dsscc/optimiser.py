"""AdamW through torch's function for it. Its class imports the compiler, which takes seconds."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adamw import adamw


class Optimiser:
    def __init__(self, weights: Iterable[Tensor], decay: float = 0.01) -> None:
        self._weights, self._decay = list(weights), decay
        self._means = [torch.zeros_like(one) for one in self._weights]
        self._squares = [torch.zeros_like(one) for one in self._weights]
        self._steps = [one.new_zeros(()) for one in self._weights]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Follows the gradients, and clears them."""
        gradients = [one.grad for one in self._weights if one.grad is not None]
        adamw(
            self._weights,
            gradients,
            self._means,
            self._squares,
            [],
            self._steps,
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=rate,
            weight_decay=self._decay,
            eps=1e-8,
            maximize=False,
        )
        for one in self._weights:
            one.grad = None

"""The paper's losses, as functions of tensors. Equation numbers are the paper's."""

import torch
from torch import Tensor
from torch.nn import functional as F


def contrastive(features: Tensor, positives: Tensor, temperature: float) -> Tensor:
    """Equation 3 on cluster probabilities, or equation 7 on embeddings, averaged over anchors.

    features: (n, d). positives: (n, n) bool; the diagonal is ignored, and so is an anchor with no
    other positive.
    """
    itself = torch.eye(len(features), dtype=torch.bool, device=features.device)
    logits = (features @ features.T / temperature).masked_fill(itself, -1e9)
    positives = positives & ~itself
    counts = positives.sum(1)
    per_anchor = -(logits.log_softmax(1) * positives).sum(1) / counts.clamp(min=1)
    return per_anchor.sum() / (counts > 0).sum().clamp(min=1)


def usage_entropy(probabilities: Tensor) -> Tensor:
    """Equation 4: the entropy of a batch's mean cluster distribution. probabilities: (n, k)."""
    usage = probabilities.mean(0)
    return -(usage * usage.clamp(min=1e-12).log()).sum()


def labelled_cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """Equations 2 and 5, averaged over the rows that have a label. Others have a negative one."""
    total = F.cross_entropy(logits, labels.clamp(min=-1), ignore_index=-1, reduction="sum")
    return total / (labels >= 0).sum().clamp(min=1)

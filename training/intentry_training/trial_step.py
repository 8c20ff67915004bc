"""One step of training, to show that this machine can take it."""

import copy
from collections.abc import Sequence

import torch

from intentry.devices import Device, DeviceChoice
from intentry.errors import SetupError
from intentry_training.backbone import load_backbone
from intentry_training.dsscc.corpus import Corpus
from intentry_training.settings import DEFAULT_ENCODER
from intentry_training.torch_devices import training_device


def take_trial_step(texts: Sequence[str], choice: DeviceChoice) -> Device:
    """With the default encoder, which is downloaded if it is not cached."""
    device = training_device(choice)
    backbone = load_backbone(DEFAULT_ENCODER)
    states = Corpus.of(backbone, texts, torch.device(device)).states[None]
    layer = copy.deepcopy(backbone.layers[-1]).to(device).requires_grad_()
    layer(states, states.new_zeros(1, 1, 1, 1)).float().square().mean().backward()
    if not all(one.grad is not None and one.grad.isfinite().all() for one in layer.parameters()):
        raise SetupError("torch computes gradients that are not numbers. Install it again.")
    return device

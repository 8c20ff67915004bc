"""A tuned encoder is stored as its layers' difference from the published weights, in six bits."""

from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import torch
from torch import nn

from intentry.errors import InputError
from intentry_training.settings import DEFAULT_ENCODER, SHIPPED_ENCODER

_FILE = "delta.npz"
_LEVELS = 31


def delta_of(encoder: str) -> Path | None:
    """None for an encoder that is used as it was published."""
    if encoder == DEFAULT_ENCODER:
        return SHIPPED_ENCODER / _FILE
    return path if (path := Path(encoder, _FILE)).is_file() else None


def write_delta(folder: Path, published: nn.Module, tuned: nn.Module) -> None:
    arrays, before = {}, published.state_dict()
    for name, weight in tuned.state_dict().items():
        change = (weight.cpu() - before[name]).numpy()
        scales = np.maximum(np.abs(change).max(-1, keepdims=True), 1e-12) / _LEVELS
        arrays[name], arrays[f"{name}.scales"] = np.rint(change / scales).astype(np.int8), scales
    folder.mkdir(parents=True, exist_ok=True)
    staged = folder / f"partial-{_FILE}"
    np.savez_compressed(staged, allow_pickle=False, **arrays)
    staged.replace(folder / _FILE)


def add_delta(path: Path, layers: nn.Module) -> None:
    try:
        with np.load(path) as arrays:
            for name, weight in layers.state_dict().items():
                weight += torch.from_numpy(arrays[name] * arrays[f"{name}.scales"])
    except BadZipFile, EOFError, KeyError, ValueError:
        raise InputError(
            f"{path} is damaged, or `intentry tune-encoder` did not write it."
        ) from None

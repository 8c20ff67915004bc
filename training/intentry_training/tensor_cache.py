"""Keeps what every training with a published encoder would compute again."""

import hashlib
import pickle
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from platformdirs import user_cache_path


def cached(
    key: Sequence[object], compute: Callable[[], dict[str, Any]], classes: Sequence[type] = ()
) -> dict[str, Any]:
    """The values are tensors, plain data and `classes`: a cached file can run no other code."""
    name = hashlib.sha256(repr([*key, version("intentry"), torch.__version__]).encode()).hexdigest()
    path = user_cache_path("intentry") / "tensors" / f"{name[:16]}.pt"
    with (
        suppress(OSError, RuntimeError, pickle.UnpicklingError),  # it is computed again
        torch.serialization.safe_globals(list(classes)),
    ):
        return torch.load(path, weights_only=True)
    values = compute()
    with suppress(OSError, RuntimeError):  # a cache that is read-only or full only costs time
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            torch.save(values, staged := Path(scratch, path.name))
            staged.replace(path)
    return values

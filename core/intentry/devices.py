"""The choice between CPU and GPU, made the same way by every part."""

import ctypes
import os
import sys
from pathlib import Path
from typing import Literal

from intentry.errors import SetupError

Device = Literal["cpu", "cuda"]
DeviceChoice = Literal["auto", "cpu", "cuda"]
_CUBLAS = "libcublas.so.12"


def choose_device(choice: DeviceChoice, *, cuda_found: bool, library: str) -> Device:
    """Resolve "auto"; a request for CUDA that `library` cannot meet is an error, not a fallback."""
    if choice == "cuda" and not cuda_found:
        raise SetupError(
            f"CUDA was asked for, but {library} finds no GPU. Install the `gpu` extra on a machine "
            "with an NVIDIA driver, or use --device cpu."
        )
    return "cuda" if cuda_found and choice != "cpu" else "cpu"


def has_gpu() -> bool:
    """Asks the driver, which heeds CUDA_VISIBLE_DEVICES. It takes none of the GPU's memory."""
    return can_load("libcuda.so.1") and ctypes.CDLL("libcuda.so.1").cuInit(0) == 0


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def load_cublas() -> bool:
    """CTranslate2 opens cuBLAS 12 by its bare name, which finds pip's only once that is loaded."""
    copies = (Path(folder, "nvidia", "cublas", "lib", _CUBLAS) for folder in sys.path)
    return any(can_load(str(one)) for one in copies if one.exists()) or can_load(_CUBLAS)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

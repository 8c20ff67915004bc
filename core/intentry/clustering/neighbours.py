"""Nearest neighbours by inner product, through FAISS: on a GPU where there is one."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

import faiss
import numpy as np

from intentry.devices import Device, DeviceChoice, choose_device, has_gpu
from intentry.vectors import Floats, Ints

_choice: ContextVar[DeviceChoice] = ContextVar("search_device", default="auto")
_gpu_in_use = threading.Lock()  # FAISS's GPU resources serve one thread at a time


@cache
def search_device(choice: DeviceChoice) -> Device:
    cuda_found = has_gpu() and faiss.get_num_gpus() > 0
    return choose_device(choice, cuda_found=cuda_found, library="FAISS")


@contextmanager
def searching_on(choice: DeviceChoice) -> Iterator[None]:
    """Chooses the device of every search that this thread makes inside the block."""
    token = _choice.set(search_device(choice))
    try:
        yield
    finally:
        _choice.reset(token)


def nearest(base: Floats, queries: Floats, k: int) -> tuple[Floats, Ints]:
    """For each query, its similarities to the `k` nearest rows of `base`, and those rows.

    Both are (queries, min(k, len(base))), nearest first.
    """
    base, queries = (np.ascontiguousarray(rows, np.float32) for rows in (base, queries))
    k = min(k, len(base))
    if search_device(_choice.get()) == "cpu":
        return faiss.knn(queries, base, k, faiss.METRIC_INNER_PRODUCT)
    with _gpu_in_use:
        index = faiss.GpuIndexFlatIP(_gpu_resources(), base.shape[1])
        index.add(base)
        return index.search(queries, k)


@cache
def _gpu_resources() -> Any:
    return faiss.StandardGpuResources()

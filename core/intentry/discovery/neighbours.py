"""Nearest neighbours by inner product, through FAISS: on a GPU where there is one."""

from functools import cache
from typing import Any

import faiss
import numpy as np

from intentry.devices import Device, DeviceChoice, choose_device
from intentry.vectors import Floats, Ints


def search_device(choice: DeviceChoice = "auto") -> Device:
    return choose_device(choice, cuda_found=faiss.get_num_gpus() > 0, library="FAISS")


def nearest(
    base: Floats, queries: Floats, k: int, device: DeviceChoice = "auto"
) -> tuple[Floats, Ints]:
    """For each query, its similarities to the `k` nearest rows of `base`, and those rows.

    Both are (queries, min(k, len(base))), nearest first.
    """
    index: faiss.Index = faiss.IndexFlatIP(base.shape[1])
    if search_device(device) == "cuda":
        index = faiss.index_cpu_to_gpu(_gpu_resources(), 0, index)
    index.add(np.ascontiguousarray(base, np.float32))
    return index.search(np.ascontiguousarray(queries, np.float32), min(k, len(base)))


@cache
def _gpu_resources() -> Any:
    return faiss.StandardGpuResources()

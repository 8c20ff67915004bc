"""Runs a bundle's ONNX encoder and cluster heads."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Encoding, Tokenizer

from intentry.devices import Device, DeviceChoice, choose_device
from intentry.model.bundle import GRAPHS, TOKENIZER, Bundle
from intentry.model.tokens import MAX_CHARACTERS, Vocabulary
from intentry.progress import Progress, silent
from intentry.vectors import Floats

_CHUNK = 1024  # messages tokenised and run between two progress reports
_GPU_BATCH = 256
_THREADS_PAY_FROM = 8  # messages


@dataclass(frozen=True)
class Encoded:
    embeddings: Floats  # (n, d), unit length
    logits: Floats  # (n, clusters), from the cluster heads
    readable: np.ndarray  # (n,) bool: the vocabulary covers most of the text
    truncated: np.ndarray  # (n,) bool: only the start of the text was read


class Encoder:
    """Texts in, embeddings and cluster logits out. Callers mask personal data first."""

    def __init__(
        self, graph: Path, tokenizer: Path, device: Device = "cpu", threads: int | None = None
    ) -> None:
        self.device = device
        self._threads = threads or usable_cores()
        self._vocabulary = Vocabulary(Tokenizer.from_file(str(tokenizer)))
        self._session = _session(graph, device)
        self.dimensions, self._clusters = (out.shape[1] for out in self._session.get_outputs())

    @classmethod
    def from_bundle(
        cls, bundle: Bundle, device: DeviceChoice = "auto", threads: int | None = None
    ) -> "Encoder":
        """`threads` is the number of cores that a large batch may use: by default, all."""
        chosen = encoder_device(device)
        return cls(bundle.file(GRAPHS[chosen]), bundle.file(TOKENIZER), chosen, threads)

    def embed(self, texts: Sequence[str], progress: Progress = silent) -> Floats:
        return self.encode(texts, progress).embeddings

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> Encoded:
        count = len(texts)
        out = Encoded(
            np.empty((count, self.dimensions), np.float32),
            np.empty((count, self._clusters), np.float32),
            np.empty(count, bool),
            np.empty(count, bool),
        )
        for start in range(0, count, _CHUNK):
            chunk = texts[start : start + _CHUNK]
            encodings = self._vocabulary.encode(chunk)
            for row, (text, encoding) in enumerate(zip(chunk, encodings, strict=True), start):
                out.readable[row] = self._vocabulary.can_read(text, encoding)
                out.truncated[row] = len(text) > MAX_CHARACTERS or bool(encoding.overflowing)
            self._run_all(encodings, start, out)
            progress("Embedding", start + len(chunk), count)
        return out

    def _run_all(self, encodings: list[Encoding], start: int, out: Encoded) -> None:
        ids = [encoding.ids for encoding in encodings]

        def run(rows: list[int]) -> None:
            feed = {"input_ids": np.array([ids[row] for row in rows], np.int32)}
            places = [start + row for row in rows]
            out.embeddings[places], out.logits[places] = self._session.run(None, feed)

        batches = self._batches(ids)
        if self.device == "cpu" and self._threads > 1 and len(ids) >= _THREADS_PAY_FROM:
            with ThreadPoolExecutor(self._threads) as pool:
                list(pool.map(run, batches))
        else:
            for rows in batches:
                run(rows)

    def _batches(self, ids: list[list[int]]) -> list[list[int]]:
        """Rows to run together. They have one length, so the graph needs no padding or mask."""
        if self.device == "cpu":
            # The int8 graph takes its scales from its whole input. Alone, a message gets the
            # same answer whatever came with it, and on a CPU batching gains little.
            return [[row] for row in range(len(ids))]
        by_length: dict[int, list[int]] = {}
        for row, tokens in enumerate(ids):
            by_length.setdefault(len(tokens), []).append(row)
        return [
            rows[start : start + _GPU_BATCH]
            for rows in by_length.values()
            for start in range(0, len(rows), _GPU_BATCH)
        ]


def encoder_device(choice: DeviceChoice) -> Device:
    cuda_found = "CUDAExecutionProvider" in onnxruntime.get_available_providers()
    return choose_device(choice, cuda_found=cuda_found, library="ONNX Runtime")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _session(graph: Path, device: Device) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # messages run side by side instead
    providers = ["CUDAExecutionProvider"] if device == "cuda" else ["CPUExecutionProvider"]
    return onnxruntime.InferenceSession(str(graph), options, providers=providers)

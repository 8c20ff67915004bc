"""Runs the fp16 graph on padded batches.

A small batch takes less time than launching its kernels one by one. So it is padded to one of a
few shapes, each with its own buffers on the device and a CUDA graph that replays in one launch.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
from onnxruntime import InferenceSession, OrtValue, RunOptions

from intentry.detection.tokens import MAX_TOKENS
from intentry.devices import Device
from intentry.vectors import Floats

_BUCKET_ROWS, _BUCKET_WIDTHS = (1, 4, 16, 64), (16, 32, 64, MAX_TOKENS)
_WIDTH_STEP = 8  # tensor cores multiply in tiles of 8
_BATCH_TOKENS = 32_768
_NO_CUDA_GRAPH = -1
# ONNX Runtime keeps CUDA graphs by thread, and a capture fails if another thread uses the GPU.
_GPU_THREAD = ThreadPoolExecutor(1, "gpu")

Messages = Sequence[list[int]]


class GpuRunner:
    def __init__(self, session: InferenceSession, device: Device) -> None:
        """On "cpu" it does the same without CUDA graphs, which is how exports are checked."""
        self._session, self._device = session, device
        self._buckets: dict[tuple[int, int], _Bucket] = {}
        self._uncaptured = _run_options(_NO_CUDA_GRAPH)

    def prepare_for_requests(self) -> None:
        """Capture the CUDA graphs. Only for a process in which no other library uses the GPU."""
        for number, shape in enumerate(product(_BUCKET_ROWS, _BUCKET_WIDTHS), 1):
            made = _GPU_THREAD.submit(_Bucket, self._session, self._device, shape, number)
            self._buckets[shape] = made.result()

    def run(self, ids: Messages, embeddings: Floats, logits: Floats) -> None:
        """Fills a row of `embeddings` and `logits` for each message."""
        started = [
            (rows, _GPU_THREAD.submit(self._run_batch, [ids[row] for row in rows]))
            for rows in _batches(ids)
        ]
        for rows, outputs in started:
            embeddings[rows], logits[rows] = (part[: len(rows)] for part in outputs.result())

    def _run_batch(self, ids: Messages) -> list[Floats]:
        longest = max(map(len, ids))
        for (rows, width), bucket in self._buckets.items():
            if len(ids) <= rows and longest <= width:
                return bucket.run(ids)
        return self._session.run(None, _padded(ids, len(ids), _width(longest)), self._uncaptured)


class _Bucket:
    """One shape's buffers. A CUDA graph replays addresses, so they are only updated in place."""

    def __init__(
        self, session: InferenceSession, device: Device, shape: tuple[int, int], number: int
    ) -> None:
        self._session, self._shape = session, shape
        self._options, self._binding = _run_options(number), session.io_binding()
        self._inputs, self._outputs = {}, []
        for name, values in _padded([], *shape).items():
            self._inputs[name] = OrtValue.ortvalue_from_numpy(values, device, 0)
            self._binding.bind_ortvalue_input(name, self._inputs[name])
        for output in session.get_outputs():
            size = [shape[0], output.shape[1]]
            self._outputs.append(OrtValue.ortvalue_from_shape_and_type(size, np.float32, device, 0))
            self._binding.bind_ortvalue_output(output.name, self._outputs[-1])
        self.run([])  # the first run captures

    def run(self, ids: Messages) -> list[Floats]:
        padded = _padded(ids, *self._shape)
        for name in ("input_ids", "lengths"):
            self._inputs[name].update_inplace(padded[name])
        self._binding.synchronize_inputs()  # the copies and the graph are on different streams
        self._session.run_with_iobinding(self._binding, self._options)
        return [np.array(output.numpy()) for output in self._outputs]


def _batches(ids: Messages) -> Iterator[list[int]]:
    """Few messages go in one launch; many go by length, within a budget of tokens."""
    if len(ids) <= _BUCKET_ROWS[-1]:
        yield list(range(len(ids)))
        return
    by_width: dict[int, list[int]] = {}
    for row, tokens in enumerate(ids):
        by_width.setdefault(_width(len(tokens)), []).append(row)
    for width, rows in by_width.items():
        size = _BATCH_TOKENS // width
        yield from (rows[start : start + size] for start in range(0, len(rows), size))


def _padded(ids: Messages, rows: int, width: int) -> dict[str, np.ndarray]:
    """A spare row has one token, since attention over none is undefined."""
    tokens, lengths = np.zeros((rows, width), np.int32), np.ones(rows, np.int32)
    for row, message in enumerate(ids):
        tokens[row, : len(message)], lengths[row] = message, len(message)
    return {"input_ids": tokens, "lengths": lengths, "positions": np.arange(width, dtype=np.int32)}


def _width(tokens: int) -> int:
    return -(-tokens // _WIDTH_STEP) * _WIDTH_STEP


def _run_options(cuda_graph: int) -> RunOptions:
    options = RunOptions()
    options.add_run_config_entry("gpu_graph_id", str(cuda_graph))
    return options

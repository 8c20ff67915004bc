"""Runs a bundle's ONNX encoder and cluster heads."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tokenizers import Encoding

from intentry.detection.bundle import GRAPHS, TOKENIZER, Bundle
from intentry.detection.cpu_runner import CpuRunner
from intentry.detection.gpu_runner import GpuRunner
from intentry.detection.sessions import encoder_device, open_stages
from intentry.detection.tokens import MAX_CHARACTERS, Vocabulary
from intentry.devices import Device, DeviceChoice, usable_cores
from intentry.progress import Progress, silent
from intentry.vectors import Floats

_CHUNK = 1024  # messages tokenised and run between two progress reports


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
        self.vocabulary = Vocabulary.load(tokenizer)
        stages = open_stages(graph, device)
        session = stages[-1]
        self.dimensions, self._clusters = (out.shape[1] for out in session.get_outputs())
        takes_padding = len(stages[0].get_inputs()) > 1
        self._runner = (
            GpuRunner(session, device)
            if takes_padding
            else CpuRunner(stages, threads or usable_cores())
        )

    @classmethod
    def from_bundle(
        cls, bundle: Bundle, device: DeviceChoice = "auto", threads: int | None = None
    ) -> Encoder:
        """`threads` is the number of cores that a large batch may use: by default, all."""
        chosen = encoder_device(device)
        return cls(bundle.file(GRAPHS[chosen]), bundle.file(TOKENIZER), chosen, threads)

    def prepare_for_requests(self) -> None:
        """Makes small batches faster on a GPU. Not for a process that also runs FAISS or FlanT5."""
        self._runner.prepare_for_requests()

    def embed(self, texts: Sequence[str], progress: Progress = silent) -> Floats:
        return self.encode(texts, progress).embeddings

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> Encoded:
        count, start = len(texts), 0
        out = Encoded(
            np.empty((count, self.dimensions), np.float32),
            np.empty((count, self._clusters), np.float32),
            np.empty(count, bool),
            np.empty(count, bool),
        )
        for encodings in self._tokenised(texts):
            ids, part = [one.ids for one in encodings], slice(start, start + len(encodings))
            for row, encoding in enumerate(encodings, start):
                out.truncated[row] = len(texts[row]) > MAX_CHARACTERS or bool(encoding.overflowing)
            out.readable[part] = [self.vocabulary.can_read(tokens) for tokens in ids]
            self._runner.run(ids, out.embeddings[part], out.logits[part])
            start = part.stop
            progress("Embedding", start, count)
        return out

    def _tokenised(self, texts: Sequence[str]) -> Iterator[list[Encoding]]:
        """Chunk by chunk. The next is tokenised while the caller runs this one."""
        if not len(texts):
            return
        encodings = self.vocabulary.encode(texts[:_CHUNK])
        for start in range(_CHUNK, len(texts), _CHUNK):
            with ThreadPoolExecutor(1) as ahead:
                coming = ahead.submit(self.vocabulary.encode, texts[start : start + _CHUNK])
                yield encodings
            encodings = coming.result()
        yield encodings

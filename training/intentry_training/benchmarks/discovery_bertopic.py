"""BERTopic's defaults as a baseline. It runs in its own environment, and is given embeddings."""

import json
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from intentry.errors import SetupError
from intentry_training.settings import DEFAULT_ENCODER

_FIT = """
import json, time, numpy
from bertopic import BERTopic
texts, embeddings = json.load(open("texts.json")), numpy.load("embeddings.npy")
start = time.perf_counter(), time.process_time()
topics, _ = BERTopic().fit_transform(texts, embeddings)
took = time.perf_counter() - start[0], time.process_time() - start[1]
json.dump([list(map(int, topics)), *took], open("topics.json", "w"))
"""


@dataclass(frozen=True)
class Topics:
    topics: list[int]  # of each text; -1 is an outlier
    seconds: dict[str, float]  # on the clock; imports and loading the encoder are not counted
    cpu_seconds: dict[str, float]


def run_bertopic(python: Path, texts: Sequence[str]) -> Topics:
    """The texts are embedded as BERTopic itself would: its default encoder is ours."""
    from intentry_training.backbone import load_reference

    encoder = load_reference(DEFAULT_ENCODER)
    start = time.perf_counter(), time.process_time()
    embeddings = encoder.encode(list(texts))
    embedding = time.perf_counter() - start[0], time.process_time() - start[1]
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "texts.json").write_text(json.dumps(texts), "ascii")
        np.save(folder / "embeddings.npy", embeddings)
        command = [str(python.absolute()), "-c", _FIT]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            cause = (done.stderr.splitlines() or [f"exit status {done.returncode}"])[-1]
            raise SetupError(f"BERTopic did not run with {python}: {cause}")
        topics, *rest = json.loads((folder / "topics.json").read_bytes())
    clock, cpu = ({"embedding": one, "rest": two} for one, two in zip(embedding, rest, strict=True))
    return Topics(topics, clock, cpu)

"""BERTopic's defaults as a baseline. It runs in its own environment, and is given embeddings."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import numpy as np

from intentry_training.benchmarks.peers import run_peer
from intentry_training.settings import PUBLISHED_ENCODER

_FIT = """
import json, time, numpy
from bertopic import BERTopic
texts, embeddings = json.load(open("texts.json")), numpy.load("embeddings.npy")
start = time.perf_counter(), time.process_time()
topics, _ = BERTopic().fit_transform(texts, embeddings)
took = time.perf_counter() - start[0], time.process_time() - start[1]
json.dump([list(map(int, topics)), *took], open("found.json", "w"))
"""


@dataclass(frozen=True)
class Topics:
    topics: list[int]  # of each text; -1 is an outlier
    seconds: dict[str, float]  # on the clock; imports and loading the encoder are not counted
    cpu_seconds: dict[str, float]


def run_bertopic(python: Path, texts: Sequence[str]) -> Topics:
    """The texts are embedded as BERTopic itself would: its default encoder is ours."""
    from intentry_training.backbone import load_reference

    encoder = load_reference(PUBLISHED_ENCODER)
    start = time.perf_counter(), time.process_time()
    embeddings = encoder.encode(list(texts))
    embedding = time.perf_counter() - start[0], time.process_time() - start[1]
    np.save(saved := BytesIO(), embeddings)
    files = {"texts.json": json.dumps(texts).encode(), "embeddings.npy": saved.getvalue()}
    topics, *rest = run_peer("BERTopic", python, _FIT, files)
    clock, cpu = ({"embedding": one, "rest": two} for one, two in zip(embedding, rest, strict=True))
    return Topics(topics, clock, cpu)

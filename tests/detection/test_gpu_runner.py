"""The GPU's graph, padding and buckets, run on the CPU. tests/gpu has what needs a GPU."""

import numpy as np
import pytest

from intentry.detection.bundle import GRAPHS, TOKENIZER, Bundle
from intentry.detection.encoder import Encoder

TEXTS = [
    " ".join(["where", "is", "my", "order", "hello"][: 1 + n % 5] * (1 + n // 9)) for n in range(70)
]


@pytest.fixture(scope="module")
def open_encoder(small_bundle_path):
    bundle = Bundle.open(small_bundle_path)
    return lambda device: Encoder(bundle.file(GRAPHS[device]), bundle.file(TOKENIZER))


def test_padding_and_batch_mates_change_nothing(open_encoder):
    encoder = open_encoder("cuda")
    together = encoder.embed(TEXTS)
    alone = np.vstack([encoder.embed([text]) for text in TEXTS])
    assert (together * alone).sum(1).min() > 0.9999
    assert (together * open_encoder("cpu").embed(TEXTS)).sum(1).mean() > 0.98


def test_a_bucket_keeps_nothing_of_its_last_batch(open_encoder, monkeypatch):
    monkeypatch.setattr("intentry.detection.gpu_runner._BUCKET_ROWS", (1, 4))  # the CPU is slow
    encoder = open_encoder("cuda")
    expected = encoder.embed(TEXTS)
    encoder.prepare_for_requests()
    for rows in ([69, 68, 0, 1], [2, 3], [4], [0], [69, 5], [1, 2, 3]):
        got = encoder.embed([TEXTS[row] for row in rows])
        assert (got * expected[rows]).sum(1).min() > 0.9999

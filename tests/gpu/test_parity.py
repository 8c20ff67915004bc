"""Each part on the GPU against itself on the CPU. `make gpu` runs these, and a benchmark."""

import numpy as np
import pytest

from intentry.clustering.neighbours import nearest, searching_on
from intentry.data.readers import read_examples, read_logs
from intentry.detection.bundle import Bundle
from intentry.detection.detector import Detector
from intentry.devices import has_gpu
from intentry.naming.generator import Generator
from intentry.vectors import unit
from intentry_training.settings import TrainSettings
from support.loop import DEMO_LOG
from support.server import Server

pytestmark = pytest.mark.skipif(not has_gpu(), reason="no NVIDIA driver with a GPU is present")


@pytest.fixture(scope="module")
def texts():
    return [record.text for record in read_logs(DEMO_LOG)]


def agreement(ours, theirs):
    return np.mean([one == other for one, other in zip(ours, theirs, strict=True)])


def intents(detector, texts):
    return [result.intent for result in detector.detect(texts)]


@pytest.mark.parametrize("captured", [False, True])
def test_the_encoder(bundle_path, texts, captured):
    cpu, gpu = Detector.load(bundle_path, "cpu"), Detector.load(bundle_path, "cuda")
    if captured:
        gpu.encoder.prepare_for_requests()
    together = gpu.encoder.embed(texts)
    assert (together * cpu.encoder.embed(texts)).sum(1).mean() > 0.985
    for size in (1, 3, 16, 50):
        parts = [gpu.encoder.embed(texts[at : at + size]) for at in range(0, len(texts), size)]
        assert (np.vstack(parts) * together).sum(1).min() > 0.9999
    assert agreement(intents(gpu, texts), intents(cpu, texts)) > 0.95


def test_neighbours():
    points = unit(np.random.default_rng(0).normal(size=(5000, 128)))
    found = {}
    for device in ("cpu", "cuda"):
        with searching_on(device):
            found[device] = nearest(points, points[:500], 10)[0]
    np.testing.assert_allclose(found["cuda"], found["cpu"], atol=1e-3)


def test_the_namer(bundle_path, texts):
    folder, prompts = Bundle.open(bundle_path).namer_folder(), texts[:20]
    cpu, gpu = (Generator(folder, device).propose(prompts, 1) for device in ("cpu", "cuda"))
    assert agreement((one[0].text for one in cpu), (one[0].text for one in gpu)) >= 0.7


def test_training(bundle_path, texts, tmp_path):
    from intentry_training.train import train

    examples = list(read_examples(DEMO_LOG.with_name("examples.csv")))
    settings = TrainSettings(device="cuda", namer=None)
    bundle = train(examples, read_logs(DEMO_LOG), tmp_path / "model", settings)
    on_cpu = Detector.load(bundle_path, "cpu")
    assert agreement(intents(Detector(bundle, "cpu"), texts), intents(on_cpu, texts)) > 0.85


def test_the_server_runs_every_part_there(bundle_path, texts, tmp_path):
    with Server(bundle_path, tmp_path, device="cuda") as server:
        for route in ("/detect", "/discover", "/name"):
            server.client.post(route, json={"texts": texts}).raise_for_status()
        assert server.metric("intentry_device_info", device="cuda") == 4
        assert server.metric("intentry_device_info", device="cpu") == 0

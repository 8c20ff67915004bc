import asyncio

import pytest

from intentry.detection.detector import Detector
from intentry_service.bots.batcher import _ROUND, Batcher
from intentry_service.errors import ApiError
from intentry_service.middleware.lifecycle import in_background
from intentry_service.routes.detection import FrontProcess
from intentry_service.settings import Settings


@pytest.fixture(scope="module")
def detector(small_bundle_path):
    return Detector.load(small_bundle_path, "cpu")


def outcomes(*requests, device="cpu", capacity=1000):
    """Each request's results or error, in the order in which they were answered."""

    async def scenario():
        batcher = Batcher(capacity, device)
        answered = {}

        async def ask(number, detector, texts, bot="default"):
            try:
                answered[number] = await batcher.detect(bot, detector, texts, 1)
            except Exception as error:
                answered[number] = error

        async with in_background(batcher.run()):
            await asyncio.gather(*(ask(number, *it) for number, it in enumerate(requests)))
        return answered

    return asyncio.run(scenario())


def test_a_short_request_overtakes_a_long_one(detector):
    answered = outcomes((detector, ["hello"] * 40), (detector, ["I forgot my password"]))
    assert list(answered) == [1, 0]
    assert (len(answered[0]), answered[1][0].intent) == (40, "reset_password")


def test_the_threaded_path_for_gpus_keeps_results_in_order(detector):
    texts = ["I forgot my password", "where is my order"]
    answered = outcomes((detector, texts * 150), (detector, texts[::-1]), device="cuda")
    assert [result.intent for result in answered[0]] == ["reset_password", "track_order"] * 150
    assert [result.intent for result in answered[1]] == ["track_order", "reset_password"]


def test_an_exception_fails_its_batch_alone(detector, monkeypatch):
    monkeypatch.setitem(_ROUND, "cpu", 8)
    full = ["hello"] * 8
    answered = outcomes((detector, full), (detector, [*full[1:], None]), (detector, full))
    assert isinstance(answered[1], Exception)
    assert answered[0] == answered[2] and len(answered[2]) == 8


def test_requests_for_different_models_do_not_share_a_batch(detector, bundle_path):
    other, text = Detector.load(bundle_path, "cpu"), ["where is my order"]
    answered = outcomes((detector, text), (other, text))
    assert answered == {0: detector.detect(text, 1), 1: other.detect(text, 1)}
    assert answered[0] != answered[1]


def test_a_bots_burst_neither_delays_nor_shuts_out_another(detector):
    burst = [(detector, ["hello"] * 4, "shop")] * 60
    answered = outcomes(*burst, *[(detector, ["hello"], "bank")] * 5, capacity=100)
    shed = [number for number, outcome in answered.items() if isinstance(outcome, ApiError)]
    assert shed == list(range(25, 60))
    served = [number for number in answered if number not in shed]
    assert served[:7] == [0, 1, 60, 61, 62, 63, 64]


def test_readiness_fails_only_while_the_model_does(small_bundle_path, tmp_path, monkeypatch):
    def lost_device(*_):
        raise RuntimeError("the device has gone")

    async def scenario():
        routes = FrontProcess(Settings(model=small_bundle_path, data_dir=tmp_path), None)
        async with routes.running():
            detector = routes._bots.model("default").detector
            with monkeypatch.context() as patch:
                patch.setattr(detector.encoder, "encode", lost_device)
                with pytest.raises(RuntimeError):
                    await routes._batcher.detect("default", detector, ["hello"], 1)
                with pytest.raises(ApiError, match="The model fails"):
                    routes.ready_model()
            assert routes.ready_model() == detector.bundle.version

    asyncio.run(scenario())

import asyncio
import json
import random
from types import SimpleNamespace

import pytest

from intentry_service import metrics
from intentry_service.bots.capture import Capture
from intentry_service.store.secret import Secret
from intentry_service.store.storage import Storage


def sent_after(offered, rate, detector, storage):
    """The rows that reach the worker, of so many messages that came while it was busy."""
    rows = []

    async def send(body, token):
        assert token == Secret.read(storage).token
        rows.extend(json.loads(body)["shop"])

    async def offer_and_stop():
        running = asyncio.create_task(capture.run())
        await asyncio.sleep(0)
        model = SimpleNamespace(detector=detector)
        capture.offer("shop", rate, model, ["hi"] * offered, results * offered, "chat-1")
        running.cancel()
        await asyncio.gather(running, return_exceptions=True)

    capture, results = Capture(storage, send), detector.detect(["hi"])
    asyncio.run(offer_and_stop())
    return rows


@pytest.fixture
def storage(tmp_path):
    Secret.read_or_make(storage := Storage(str(tmp_path)))
    return storage


def test_a_full_buffer_drops_and_counts(detector, storage):
    dropped = metrics.CAPTURE_DROPPED.labels("shop")._value
    before = dropped.get()
    assert len(sent_after(20_050, 1, detector, storage)) == 20_000
    assert dropped.get() - before == 50


def test_the_rate_is_a_share_and_no_id_is_sent(detector, storage):
    random.seed(0)
    rows = sent_after(2000, 0.25, detector, storage)
    assert len(rows) == pytest.approx(500, abs=60)
    assert "chat-1" not in json.dumps(rows)

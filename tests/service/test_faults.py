"""Swaps, kills and restarts, under traffic."""

import json
import random
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from intentry.detection.bundle import Bundle
from intentry_service.bots.registry import Registry
from intentry_service.settings import Settings
from support.answers import error_of
from support.server import Server, is_alive, wait_for
from support.traffic import Traffic

DETECTING = 2
PROCESSES = DETECTING + 1
TEXTS = [f"where is parcel {number} of my order" for number in range(1000)]


@pytest.fixture(scope="module")
def live(small_bundle_path, tmp_path_factory):
    folder = tmp_path_factory.mktemp("live")
    model = shutil.copytree(small_bundle_path, folder / "model")
    with Server(model, folder, workers=DETECTING, detect_seconds=120) as server:
        yield server


def wait_until_all_serve(server, version):
    wait_for(lambda: server.metric("intentry_model_info", version=version) == DETECTING, version)


def discovering_model(server):
    return server.client.post("/discover", json={"texts": ["hi"]}).json()["model"]


def refusing(server, cause):
    """The detect processes that have logged it."""
    entries = (json.loads(line) for line in server.log.splitlines() if cause in line)
    return {entry["pid"] for entry in entries if entry["process"] == "detect"}


def replace_model(server, spoil=None, **manifest_changes):
    """As `intentry train --out` does: write beside the folder, and rename into place."""
    model = server.settings["model"]
    staged = shutil.copytree(model, server.folder / "staged")
    manifest = json.loads((staged / "manifest.json").read_text())
    (staged / "manifest.json").write_text(json.dumps(manifest | manifest_changes))
    if spoil:
        (staged / spoil).write_bytes(b"spoilt")
    earlier = model.rename(server.folder / f"before-{manifest_changes['model_version']}")
    staged.rename(model)
    return earlier


def test_no_request_fails_during_a_promotion_or_a_rollback(live, bundle_path):
    registry = Registry(Settings(model=live.settings["model"], data_dir=live.settings["data_dir"]))
    old, new = registry.base().version, Bundle.open(bundle_path).version
    registry.publish(Bundle.open(bundle_path))
    with Traffic(lambda: live.url) as traffic:
        for version in (new, old):
            registry.promote(version)
            wait_until_all_serve(live, version)
            traffic.wait_for_more()
            wait_for(lambda version=version: discovering_model(live) == version, "the worker")
    assert traffic.outcomes.keys() == {(200, old), (200, new)}


def test_a_bad_bundle_is_refused_and_a_retrained_one_is_taken_up(live):
    model = live.settings["model"]
    old = Bundle.open(model).version
    faults = [
        ({"model_version": "damaged", "spoil": "tokenizer.json"}, "does not match its checksum"),
        ({"model_version": "newer", "format_version": 99}, "has format version 99"),
    ]
    with Traffic(lambda: live.url, callers=2) as traffic:
        for changes, cause in faults:
            good = replace_model(live, **changes)
            wait_for(lambda cause=cause: len(refusing(live, cause)) == DETECTING, cause)
            assert live.metric("intentry_model_refused") == 1
            assert live.client.get("/readyz").json()["model"] == old
            shutil.rmtree(model)
            good.rename(model)
        replace_model(live, model_version="retrained")
        wait_until_all_serve(live, "retrained")
        traffic.wait_for_more()
    assert traffic.outcomes.keys() == {(200, old), (200, "retrained")}
    assert live.metric("intentry_model_refused") == 0


def test_killed_processes_come_back_while_detection_goes_on(live):
    victims = [live.processes("detect")[0], *live.processes("worker")]
    victims[0].kill()
    wait_for(lambda: not is_alive(victims[0]))
    with ThreadPoolExecutor() as pool:
        request = pool.submit(live.client.post, "/discover", json={"texts": TEXTS})
        wait_for(lambda: live.metric("intentry_queue_depth", queue="worker"))
        victims[1].kill()
        error_of(request.result(), 503, "worker_unavailable")
    wait_for(lambda: not is_alive(victims[1]))
    with Traffic(lambda: live.url, callers=1) as traffic:
        wait_for(lambda: live.metric("intentry_processes") == PROCESSES, "their replacements")
    assert {status for status, _ in traffic.outcomes} == {200}
    assert live.client.post("/name", json={"texts": ["gift cards"]}).is_success


def test_sigterm_finishes_the_requests_that_were_accepted(live):
    with ThreadPoolExecutor() as pool:
        requests = []
        for path, queue in (("/discover", "worker"), ("/detect", "detect")):
            requests.append(pool.submit(live.client.post, path, json={"texts": TEXTS}))
            wait_for(lambda queue=queue: live.metric("intentry_queue_depth", queue=queue), queue)
        assert live.stop() == 0
        assert [request.result().status_code for request in requests] == [200, 200]


def test_a_rolling_restart_loses_no_request(small_bundle_path, tmp_path):
    settings = {"role": "detect", "drain_seconds": 2, "detect_seconds": 120}
    with (
        Server(small_bundle_path, tmp_path / "a", **settings) as first,
        Server(small_bundle_path, tmp_path / "b", **settings) as second,
    ):
        in_service = [first, second]
        with Traffic(lambda: random.choice(in_service).url, callers=2) as traffic:
            for replica, other in ((first, second), (second, first)):
                # As a load balancer would, stop using it only once its readiness probe fails.
                replica.process.send_signal(signal.SIGTERM)
                wait_for(lambda it=replica: it.client.get("/readyz").status_code == 503)
                in_service = [other]
                assert replica.process.wait(60) == 0
                in_service = [replica.start(), other]
                traffic.wait_for_more()
        assert traffic.outcomes.keys() == {(200, Bundle.open(small_bundle_path).version)}

        (orphan,) = first.processes("detect")
        first.process.kill()
        wait_for(lambda: not is_alive(orphan), "a process without its supervisor to stop")

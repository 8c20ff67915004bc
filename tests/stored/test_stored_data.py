"""What each release has stored opens whole in this one. make_fixture.py wrote the archives."""

import json
import shutil
from pathlib import Path

import pytest

import intentry
from support import loop
from support.loop import ok
from support.server import Server

RELEASES = sorted(Path(__file__).parent.glob("*.zip"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.stem)
def stored(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return tmp_path, json.loads((tmp_path / "expected.json").read_bytes())


def holds(now, then):
    """A later release may add fields."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then, strict=False))
    return now == then


def test_the_first_release_is_among_them():
    assert RELEASES[0].stem == "0.1.0"


def test_a_bundle_answers_as_it_did(stored):
    folder, expected = stored
    results = intentry.load(folder / "model").detect(list(expected["detected"]))
    assert [result.intent for result in results] == list(expected["detected"].values())
    assert results[0].intent == "reset_password"


def test_a_server_takes_up_its_runs_decisions_and_models(stored):
    folder, expected = stored
    with Server(folder / "model", folder, retention_days=100_000) as server:
        for path, reply in expected["replies"].items():
            assert holds(ok(server.client.get(path)), reply), path

        def served():
            return ok(server.client.post("/detect", json={"text": "hi"}))["model"]

        assert served() == expected["replies"]["/models"]["models"][0]["version"]
        [run] = expected["replies"]["/runs"]["runs"]
        last = expected["replies"][f"/runs/{run['id']}"]["revision"]
        ok(loop.decide(server, run["id"], "undo", decision=last))
        assert loop.view(server, loop.finished_run(server))["model"] == served()
        ok(server.client.post("/models/rollback", json={}))

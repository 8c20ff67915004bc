"""What each release has stored opens whole in this one. make_fixture.py wrote the archives."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

import intentry
import intentry_service
from intentry.data.records import Example
from intentry.detection.detector import Detector
from intentry.discovery.carried import snapshot_in
from intentry.live.quick_update import quick_update
from intentry.review.run_folder import read_history
from intentry_service.settings import Settings
from intentry_service.store.database import Database
from stored.make_fixture import write_tiny_encoder
from support import loop
from support.loop import ok
from support.programs import Postgres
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


def test_a_bundle_takes_a_quick_update(stored):
    folder, expected = stored
    current, text = Detector.load(folder / "model"), next(iter(expected["detected"]))
    snapshot = snapshot_in(current.bundle)
    others = [one for one in snapshot.examples if one.text != text]
    corrected = replace(
        snapshot,
        intents=snapshot.intents | {"new": "new"},
        examples=[*others, Example(text, "new")],
        corrections=[text],
    )
    updated = Detector(quick_update(current, corrected, folder / "updated"))
    assert updated.detect([text])[0].intent == "new"


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, stored):
    """The settings for the stored rows: in their own file, or in PostgreSQL under their schema."""
    if request.param == "sqlite":
        yield {}
        return
    source, tables = Database(Settings(data_dir=stored[0] / "data")).engine, sa.MetaData()
    tables.reflect(source, only=["alembic_version", "jobs", "decisions", "lessons", "models"])
    config = Config()
    migrations = Path(intentry_service.__file__).parent / "store" / "migrations"
    config.set_main_option("script_location", str(migrations))
    with Postgres() as postgres, source.connect() as rows:
        url = postgres.new_database()
        target = Database(Settings(database_url=url)).engine
        with target.begin() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, rows.scalar(tables.tables["alembic_version"].select()))
            for table in map(tables.tables.get, ("jobs", "decisions", "lessons", "models")):
                connection.execute(table.insert(), rows.execute(table.select()).mappings().all())
        target.dispose()
        yield {"database_url": url}


def test_a_server_takes_up_its_runs_decisions_and_models(stored, database):
    folder, expected = stored
    base = folder / "model" / "tokenizer.json"
    copy = next((folder / "data/storage/models").glob("*/tokenizer.json"))
    copy.unlink()
    copy.hardlink_to(base)  # as 0.1.0 stored it
    with Server(folder / "model", folder, retention_days=100_000, **database) as server:
        assert not copy.samefile(base)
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
        exported = server.client.get("/examples/export").text.splitlines()
        accepted = sum(one["examples"] for one in expected["replies"]["/accepted"]["intents"])
        assert len(exported) == 1 + len(intentry.load(folder / "model").bundle.examples) + accepted


def test_runs_that_disagree_and_jobs_in_flight_are_taken_up(tmp_path):
    shutil.unpack_archive(RELEASES[0], tmp_path)
    shutil.rmtree(tmp_path / "data/database")
    shutil.unpack_archive(RELEASES[0].parent / "second_round" / RELEASES[0].name, tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_bytes())
    write_tiny_encoder(tmp_path / "encoder")
    manifest = tmp_path / "model/manifest.json"
    manifest.write_text(manifest.read_text().replace("tiny-encoder", str(tmp_path / "encoder")))
    loop.retrain_quickly(tmp_path / "model")
    settings = {"role": "worker", "retention_days": 100_000, "worker_lease_seconds": 1}
    with Server(tmp_path / "model", tmp_path, **settings) as server:

        def catalogue():
            return [ok(server.client.get(path)) for path in ("/changes", "/examples?source=run")]

        taken_up, accepted = catalogue(), {}
        for one in taken_up[1]["examples"]:
            accepted.setdefault(one["intent"], set()).add(one["text"])
        assert "renamed" not in accepted  # the later run rejected it
        for name, texts in expected["accepted"].items():
            assert accepted[name] >= set(texts)
        assert len(accepted["second_split"]) == 1  # not pooled with the split that had its id
        assert "but not its history" not in server.log
        for id in expected["discovery"]:
            assert loop.ended(server, id)["state"] == "done"
        assert loop.ended(server, expected["retraining"], "models")["state"] == "done"
        newest = ok(server.client.get("/models"))["models"][0]
        assert set(expected["accepted"]) < set(newest["intents"])
        server.stop()
        server.start()
        assert catalogue() == taken_up


def test_a_history_file_is_read(tmp_path):
    fields = {"id": "a", "name": "b", "texts": ["c"], "share": 0.1, "weak": False, "merged": []}
    (tmp_path / "history.json").write_text(json.dumps([fields | {"rejected": True}]))
    [candidate] = read_history(tmp_path)
    assert vars(candidate).items() >= (fields | {"rejected": True}).items()

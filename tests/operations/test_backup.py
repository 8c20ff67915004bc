"""`intentry backup`, `restore` and `doctor`, around one server's data."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from intentry.errors import ConflictError, InputError
from intentry_service import backup as backups
from intentry_service import doctor
from intentry_service.bots.registry import Registry
from intentry_service.settings import Settings
from intentry_service.store import tables
from intentry_service.store.database import SQLITE_FILE, Database
from support.loop import DEMO_LOG, decide, finished_run, job, ok, refusal, retrained, view
from support.server import Server

ROUTES = ["/bots", "/intents", "/examples?limit=1000", "/changes", "/runs", "/models"]


def intentry(*arguments):
    command = [Path(sys.executable).with_name("intentry"), *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=180)


def rows(folder):
    with closing(sqlite3.connect(folder / SQLITE_FILE)) as database:
        names = tables.metadata.tables.keys() - {"workers"}
        return {name: set(database.execute(f"SELECT * FROM {name}")) for name in names}


def stored_files(folder):
    paths = filter(Path.is_file, (folder / "storage").rglob("*"))
    return {str(path.relative_to(folder)) for path in paths if path.suffix != ".lock"}


@pytest.fixture(scope="module")
def used(small_bundle_path, tmp_path_factory):
    """A server that has done some of everything, and its backup, made in mid-job."""
    folder = tmp_path_factory.mktemp("used")
    with Server(small_bundle_path, folder, role="worker") as server:
        run = finished_run(server, b"".join(DEMO_LOG.read_bytes().splitlines(True)[:600]))
        ok(decide(server, run, "accept", candidate=view(server, run)["candidates"][0]["id"]))
        model = retrained(server, quick=True)["version"]
        ok(server.client.post(f"/models/{model}/promote", json={"force": True}))
        ok(server.client.post("/bots", json={"name": "shop"}))
        unended = ok(server.client.post("/models/jobs", json={}))["id"]
        answers = {route: ok(server.client.get(route)) for route in [*ROUTES, f"/runs/{run}"]}
        done = intentry("backup", folder / "backup", "--data-dir", folder / "data")
        assert done.returncode == 0 and "Models: 2. Runs: 1." in done.stderr, done.stderr
        server.client.delete(f"/models/jobs/{unended}").raise_for_status()
        assert server.stop() == 0
    return SimpleNamespace(
        data=folder / "data",
        backup=folder / "backup",
        answers=answers,
        run=run,
        model=model,
        unended=unended,
    )


def test_a_backup_goes_to_postgres_and_s3_and_back(used, small_bundle_path, postgres, s3, tmp_path):
    assert stored_files(used.backup) == stored_files(used.data)
    assert not [path for path in used.backup.glob("**") if path.stat().st_mode & 0o077]
    elsewhere = {"database_url": postgres.new_database(), "storage_url": s3.new_url()}
    settings = Settings(data_dir=tmp_path / "data", **elsewhere)
    contents = backups.restore(used.backup, settings)
    assert (contents.bases.keys(), contents.warnings) == ({"default"}, [])

    with Server(small_bundle_path, tmp_path, role="worker", **elsewhere) as server:
        assert {route: ok(server.client.get(route)) for route in used.answers} == used.answers
        assert "when the backup was made" in job(server, used.unended, "models")["error"]
        backups.back_up(settings, tmp_path / "again")
        assert doctor.database(settings).status == "ok"
        with s3.down():
            for route in (f"/runs/{used.run}/clusters.json", "/models", "/bots"):
                assert refusal(server.client.get(route)) == (503, "storage_unavailable")
        s3.files.rm(f"{settings.storage}/runs/{used.run}", recursive=True)
        assert refusal(server.client.get(f"/runs/{used.run}/clusters.json")) == (404, "not_found")
        example = {"text": "my passcode has slipped my mind", "intent": "reset_password"}
        ok(server.client.post("/examples", json={"examples": [example]}))
        retrained(server, quick=True)
        server.client.delete(f"/runs/{used.run}?forget=true").raise_for_status()

    done = intentry("restore", tmp_path / "again", "--data-dir", tmp_path / "last")
    assert done.returncode == 0, done.stderr
    assert rows(tmp_path / "last") == rows(used.backup)
    assert stored_files(tmp_path / "last") == stored_files(used.backup)


def test_a_backup_starts_again_if_a_run_is_deleted_meanwhile(used, tmp_path):
    data = shutil.copytree(used.data, tmp_path / "data")

    def delete_the_run(stage, done, total):
        if stage == "Copying runs":
            with closing(Database(Settings(data_dir=data))) as database:
                with database.writing() as connection:
                    connection.execute(tables.jobs.delete().where(tables.jobs.c.id == used.run))
                shutil.rmtree(data / "storage" / "runs" / used.run)

    contents = backups.back_up(Settings(data_dir=data), tmp_path / "backup", delete_the_run)
    assert (contents.runs, contents.models, contents.warnings) == (0, 2, [])
    assert used.run not in {row[0] for row in rows(tmp_path / "backup")["jobs"]}


def test_what_a_storage_has_lost_is_named(used, small_bundle_path, tmp_path):
    data = shutil.copytree(used.data, tmp_path / "data")
    settings = Settings(model=small_bundle_path, data_dir=data)
    shutil.rmtree(data / "storage" / "runs")
    (Registry(settings).wanted().path / "clusters.json").write_text("[]")
    damaged, lost = backups.back_up(settings, tmp_path / "backup").warnings
    assert used.model in damaged and used.run in lost

    done = intentry("doctor", small_bundle_path, "--data-dir", data, "--role", "detect")
    assert done.returncode == 1
    assert f"failed   Models       The bundle {data}/storage/models/{used.model}" in done.stdout
    assert "ok       Detection" in done.stdout
    assert f"DELETE /bots/default/runs/{used.run}" in doctor.database(settings).text
    with pytest.raises(InputError, match="holds none of the database's files"):
        backups.back_up(Settings(data_dir=data, storage_url=str(tmp_path / "typo")), tmp_path / "b")


def test_nothing_is_overwritten_and_no_damaged_backup_is_restored(used, tmp_path):
    with pytest.raises(InputError, match="already there"):
        backups.back_up(Settings(data_dir=used.data), used.backup)
    with pytest.raises(InputError, match="There is no database"):
        backups.back_up(Settings(data_dir=tmp_path / "typo"), tmp_path / "backup")
    before = rows(used.data)
    with pytest.raises(ConflictError, match="already holds data"):
        backups.restore(used.backup, Settings(data_dir=used.data))
    assert rows(used.data) == before

    damaged = shutil.copytree(used.backup, tmp_path / "damaged")
    os.truncate(damaged / SQLITE_FILE, 4096)
    with pytest.raises(InputError, match=r"damaged: database/intentry\.sqlite"):
        backups.restore(damaged, Settings(data_dir=tmp_path / "new"))
    assert [path.name for path in tmp_path.iterdir()] == ["damaged"]


def test_a_server_that_was_only_started_must_stop_for_a_restore(used, tmp_path, monkeypatch):
    monkeypatch.setattr(backups, "_LONGER_THAN_A_BEAT", 2)
    settings = Settings(data_dir=tmp_path / "data")
    with (
        Server(None, tmp_path, role="worker", worker_lease_seconds=1),
        pytest.raises(ConflictError, match="Stop it"),
    ):
        backups.restore(used.backup, settings)
    backups.restore(used.backup, settings)
    assert rows(tmp_path / "data") == rows(used.backup)


def test_the_first_releases_data_is_backed_up_as_it_is(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "stored" / "0.1.0.zip", tmp_path)
    settings = Settings(data_dir=tmp_path / "data")
    made = backups.back_up(settings, tmp_path / "backup")
    assert made.runs and not made.warnings
    for folder in ("data", "backup"):
        assert doctor.database(Settings(data_dir=tmp_path / folder)).text.endswith("0001.")
    backups.restore(tmp_path / "backup", Settings(data_dir=tmp_path / "new"))
    Database(settings).migrate()
    assert rows(tmp_path / "new") == rows(tmp_path / "data")

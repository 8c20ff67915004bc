"""What `intentry serve` says when it cannot start."""

import shutil
import socket
import subprocess
import sys
from pathlib import Path

import psycopg
import pytest

from intentry.devices import has_gpu
from intentry.errors import IntentryError
from intentry_service import preflight
from intentry_service.settings import Settings
from support.programs import Postgres
from support.server import Server, free_port, wait_for


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    command = [Path(sys.executable).with_name("intentry"), "serve", "--port", str(free_port())]
    command += map(str, arguments)
    ended = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert ended.returncode == 1
    return ended.stderr.splitlines()


def refusal(*arguments):
    (line,) = run(*arguments)
    return line


def test_a_missing_model(tmp_path):
    assert "There is no model at" in refusal(tmp_path / "nothing")


def test_a_damaged_model(small_bundle_path, tmp_path):
    model = shutil.copytree(small_bundle_path, tmp_path / "model")
    (model / "vectors.npz").write_bytes(b"")
    assert "vectors.npz does not match its checksum" in refusal(model)


def test_a_port_that_is_taken(small_bundle_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in refusal(small_bundle_path, "--port", taken.getsockname()[1])


def test_a_database_url_that_is_none(small_bundle_path, monkeypatch):
    monkeypatch.setenv("INTENTRY_DATABASE_URL", "mysql://127.0.0.1/intentry")
    assert "postgresql://" in refusal(small_bundle_path)


@pytest.mark.skipif(has_gpu(), reason="there is a GPU")
def test_cuda_that_is_not_there(small_bundle_path):
    assert "CUDA was asked for" in refusal(small_bundle_path, "--device", "cuda")


def test_a_bot_that_is_given_wrongly(small_bundle_path):
    assert "--bot: each entry must be NAME=MODEL" in refusal("--bot", small_bundle_path)
    assert "no model at typo" in refusal(small_bundle_path, "--bot", "shop=typo")
    assert not list(Path().iterdir())


def complaint(**settings):
    with pytest.raises(IntentryError) as raised:
        preflight.check(Settings(model=None, **settings))
    (line,) = str(raised.value).splitlines()
    return line


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"data_dir": "file"}, "data folder file cannot be used: it is a file"),
        ({"data_dir": "file/data"}, "Not a directory"),
        ({"storage_url": "file"}, "it is a file. Check INTENTRY_STORAGE_URL"),
        ({"storage_url": "s4://bucket"}, "INTENTRY_STORAGE_URL cannot be used"),
        ({"storage_url": "oci://bucket"}, "Install ocifs"),
        ({"test_set": "missing.csv"}, "INTENTRY_TEST_SET cannot be used"),
    ],
)
def test_a_wrong_place_is_named(settings, cause, monkeypatch):
    monkeypatch.setitem(sys.modules, "ocifs", None)  # as if it were not installed
    Path("file").touch()
    assert cause in complaint(**settings)


def test_a_wrong_database_is_named_and_one_that_is_down_is_waited_for():
    with Postgres() as postgres:
        url = postgres.new_database()
        assert '"sslmod"' in complaint(database_url=f"{url}?sslmod=require")
        assert "sslmode" in complaint(database_url=f"{url}?sslmode=perhaps")
        assert "does not exist" in complaint(database_url=f"{url}x")
        guest = url.replace("test@", "guest@")
        assert 'role "guest" does not exist' in complaint(database_url=guest)
        with psycopg.connect(url, autocommit=True) as owner:
            owner.execute("CREATE ROLE guest LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC")
            for _ in range(2):  # the database, and then its schema
                owner.execute(complaint(database_url=guest).partition("Run: ")[2])
        preflight.check(Settings(model=None, database_url=guest))
        postgres.crash()
        preflight.check(Settings(model=None, database_url=guest))


def test_a_process_that_cannot_start_ends_the_server(small_bundle_path):
    Path("intentry-data").mkdir()
    Path("intentry-data/database").touch()
    assert run(small_bundle_path, "--workers", 1)[-1].startswith(
        "Error: The worker process failed: [Errno 17]"
    )


def test_a_server_keeps_its_files_private_and_its_worker_in_the_background(
    small_bundle_path, tmp_path
):
    (tmp_path / "data").mkdir(0o755)
    with Server(small_bundle_path, tmp_path, storage_url="kept", worker_niceness=7) as server:
        job = server.client.post("/discover/jobs", content="where is my order\nhello\n").json()[
            "id"
        ]
        wait_for(lambda: server.client.get(f"/discover/jobs/{job}").json()["state"] == "done")
        for kind, niceness in (("worker", 7), ("detect", 0)):
            group = Path(f"/proc/{server.processes(kind)[0].pid}/autogroup")
            assert not group.exists() or group.read_text().endswith(f"nice {niceness}\n")
        assert server.stop() == 0
    assert list(tmp_path.glob(f"kept/**/{job}/*"))
    paths = [*tmp_path.glob("data/**"), *tmp_path.glob("kept/**")]
    assert [path for path in paths if path.stat().st_mode & 0o077] == []

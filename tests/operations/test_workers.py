"""Workers that stop, share a data folder, are upgraded, or lose their object store."""

import shutil
import sqlite3
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from intentry_service.errors import as_api_error
from intentry_service.store.storage import Storage
from support.loop import ended, job, ok
from support.server import Server, is_alive, wait_for

DATABASE = "data/database/intentry.sqlite"


def sql(path, statement, *values):
    with closing(sqlite3.connect(path, timeout=30)) as database, database:
        return database.execute(statement, values).fetchall()


def training_of(server):
    for process in psutil.Process(server.process.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if "--catalogue" in process.cmdline():
                return process
    return None


def test_a_retraining_outlasts_a_stop_and_a_kill_but_not_its_version(small_bundle_path, tmp_path):
    """No training gets as far as its end here, which would take a minute."""
    settings = {"role": "worker", "worker_lease_seconds": 2}
    with Server(small_bundle_path, tmp_path, **settings) as first:
        example = {"text": "my passcode has slipped my mind", "intent": "reset_password"}
        ok(first.client.post("/examples", json={"examples": [example]}))
        id = ok(first.client.post("/models/jobs", json={}))["id"]
        training = wait_for(lambda: training_of(first), "a training")
        training.terminate()  # as systemd does, to every process of the server
        assert first.stop() == 0
        assert not is_alive(training)
        alone = shutil.copy(tmp_path / DATABASE, tmp_path / "alone.sqlite")  # with no -wal file
        assert sql(alone, "SELECT id, state FROM jobs") == [(id, "running")]

        first.start()
        wait_for(lambda: training_of(first), "the training to start again").suspend()
        with Server(small_bundle_path, tmp_path, **settings) as second:
            first.kill()
            wait_for(lambda: training_of(second), "the other server to take over").suspend()
            assert job(second, id, "models")["state"] == "running"

        sql(tmp_path / DATABASE, "UPDATE workflow_status SET application_version = 'older'")
        first.start()
        assert "Another version of Intentry" in ended(first, id, "models")["error"]
        ok(first.client.post("/models/jobs", json={}))
        wait_for(lambda: training_of(first), "the queue to be free again")


@pytest.fixture(scope="module")
def failing_store():
    """Answers every request with the status and the error code that its bucket is named for."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"  # or it would never say 100 Continue

        def answer(self):
            status, code = self.path.split("/")[1].partition("?")[0].split("-")
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            body = f"<Error><Code>{code}</Code><Message>No</Message></Error>".encode()
            self.send_response(int(status))
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body)

        do_GET = do_HEAD = do_PUT = do_POST = answer

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    "bucket", ["503-ServiceUnavailable", "500-InternalError", "400-ExpiredToken"]
)
def test_an_object_stores_errors_are_503(s3, failing_store, bucket, monkeypatch, request, tmp_path):
    monkeypatch.setenv("AWS_ENDPOINT_URL", failing_store)
    s3.files.clear_instance_cache()
    request.addfinalizer(s3.files.clear_instance_cache)
    storage = Storage(f"s3://{bucket}/intentry")
    for use in (
        lambda: storage.read("key"),
        lambda: storage.open("key"),
        lambda: storage.names("folder"),
        lambda: storage.write("key", b"content"),
        lambda: storage.download("key", tmp_path / "file"),
    ):
        with pytest.raises(OSError, match="object store failed") as caught:
            use()
        assert as_api_error(caught.value).status == 503

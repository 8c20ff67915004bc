"""Jobs through kill -9, SIGTERM, a lost worker, a lost database and a full disk."""

import io
import itertools
import resource
import sqlite3
from contextlib import ExitStack, closing

import psutil
import pytest
import sqlalchemy as sa

from intentry.data.readers import read_logs
from intentry.discovery.shards import SHARD_SIZE
from intentry_service.jobs.queue import worker_id
from support import loop
from support.loop import DEMO_LOG, ended, ok, refusal, submit
from support.server import Server, wait_for


@pytest.fixture(scope="module")
def large_log(tmp_path_factory):
    """The demo log, and enough short messages to make three shards."""
    texts = [record.text for record in read_logs(DEMO_LOG)]
    words = sorted({word for text in texts for word in text.split() if word.isalpha()})
    pairs = map(" ".join, itertools.product(words[::5], repeat=2))
    path = tmp_path_factory.mktemp("log") / "log"
    path.write_text("\n".join([*texts, *itertools.islice(pairs, 2 * SHARD_SIZE)]), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def is_undisturbed_result(large_log, discover_in):
    discovery = discover_in(read_logs(large_log))
    assert len(discovery.log.requests) > 2 * SHARD_SIZE
    clusters, assignments = io.BytesIO(), io.StringIO(newline="")
    discovery.write_clusters(clusters)
    discovery.write_assignments(assignments)

    def check(server, id):
        job = ended(server, id)
        assert job["state"] == "done", job
        expected = {"clusters": clusters.getvalue(), "assignments": assignments.getvalue().encode()}
        return all(server.client.get(job["results"][n]).content == expected[n] for n in expected)

    return check


def test_kill_9_and_restart_give_the_same_result(
    small_bundle_path, tmp_path, large_log, is_undisturbed_result
):
    with Server(small_bundle_path, tmp_path, role="worker") as server:
        id = submit(server, large_log.read_bytes())
        shards = tmp_path / "data/storage" / "work" / id / "shards"
        wait_for(lambda: list(shards.glob("*.npz")), "a first shard")
        server.kill()
        assert not (tmp_path / "data/storage" / "uploads" / id).exists()
        assert not (tmp_path / "data/storage" / "runs" / id).exists(), "the kill came too late"

        server.start()
        assert is_undisturbed_result(server, id)
        assert len(ok(server.client.get("/runs"))["runs"]) == 1


def test_workers_share_shards_and_take_over_from_a_killed_one(
    postgres, small_bundle_path, tmp_path, large_log, is_undisturbed_result
):
    url = postgres.new_database()
    shared = {"database_url": url, "storage_url": tmp_path / "shared", "worker_lease_seconds": 3}
    engine = sa.create_engine(url.replace("://", "+psycopg://"), poolclass=sa.NullPool)

    def workers_of(workflow):
        query = "SELECT executor_id FROM dbos.workflow_status WHERE name = :name"
        with engine.connect() as connection:
            started = sa.text(f"{query} AND status <> 'ENQUEUED'")
            return set(connection.scalars(started, {"name": workflow}))

    with (
        Server(small_bundle_path, tmp_path / "a", role="worker", **shared) as one,
        Server(small_bundle_path, tmp_path / "b", role="worker", **shared) as other,
    ):
        id = submit(one, large_log.read_bytes())
        wait_for(lambda: len(workers_of("embed")) == 2, "both workers to embed")
        one_leads = workers_of("discover") == {worker_id(one.settings["data_dir"])}
        leader, helper = (one, other) if one_leads else (other, one)
        leader.kill()
        assert is_undisturbed_result(helper, id)
        assert "Taking over" in helper.log


def test_jobs_wait_out_a_lost_database(postgres, small_bundle_path, tmp_path):
    """Its files are in memory, which fsspec treats like an object store."""
    settings = {"database_url": postgres.new_database(), "worker_lease_seconds": 3}
    server = Server(small_bundle_path, tmp_path, storage_url="memory://bucket", **settings)
    with ExitStack() as stack:
        with postgres.down():
            stack.enter_context(server)
        wait_for(lambda: server.client.get("/runs").is_success, "the worker to find the database")
        id = submit(server)
        with postgres.down():
            upload = server.client.post("/discover/jobs", content=b"hi")
            for reply in (upload, server.client.get("/runs")):
                assert refusal(reply) == (503, "database_unavailable")
            for route in ("/detect", "/name"):
                ok(server.client.post(route, json={"texts": ["where is my order"]}))
        assert ended(server, id)["state"] == "done"


def test_a_job_outlasts_a_full_disk_and_a_stop_but_not_endless_crashes(small_bundle_path, tmp_path):
    """A limit on the worker's file size stands in for the disk: a larger write fails."""
    log = "\n".join(f"parcel {number}" for number in range(2000)).encode()  # a 1.5 MB shard
    with Server(small_bundle_path, tmp_path, role="worker") as server:
        loop.finished_run(server, b"hello there\n")
        for process in psutil.Process(server.process.pid).children():
            process.rlimit(resource.RLIMIT_FSIZE, (1_400_000, resource.RLIM_INFINITY))
        too_much = server.client.post("/discover/jobs", content=b"hello\n" * 300_000)
        assert refusal(too_much) == (503, "storage_unavailable")
        assert not list((tmp_path / "data/storage" / "uploads").iterdir())
        id = submit(server, log)
        wait_for(lambda: f"Job {id} waits" in server.log, "the job to meet the full disk")
        doomed = submit(server)
        assert server.stop() == 0

        with closing(sqlite3.connect(tmp_path / "data/database/intentry.sqlite")) as database:
            crashes = "UPDATE workflow_status SET recovery_attempts = 99 WHERE workflow_uuid = ?"
            database.execute(crashes, [doomed])
            database.commit()
        server.start()
        assert ended(server, id)["summary"]["coverage"]["rows"] == 2000
        assert "lack of memory" in ended(server, doomed)["error"]

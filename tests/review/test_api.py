"""Jobs and review over HTTP, against one real worker for each database."""

import csv
import gzip
import io
import json
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from intentry.data.readers import read_examples, read_logs
from intentry_service.jobs.job_runner import new_job_id
from intentry_service.settings import Settings
from intentry_service.store.database import Database
from support import loop
from support.loop import DEMO_LOG, decide, ended, finished_run, ok, refusal, submit, view
from support.server import Server, wait_for

PERSONAL = ["jo.bloggs@example.com", "4111 1111 1111 1111", "+44 20 7946 0958"]


@pytest.fixture(scope="module")
def worker(new_database, small_bundle_path, tmp_path_factory):
    settings = {"role": "worker", "max_queued_jobs": 2, "worker_lease_seconds": 3, **new_database()}
    with Server(small_bundle_path, tmp_path_factory.mktemp("api"), **settings) as server:
        yield server


@pytest.fixture
def server(worker):
    """The worker, with no earlier run or decision."""
    yield worker
    loop.delete_everything(worker)


@pytest.fixture
def database(server):
    given = {key: server.settings.get(key) for key in ("data_dir", "database_url")}
    database = Database(Settings(**given))
    yield database
    database.engine.dispose()


def files_under(server, *folders):
    root = server.settings["data_dir"] / "storage"
    return [path for folder in folders for path in (root / folder).rglob("*") if path.is_file()]


def every_row(database):
    """All that the database holds, DBOS's tables included, as text."""
    tables = sa.MetaData()
    tables.reflect(database.engine)
    if database.engine.dialect.name == "postgresql":
        tables.reflect(database.engine, schema="dbos")
    with database.reading() as connection:
        return {
            table.name: str(connection.execute(table.select()).all())
            for table in tables.tables.values()
        }


def test_a_job_gives_what_one_process_gives(server, discovery):
    job = ended(server, submit(server, iter([gzip.compress(DEMO_LOG.read_bytes())])))
    clusters, assignments = io.BytesIO(), io.StringIO(newline="")
    discovery.write_clusters(clusters)
    discovery.write_assignments(assignments)
    assert server.client.get(job["results"]["clusters"]).content == clusters.getvalue()
    assert server.client.get(job["results"]["assignments"]).text == assignments.getvalue()
    assert discovery.candidates[0].name in server.client.get(job["results"]["report"]).text

    (run,) = ok(server.client.get("/runs"))["runs"]
    assert run["undecided"] == run["candidates"] == len(discovery.candidates)
    wait_for(lambda: server.metric("intentry_review_backlog") == run["undecided"])
    assert server.metric("intentry_last_discovery_timestamp_seconds") > 0
    assert server.metric("intentry_jobs_total", kind="discover", state="done") >= 1


def test_an_idempotency_key_gives_one_job(server):
    key = {"headers": {"Idempotency-Key": "week 10"}}
    with ThreadPoolExecutor(3) as pool:
        (id,) = set(pool.map(lambda _: submit(server, **key), range(3)))
    other = server.client.post("/discover/jobs", content=b"another log", **key)
    assert refusal(other) == (409, "idempotency_key_reused")
    blank = server.client.post("/discover/jobs", content=b"hi", headers={"Idempotency-Key": ""})
    assert refusal(blank) == (400, "invalid_input")
    assert ended(server, id)["state"] == "done"
    assert submit(server, **key) == id
    assert not files_under(server, "uploads")


def test_a_cancelled_job_leaves_nothing_and_can_be_sent_again(server):
    key = {"headers": {"Idempotency-Key": "long"}}
    long_log = "\n".join(f"where is parcel {n} of mine" for n in range(4200)).encode()
    running, queued = submit(server, long_log, **key), submit(server)
    assert refusal(server.client.post("/discover/jobs", content=b"hi")) == (429, "overloaded")
    wait_for(lambda: loop.job(server, running)["progress"]["total"] == 4200)
    for id in (queued, running):
        assert ok(server.client.delete(f"/discover/jobs/{id}"))["state"] == "cancelled"
    assert ended(server, submit(server, **key))["state"] == "done"
    wait_for(lambda: not files_under(server, "uploads", "work"))
    assert loop.job(server, running)["state"] == "cancelled"
    assert len(ok(server.client.get("/runs"))["runs"]) == 1


def test_bad_uploads_are_told_why(server):
    assert "empty" in server.client.post("/discover/jobs").text
    assert "not a form" in server.client.post("/discover/jobs", files={"f": b"hi"}).text
    table = b"first,second\nwhere is my order,hello there\n"
    job = ended(server, submit(server, table, params={"name": "a.csv", "text_column": "third"}))
    assert job["state"] == "failed"
    assert all(word in job["error"] for word in ("a.csv", "third", "second"))
    wait_for(lambda: not files_under(server, "uploads"))
    assert refusal(server.client.get(f"/runs/{job['id']}")) == (404, "not_found")


def test_an_upload_that_a_kill_cut_off_is_swept_away(server):
    finished_run(server, b"hello there")
    uploads = server.settings["data_dir"] / "storage" / "uploads"
    arriving, abandoned = uploads / new_job_id(), uploads / "20200101-000000-0123456789"
    for folder in (arriving, abandoned):
        folder.mkdir()
    wait_for(lambda: not abandoned.exists(), "the sweep")
    arriving.rmdir()


def test_personal_data_is_stored_nowhere(server, database):
    rows = [
        f"2026-03-09T10:00:00Z,{secret},my voucher code fails {secret}\n" for secret in PERSONAL
    ]
    run = finished_run(server, DEMO_LOG.read_bytes() + "".join(rows).encode())
    for candidate in view(server, run)["candidates"]:
        ok(decide(server, run, "accept", candidate=candidate["id"]))
    broken = f'{{"text": "fine"}}\n{{"text": {PERSONAL[0]}\n'.encode()
    ended(server, submit(server, broken, params={"name": f"{PERSONAL[0]} 2.jsonl"}))
    wait_for(lambda: not files_under(server, "uploads", "work"))

    tables = every_row(database)
    stored = [path.read_bytes() for path in files_under(server, "runs", "../database")]
    everything = b"".join([*stored, json.dumps(tables).encode(), server.log.encode()])
    assert b"my voucher code fails" in everything
    assert not [secret for secret in PERSONAL if secret.encode() in everything]
    assert run in tables["operation_outputs"]
    with_text = {name for name, rows in tables.items() if "my voucher code" in rows}
    assert with_text <= {"messages", "sightings", "utterances"}
    for folder in ("uploads", "runs"):
        assert (
            stat.S_IMODE((server.settings["data_dir"] / "storage" / folder).stat().st_mode) == 0o700
        )


def test_odd_characters_survive_the_store(server):
    texts = [record.text for record in read_logs(DEMO_LOG)]
    odd = [f"gift card balance {mark}" for mark in ("\0", "\ud800", "'; --", "💳", "%s")]
    log = "".join(json.dumps({"text": text}) + "\n" for text in texts + odd)
    run = finished_run(server, log.encode())
    candidate = loop.candidate_about(server, run, "gift card")
    ok(decide(server, run, "accept", candidate=candidate, name="💳 '%s'"))
    assert "gift card balance '; --,💳 '%s'" in server.client.get("/accepted/export").text


def test_of_two_reviewers_at_once_one_is_told(server):
    run = finished_run(server)
    first, second, *_ = (candidate["id"] for candidate in view(server, run)["candidates"])

    def accept_as(name):
        return decide(server, run, "accept", revision=0, candidate=first, name=name)

    with ThreadPoolExecutor(4) as pool:
        replies = dict(zip("abcd", pool.map(accept_as, "abcd"), strict=True))
    (winner,) = (name for name, reply in replies.items() if reply.is_success)
    assert {refusal(reply) for reply in replies.values() if reply.is_error} == {(409, "conflict")}
    assert view(server, run)["candidates"][0]["name"] == winner
    ok(decide(server, run, "reject", revision=0, candidate=second))
    made = ok(server.client.get(f"/runs/{run}/decisions"))["decisions"]
    assert [one["decision"]["action"] for one in made] == ["accept", "reject"]


def test_exports_read_back_as_what_was_accepted(server, tmp_path):
    run = finished_run(server)
    first, second, *_ = (candidate["id"] for candidate in view(server, run)["candidates"])
    ok(decide(server, run, "accept", candidate=first, name="=new: intent"))
    split = ok(decide(server, run, "split", candidate=first))
    ok(decide(server, run, "add", candidate=second, intent="track_order"))
    undone = ok(decide(server, run, "accept", candidate=split["run"]["candidates"][1]["id"]))
    ok(decide(server, run, "undo", decision=undone["number"]))

    expected = {
        (message["text"], intent)
        for id, intent in [(first, "=new: intent"), (second, "track_order")]
        for message in loop.messages(server, run, id)
    }
    for format, name in [("csv", "out.csv"), ("rasa", "out.yml")]:
        (tmp_path / name).write_bytes(
            server.client.get(f"/accepted/export?format={format}").content
        )
        assert {(one.text, one.intent) for one in read_examples(tmp_path / name)} == expected
    cells = csv.reader((tmp_path / "out.csv").read_text(encoding="utf-8").splitlines())
    assert not [row for row in cells if row[1].startswith("=")]


def test_decisions_outlive_a_run_that_expires(server, database):
    run = finished_run(server)
    first, *others = view(server, run)["candidates"]
    unhandled = max(others, key=lambda one: one["effect"]["recovers"])  # known rows stay known
    kept, rejected = first["id"], unhandled["id"]
    ok(decide(server, run, "accept", candidate=kept, name="my_name"))
    ok(decide(server, run, "reject", candidate=rejected))
    with database.writing() as connection:
        connection.execute(sa.text("UPDATE jobs SET ended = ended - 31 * 24 * 3600"))
    wait_for(lambda: not files_under(server, "runs"), "the run to expire")
    assert refusal(server.client.get(f"/runs/{run}")) == (404, "not_found")
    assert {name for name, rows in every_row(database).items() if run in rows} == {
        "changes",
        "utterances",
    }

    later = view(server, finished_run(server))
    names = {candidate["id"]: candidate["name"] for candidate in later["candidates"]}
    assert names[kept] == "my_name"
    assert rejected not in names
    assert later["coverage"]["reasons"]["rejected"] == unhandled["effect"]["recovers"] > 0
    assert ok(server.client.get("/accepted"))["intents"][0]["name"] == "my_name"
    server.client.delete(f"/runs/{run}?forget=true").raise_for_status()
    assert {name for name, rows in every_row(database).items() if run in rows} == {"changes"}
    assert ok(server.client.get("/changes"))["changes"][0]["kind"] == "erasure"
    assert refusal(server.client.post("/models/jobs")) == (409, "nothing_accepted")

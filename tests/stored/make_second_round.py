"""Writes second_round/0.1.0.zip: that release's data folder after more runs, killed in mid-job.

Its runs disagree, one is deleted, two splits have one id, and a job of each kind is in flight.
Run it with release 0.1.0's packages and tests on PYTHONPATH. It holds what differs from 0.1.0.zip.
"""

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from support import loop
from support.loop import ok
from support.server import Server, wait_for

HERE = Path(__file__).absolute().parent


def decide_in_two_more_runs(server):
    """Returns the texts of the candidates, by what should become of them."""
    [first_run] = ok(server.client.get("/runs"))["runs"]
    ok(server.client.post("/models/rollback", json={}))
    renamed = loop.view(server, first_run["id"])["candidates"][0]["id"]

    def texts(run, id):
        return [one["text"] for one in loop.messages(server, run, id) if not one["dropped"]]

    run = loop.finished_run(server)
    ids = [one["id"] for one in loop.view(server, run)["candidates"]]
    other = next(id for id in ids if id != renamed)
    for number in range(2):
        ok(loop.decide(server, run, "rename", candidate=other, name=f"passing_{number}"))
    message = loop.messages(server, run, renamed)[-1]["id"]
    ok(loop.decide(server, run, "split", candidate=renamed, messages=[message]))
    ok(loop.decide(server, run, "accept", candidate=f"{renamed}-3", name="second_split"))
    ok(loop.decide(server, run, "reject", candidate=renamed))
    expected = {"second_split": texts(run, f"{renamed}-3")}

    gone = loop.finished_run(server)
    largest = max(loop.view(server, gone)["candidates"], key=lambda one: one["size"])["id"]
    ok(loop.decide(server, gone, "accept", candidate=largest, name="from_a_deleted_run"))
    expected["from_a_deleted_run"] = texts(gone, largest)
    server.client.delete(f"/runs/{gone}").raise_for_status()
    return expected


def main(folder):
    shutil.unpack_archive(HERE / "0.1.0.zip", folder)
    with Server(folder / "model", folder, role="worker", retention_days=100_000) as server:
        expected = {"accepted": decide_in_two_more_runs(server)}
        expected["retraining"] = ok(server.client.post("/models/jobs", json={}))["id"]
        expected["discovery"] = [loop.submit(server), loop.submit(server)]
        wait_for(lambda: loop.job(server, expected["retraining"], "models")["state"] == "running")
    with closing(sqlite3.connect(folder / "data/database/intentry.sqlite")) as database:
        database.execute("VACUUM")
        assert len(database.execute("SELECT id FROM jobs WHERE ended IS NULL").fetchall()) == 3
    for same in ("model", "data/scratch", *(folder / "data/storage/models").glob("*/")):
        shutil.rmtree(folder / same, ignore_errors=True)
    for log in folder.glob("*.log"):
        log.unlink()
    (folder / "expected.json").write_text(json.dumps(expected))
    shutil.make_archive(str(HERE / "second_round" / "0.1.0"), "zip", folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

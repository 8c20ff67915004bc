"""Drives jobs and reviews over HTTP."""

import json
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from types import SimpleNamespace

import httpx

from support.server import PATIENCE, wait_for

DEMO_LOG = Path(str(files("intentry_cli") / "demo_data" / "logs.csv"))


def retrain_quickly(bundle):
    """Have the models that are trained from this one calibrate on one fold."""
    manifest = json.loads((bundle / "manifest.json").read_bytes())
    manifest["settings"]["calibration_folds"] = 1
    (bundle / "manifest.json").write_text(json.dumps(manifest))


def ok(response):
    assert response.is_success, response.text
    return response.json()


def refusal(response):
    return response.status_code, response.json()["error"]["code"]


def submit(server, content=None, **options):
    """Returns the job's id."""
    return ok(
        server.client.post("/discover/jobs", content=content or DEMO_LOG.read_bytes(), **options)
    )["id"]


def job(server, id, kind="discover"):
    return ok(server.client.get(f"/{kind}/jobs/{id}"))


def ended(server, id, kind="discover"):
    wait_for(
        lambda: job(server, id, kind)["ended"], "the job to end", 4 * PATIENCE
    )  # it may train twice
    return job(server, id, kind)


def finished_run(server, content=None):
    found = ended(server, submit(server, content))
    assert found["state"] == "done", found
    return found["id"]


def view(server, run):
    return ok(server.client.get(f"/runs/{run}"))


def decide(server, run, action, revision=None, **fields):
    if revision is None:
        revision = view(server, run)["revision"]
    body = {"revision": revision, "decision": {"action": action, **fields}}
    return server.client.post(f"/runs/{run}/decisions", json=body)


def messages(server, run, candidate):
    return ok(server.client.get(f"/runs/{run}/candidates/{candidate}"))["messages"]


def candidate_about(server, run, word):
    """The id of the candidate that has the most messages with `word` in them."""
    return max(
        (candidate["id"] for candidate in view(server, run)["candidates"]),
        key=lambda id: sum(word in one["text"].lower() for one in messages(server, run, id)),
    )


def delete_everything(server):
    for one in ok(server.client.get("/discover/jobs"))["jobs"]:
        ok(server.client.delete(f"/discover/jobs/{one['id']}"))
        server.client.delete(f"/runs/{one['id']}?forget=true").raise_for_status()


@contextmanager
def for_bot(server, name, key=None):
    """Stands in for the server, with a client for one bot's routes."""
    headers = {"Authorization": f"Bearer {key}"} if key else server.client.headers
    url = f"{server.url}/bots/{name}"
    with httpx.Client(base_url=url, headers=headers, timeout=PATIENCE, trust_env=False) as client:
        yield SimpleNamespace(client=client, settings=server.settings)


def files_with(server, text):
    """The files of the data folder that hold a text."""
    paths = filter(Path.is_file, server.settings["data_dir"].rglob("*"))
    return [path for path in paths if text.encode() in path.read_bytes()]


def retrained(server, **body):
    """The new model's entry in /models."""
    done = ended(server, ok(server.client.post("/models/jobs", json=body))["id"], "models")
    assert done["state"] == "done", done
    listed = ok(server.client.get("/models"))["models"]
    return next(one for one in listed if one["version"] == done["summary"]["model"])

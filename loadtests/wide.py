"""Times each feature through each interface, on one bot's examples and log."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from loadtests.servers import Intentry
from loadtests.timing import seconds_of
from tests.support.server import wait_for

import intentry
from intentry.data.readers import read_logs
from intentry.data.writers import write_csv
from intentry.devices import usable_cores
from intentry_training.api import train
from intentry_training.benchmarks.results import markdown_table

_NAMED, _CLASSIFIED, _PER_REQUEST = 50, 32, 256  # messages

Work = dict[str, Callable[[], object]]


def by_command(examples: Path, log: Path, texts: list[str], folder: Path) -> dict[str, float]:
    """Each includes starting Python and loading the models."""
    model, files = (
        folder / "model",
        {count: folder / f"{count}.csv" for count in (1, _NAMED, _CLASSIFIED)},
    )
    for count, path in files.items():
        with path.open("w", encoding="utf-8", newline="") as file:
            write_csv(file, ["text"], zip(texts[:count]))

    def command(*words: object) -> Callable[[], object]:
        line = [sys.executable, "-m", "intentry_cli", *map(str, words)]
        return lambda: subprocess.run(line, capture_output=True, check=True)

    seconds = _timed({"Train": command("train", examples, "--logs", log, "--out", model)})
    options = [f"--option={intent}" for intent in intentry.load(model).intents]
    return seconds | _timed(
        {
            "Detect one": command("detect", model, files[1]),
            "Detect the log": command("detect", model, log),
            "Discover": command("discover", model, log, "--out", folder / "run"),
            "Evaluate": command("evaluate", model, examples, "--out", folder / "report"),
            "Name": command("name", model, files[_NAMED]),
            "Classify": command("classify", model, files[_CLASSIFIED], *options),
        }
    )


def by_python(examples: Path, log: Path, texts: list[str], folder: Path) -> dict[str, float]:
    model = intentry.load(folder / "model")
    model.name(texts[-3:])  # loads FlanT5
    return _timed(
        {
            "Train": lambda: train(examples, folder / "again", logs=log),
            "Detect one": lambda: model.detect(texts[:1]),
            "Detect the log": lambda: model.detect(texts),
            "Discover": lambda: model.discover(log),
            "Evaluate": lambda: model.evaluate(examples),
            "Name": lambda: model.name(texts[:_NAMED]),
            "Classify": lambda: model.classify(texts[:_CLASSIFIED], model.intents),
        }
    )


def by_http(examples: Path, log: Path, texts: list[str], folder: Path) -> dict[str, float]:
    """With one caller. Training is a retraining job, after the first candidate is accepted."""
    intents = intentry.load(folder / "model").intents
    with Intentry(folder / "model", folder / "server", usable_cores()) as server:

        def get(path: str) -> dict:
            return server.client.get(path).raise_for_status().json()

        def post(path: str, **body: object) -> dict:
            return server.client.post(path, json=body).raise_for_status().json()

        def job(path: str, content: bytes) -> None:
            id = server.client.post(path, content=content).raise_for_status().json()["id"]
            wait_for(lambda: get(f"{path}/{id}")["ended"], "the job to end", seconds=3600)
            assert (ended := get(f"{path}/{id}"))["state"] == "done", ended

        parts = [texts[at : at + _PER_REQUEST] for at in range(0, len(texts), _PER_REQUEST)]
        seconds = _timed(
            {
                "Detect one": lambda: post("/detect", text=texts[0]),
                "Detect the log": lambda: [post("/detect", texts=part) for part in parts],
                "Name": lambda: post("/name", texts=texts[:_NAMED]),
                "Classify": lambda: post("/classify", texts=texts[:_CLASSIFIED], options=intents),
                "Discover": lambda: job("/discover/jobs", log.read_bytes()),
            }
        )
        run = f"/runs/{get('/runs')['runs'][0]['id']}"
        seconds |= _timed({"Review: open a run": lambda: get(run)})
        accept = {"action": "accept", "candidate": get(run)["candidates"][0]["id"]}
        return seconds | _timed(
            {
                "Review: next question": lambda: get(f"{run}/question"),
                "Review: decide": lambda: post(f"{run}/decisions", revision=0, decision=accept),
                "Train": lambda: job("/models/jobs", b"{}"),
            }
        )


def _timed(work: Work) -> dict[str, float]:
    return {title: seconds_of(do) for title, do in work.items()}


def _cell(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.0f} ms"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path, help="labelled examples")
    parser.add_argument("log", type=Path, help="messages, in any log format")
    given = parser.parse_args()
    messages = [record.text for record in read_logs(given.log)]
    interfaces = {"CLI": by_command, "Python": by_python, "HTTP": by_http}
    with tempfile.TemporaryDirectory() as name:
        inputs = given.examples, given.log, messages, Path(name)
        columns = [measure(*inputs) for measure in interfaces.values()]
    titles = dict.fromkeys(title for column in columns for title in column)
    rows = ([title, *(_cell(column.get(title)) for column in columns)] for title in titles)
    print(markdown_table(["", *interfaces], rows))

"""Times the catalogue's routes for a bot of 500 intents and 100,000 examples.

    PYTHONPATH=tests python loadtests/catalogue.py [postgresql://...]

It starts a worker of its own on loopback. CPU is that process's, which leaves out PostgreSQL's.
"""

import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import httpx
import psutil

from support.loop import DEMO_LOG
from support.server import Server

INTENTS, EXAMPLES, REPEATS = 500, 100_000, 20


def export() -> bytes:
    rng = random.Random(0)
    words = sorted({word for word in DEMO_LOG.read_text().lower().split() if word.isalpha()})
    rows = (f"{' '.join(rng.choices(words, k=9))},intent_{n % INTENTS}" for n in range(EXAMPLES))
    return "\n".join(["text,intent", *rows]).encode()


def measure(server: Server) -> None:
    client = server.client
    [worker] = psutil.Process(server.process.pid).children()

    def timed(title: str, call: Callable[[int], httpx.Response], repeats: int = REPEATS) -> None:
        seconds, cpu = [], sum(worker.cpu_times()[:2])
        for number in range(repeats):
            start = time.perf_counter()
            call(number).raise_for_status()
            seconds.append(time.perf_counter() - start)
        cpu = (sum(worker.cpu_times()[:2]) - cpu) / repeats
        figures = (statistics.median(seconds), max(seconds), cpu)
        print(
            f"| {title} | " + " | ".join(f"{1000 * one:,.0f}" for one in figures) + " |", flush=True
        )

    def label(text: str, intent: str) -> httpx.Response:
        return client.post("/examples", json={"examples": [{"text": text, "intent": intent}]})

    print("| Request | Median, ms | Slowest, ms | CPU, ms |\n| --- | --- | --- | --- |")
    content = export()
    timed("Import them all", lambda _: client.post("/examples/import", content=content), 1)
    ids = [one["id"] for one in client.get("/intents").json()["intents"]]
    some = client.get("/examples").json()["examples"]
    for title, path in [
        ("List the intents", "/intents"),
        ("List examples", "/examples"),
        ("The last page of them", f"/examples?offset={EXAMPLES - 100}"),
        ("One intent's", "/examples?intent=intent_7"),
        ("Search for a common word", "/examples?q=order"),
        ("Search for nothing that is there", "/examples?q=zebra"),
        ("Texts with two labels", "/examples?conflicts=true"),
        ("The history", "/changes"),
    ]:
        timed(title, lambda _, path=path: client.get(path))
    timed("Add an example", lambda n: label(f"a new example {n}", "intent_1"))
    timed("Relabel one", lambda n: label(some[n]["text"], "intent_2"))
    timed("Remove one", lambda n: client.delete(f"/examples/{some[-1 - n]['id']}"))
    timed("Rename an intent", lambda n: client.patch(f"/intents/{ids[n]}", json={"name": f"n{n}"}))
    merge = {"merge_into": ids[0]}
    timed("Merge two", lambda n: client.patch(f"/intents/{ids[-1 - n]}", json=merge))
    timed("Delete one", lambda n: client.delete(f"/intents/{ids[100 + n]}"))
    last = client.get("/changes").json()["revision"]
    timed("Undo", lambda n: client.post(f"/changes/{last - n}/undo"))
    timed("Export them all", lambda _: client.get("/examples/export"), 1)


if __name__ == "__main__":
    database = {"database_url": sys.argv[1]} if sys.argv[1:] else {}
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(None, Path(folder), role="worker", **database) as started,
    ):
        measure(started)

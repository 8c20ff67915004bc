"""Saturates /detect in each stage of a discovery job and of a retraining, to see what they take.

Fails if a stage takes a quarter of the CPU time that it and /detect get together.
"""

import json
import sys
import time
from contextlib import suppress

import psutil
from loadtests.bench import Bench, main

_JOB_ROWS = 20_000
_ALLOWED = 0.25


def stages(bench: Bench, seconds: int) -> None:
    client, texts = bench.server.client, bench.texts
    (worker,) = bench.server.processes("worker")

    def measure(title: str) -> float:
        before = _cpu_seconds(worker), bench.server.cpu_seconds()
        figures = bench.wrk(32, seconds, settle=False)
        job, detect = _cpu_seconds(worker) - before[0], bench.server.cpu_seconds() - before[1]
        share = job / (job + detect)
        print(f"| {title} | {share:.0%} | {figures.per_second:,.0f} | {figures.p99_ms:.0f} |")
        return 1 if figures.failed else share

    def follow(route: str, **request: object) -> list[float]:
        id, shares = client.post(route, **request).raise_for_status().json()["id"], {}
        while not (job := client.get(f"{route}/{id}").json())["ended"]:
            if job["state"] == "running" and (stage := job["progress"]["stage"]) not in shares:
                shares[stage] = measure(f"{route}: {stage}")
            time.sleep(0.1)
        if job["state"] != "done":
            sys.exit(job["error"])
        return list(shares.values())

    print("| Stage | The worker's share | Requests a second | p99 ms |")
    measure("No job")
    rows = (f"{texts[row % len(texts)]} {row // len(texts)}" for row in range(_JOB_ROWS))
    log = "".join(json.dumps({"text": text}) + "\n" for text in rows)
    shares = follow("/discover/jobs", content=log, params={"name": "log.jsonl"})
    example = {"text": "a message that is in no export", "intent": None}
    client.post("/examples", json={"examples": [example]}).raise_for_status()
    shares += follow("/models/jobs", json={})
    if max(shares) > _ALLOWED:
        sys.exit("A stage slowed /detect too much.")


def _cpu_seconds(worker: psutil.Process) -> float:
    """With its trainings, those that have ended too."""
    total = 0.0
    for process in (worker, *worker.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


if __name__ == "__main__":
    main(stages, seconds=2)

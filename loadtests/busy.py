"""Offers /detect a third of its peak, alone and beside a large discovery job.

Fails if the job makes p99 five times as long.
"""

import json
import sys

from loadtests.bench import Bench, main
from tests.support.server import wait_for

_JOB_ROWS = 100_000
_ALLOWED = 5  # times the idle p99


def busy(bench: Bench, seconds: int) -> None:
    rate, client, texts = bench.wrk(256, 4).per_second / 3, bench.server.client, bench.texts
    idle = bench.offer(rate, seconds)
    rows = (f"{texts[row % len(texts)]} {row // len(texts)}" for row in range(_JOB_ROWS))
    log = "".join(json.dumps({"text": text}) + "\n" for text in rows)
    job = client.post("/discover/jobs?name=log.jsonl", content=log).raise_for_status().json()["id"]

    def running() -> bool:
        return client.get(f"/discover/jobs/{job}").json()["state"] == "running"

    wait_for(running, "the job to start")
    loaded = bench.offer(rate, seconds)
    for title, run in {"Idle": idle, "Beside the job": loaded}.items():
        latencies = f"p50 {run.p50_ms:.2f} ms, p99 {run.p99_ms:.2f} ms"
        print(f"{title}: {run.per_second:,.0f} requests/s, {latencies}, {dict(run.outcomes)}")
    if not running():
        sys.exit("The job ended before the load did. Give fewer --seconds.")
    if set(loaded.outcomes) != {200} or loaded.p99_ms > _ALLOWED * idle.p99_ms:
        sys.exit("The job slowed /detect too much.")


if __name__ == "__main__":
    main(busy, seconds=20)

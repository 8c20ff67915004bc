"""Holds /detect at its peak rate. Fails if a request does, or if memory or latency grows."""

import sys
from statistics import median

from loadtests.bench import Bench, main

_WINDOWS = 12
_MEMORY_GROWTH, _LATENCY_GROWTH = 1.05, 1.25  # allowed, from the first third to the last


def soak(bench: Bench, seconds: int) -> None:
    window = max(1, seconds // _WINDOWS)
    bench.wrk(32, min(window, 5))  # warm up
    runs, memory = [], []
    print("| Second | p50, ms | p99, ms | Requests/s | Failed | MB |")
    print("| --- | --- | --- | --- | --- | --- |")
    for number in range(1, _WINDOWS + 1):
        runs.append(run := bench.wrk(32, window))
        memory.append(bench.server.memory_mb())
        print(
            f"| {number * window} | {run.p50_ms:.1f} | {run.p99_ms:.1f} | {run.per_second:,.0f} "
            f"| {run.failed} | {memory[-1]:.1f} |",
            flush=True,
        )
    failed = sum(run.failed for run in runs)
    memory_growth, latency_growth = _growth(memory), _growth([run.p50_ms for run in runs])
    print(f"{failed} failed; memory x{memory_growth:.3f}; p50 x{latency_growth:.2f}")
    if failed or memory_growth > _MEMORY_GROWTH or latency_growth > _LATENCY_GROWTH:
        sys.exit("The soak failed.")


def _growth(values: list[float]) -> float:
    third = len(values) // 3
    return median(values[-third:]) / median(values[:third])


if __name__ == "__main__":
    main(soak, seconds=600)

"""Offers /detect five times its peak. Fails unless it sheds with 429, in flat memory, and recovers.

Each request has 32 texts, so that the generator can outrun a server on the same cores.
"""

import sys

from loadtests.bench import Bench, main

_TIMES_PEAK, _BATCH = 5, 32
_MEMORY_GROWTH, _LATENCY_GROWTH = 1.1, 1.5  # allowed


def overload(bench: Bench, seconds: int) -> None:
    peak = bench.wrk(256, 4).per_second / _BATCH  # a few connections may all land on one process
    before, memory_before = bench.wrk(1, 1), bench.server.memory_mb()
    run = bench.offer(_TIMES_PEAK * peak, seconds, _BATCH)
    outcomes, offered, settled = run.outcomes, run.per_second, run.settled_seconds
    memory_after, after = bench.server.memory_mb(), bench.wrk(1, 1)

    print(f"Peak {peak * _BATCH:,.0f} texts/s; offered {offered / peak:.1f}x for {seconds} s")
    print(f"Answers: {dict(outcomes)}")
    print(f"Served meanwhile: {outcomes[200] / (seconds + settled) / peak:.0%} of the peak rate")
    print(f"Memory: {memory_before:.0f} MB before, {memory_after:.0f} MB after")
    print(f"The queue emptied {settled:.1f} s after the load stopped")
    print(f"p50 at 1 connection: {before.p50_ms:.2f} ms before, {after.p50_ms:.2f} ms just after")
    if (
        set(outcomes) != {200, 429}
        or memory_after > memory_before * _MEMORY_GROWTH
        or after.p50_ms > before.p50_ms * _LATENCY_GROWTH
    ):
        sys.exit("The overload scenario failed.")


if __name__ == "__main__":
    main(overload, seconds=20)

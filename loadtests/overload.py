"""Offers /detect five times its peak. Fails unless it sheds with 429, in flat memory, and recovers.

Requests are sent on a clock, whether or not earlier ones were answered. Each has 32 texts, so
that the generator can outrun a server on the same cores.
"""

import asyncio
import itertools
import sys
import time
from collections import Counter

import aiohttp
from loadtests.bench import Bench, main

_TIMES_PEAK, _BATCH = 5, 32
_MEMORY_GROWTH, _LATENCY_GROWTH = 1.1, 1.5  # allowed


def overload(bench: Bench, seconds: int) -> None:
    peak = bench.wrk(256, 4).per_second / _BATCH  # a few connections may all land on one process
    before, memory_before = bench.wrk(1, 1), bench.memory_mb()
    outcomes, offered, settled = asyncio.run(_offer(bench, _TIMES_PEAK * peak, seconds))
    memory_after, after = bench.memory_mb(), bench.wrk(1, 1)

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


async def _offer(bench: Bench, rate: float, seconds: int) -> tuple[Counter, float, float]:
    """Outcomes by status, the rate that was reached, and the seconds that the last answer took."""
    texts = itertools.cycle(bench.texts)
    connections = aiohttp.TCPConnector(limit=0)
    async with aiohttp.ClientSession(connector=connections, headers=bench.headers) as session:

        async def post() -> int | str:
            body = {"texts": list(itertools.islice(texts, _BATCH))}
            try:
                async with session.post(f"{bench.server.url}/detect", json=body) as response:
                    await response.read()
                    return response.status
            except aiohttp.ClientError as error:
                return type(error).__name__

        started, posts = time.monotonic(), []
        for number in range(int(rate * seconds)):
            await asyncio.sleep(started + number / rate - time.monotonic())
            posts.append(asyncio.create_task(post()))
        stopped = time.monotonic()
        outcomes = Counter(await asyncio.gather(*posts))
    return outcomes, len(posts) / (stopped - started), time.monotonic() - stopped


if __name__ == "__main__":
    main(overload, seconds=20)

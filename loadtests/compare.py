"""Prints Intentry's latency and throughput beside its peers'. --seconds is each run's length."""

import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import astuple
from pathlib import Path
from statistics import median

from loadtests.bench import Bench, Figures, command_line
from loadtests.servers import Contender, Infinity, Intentry, Stock

from intentry_training.benchmarks.results import markdown_table

_OFFERED_RATE = 50  # requests a second: one that every server can keep up with
_BATCH = 64
_ROUNDS = 3
_JOINED = 7  # messages in a long text


def scenarios(
    server: Contender, texts: list[str], seconds: int
) -> dict[str, Callable[[], Figures]]:
    joined = [" ".join(texts[at : at + _JOINED]) for at in range(len(texts))]
    short, long = Bench(server, texts), Bench(server, joined)
    short.wrk(32, 2)  # warm up

    def offered() -> Figures:
        run = short.offer(_OFFERED_RATE, seconds)
        failed = run.outcomes.total() - run.outcomes[200]
        return Figures(run.p50_ms, run.p99_ms, run.per_second, failed)

    return {
        "1 connection": lambda: short.wrk(1, seconds),
        f"{_OFFERED_RATE} requests a second, offered": offered,
        "32 connections": lambda: short.wrk(32, seconds),
        "256 connections": lambda: short.wrk(256, seconds),
        f"Batches of {_BATCH}, 8 connections": lambda: short.wrk(8, seconds, _BATCH),
        "Long texts, 32 connections": lambda: long.wrk(32, seconds),
    }


def rows(servers: list[Contender], texts: list[str], seconds: int) -> Iterator[list[str]]:
    """The servers take turns, since a shared machine's speed drifts from minute to minute."""
    columns = [scenarios(server, texts, seconds) for server in servers]
    for title in columns[0]:
        print(f"Measuring: {title}", file=sys.stderr)
        rounds = [[column[title]() for column in columns] for _ in range(_ROUNDS)]
        yield [title, *(_cell(_median(runs)) for runs in zip(*rounds, strict=True))]
    yield ["Memory, MB", *(f"{len(one.answering())} × {one.memory_mb():,.0f}" for one in servers)]
    yield ["Seconds to ready", *(f"{one.seconds_to_ready:.1f}" for one in servers)]


def _median(runs: Sequence[Figures]) -> Figures:
    *speeds, failed = zip(*map(astuple, runs), strict=True)
    return Figures(*map(median, speeds), sum(failed))


def _cell(run: Figures) -> str:
    latencies = (f"{ms:.3g}" if ms < 100 else f"{ms:,.0f}" for ms in (run.p50_ms, run.p99_ms))
    rate = f"{run.per_second:.1f}" if run.per_second < 50 else f"{run.per_second:,.0f}"
    return " / ".join([*latencies, rate]) + (f" ({run.failed:,} failed)" if run.failed else "")


if __name__ == "__main__":
    given = command_line(__doc__, seconds=5)
    with tempfile.TemporaryDirectory() as name, ExitStack() as running:
        folder = Path(name)
        servers = [Intentry(given.model, folder, given.workers), Stock(folder), Infinity(folder)]
        for server in servers:
            running.enter_context(server).kill()  # a first start may download its model
            server.start()
        header = ["p50 ms / p99 ms / requests a second", *(server.title for server in servers)]
        print(markdown_table(header, rows(servers, given.texts, given.seconds)))

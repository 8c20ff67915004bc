"""Prints Intentry's latency and throughput beside its peers'. --seconds is each run's length."""

import sys
import tempfile
from pathlib import Path

from loadtests.bench import Bench, Figures, command_line
from loadtests.servers import Contender, Infinity, Intentry, Stock

from intentry_training.benchmarks.results import markdown_table

_OFFERED_RATE = 50  # requests a second: one that every server can keep up with
_BATCH = 64
_JOINED = 7  # messages in a long text


def measure(server: Contender, texts: list[str], seconds: int) -> dict[str, str]:
    """A column of the table."""
    print(f"Measuring {server.title}", file=sys.stderr)
    with server:
        server.stop()  # the first start may download a model, or read it from a cold disk
        server.start()
        long = [" ".join(texts[at : at + _JOINED]) for at in range(len(texts))]
        short, long = Bench(server, texts), Bench(server, long)
        short.wrk(32, 3)  # warm up
        column = {"1 connection": _cell(short.wrk(1, seconds))}
        offered = short.offer(_OFFERED_RATE, seconds)
        failed = offered.outcomes.total() - offered.outcomes[200]
        column[f"{_OFFERED_RATE} requests a second, offered"] = _cell(
            Figures(offered.p50_ms, offered.p99_ms, offered.per_second, failed)
        )
        return column | {
            "32 connections": _cell(short.wrk(32, seconds)),
            "256 connections": _cell(short.wrk(256, seconds)),
            f"Batches of {_BATCH}, 8 connections": _cell(short.wrk(8, seconds, _BATCH)),
            "Long texts, 32 connections": _cell(long.wrk(32, seconds)),
            "Memory, MB": f"{len(server.answering())} × {short.memory_mb():,.0f}",
            "Seconds to ready": f"{server.seconds_to_ready:.1f}",
        }


def _cell(run: Figures) -> str:
    latencies = (f"{ms:.3g}" if ms < 100 else f"{ms:,.0f}" for ms in (run.p50_ms, run.p99_ms))
    rate = f"{run.per_second:.1f}" if run.per_second < 50 else f"{run.per_second:,.0f}"
    return " / ".join([*latencies, rate]) + (f" ({run.failed:,} failed)" if run.failed else "")


if __name__ == "__main__":
    given = command_line(__doc__, seconds=10)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        servers = [Intentry(given.model, folder, given.workers), Stock(folder), Infinity(folder)]
        columns = [measure(server, given.texts, given.seconds) for server in servers]
    header = ["p50 ms / p99 ms / requests a second", *(server.title for server in servers)]
    print(markdown_table(header, ([row, *(one[row] for one in columns)] for row in columns[0])))

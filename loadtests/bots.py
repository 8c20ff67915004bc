"""Serves 1, 20 and 100 bots, with requests going to each in turn. It needs 4 GB of scratch disk.

The bots are copies of MODEL, each with a last layer of its own. Fails if 20 bots take 1 GB in a
/detect process, or 15% of one bot's throughput.
"""

import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from loadtests.bench import Bench, command_line
from loadtests.servers import Intentry
from tests.support.variants import variant

_COUNTS = (1, 20, 100)
_JUDGED, _MOST_MB, _LEAST_SHARE = 20, 1000, 0.85
_CONNECTIONS = 32
_ROUNDS = 3  # servers take turns, so that a slow spell of the machine's falls on all of them


def main() -> None:
    given = command_line(__doc__, seconds=8)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        models = [variant(given.model, folder / str(seed), seed) for seed in range(max(_COUNTS))]
        benches = {}
        for count in _COUNTS:
            others = {f"bot{place}": models[place] for place in range(1, count)}
            bots = ",".join(f"{name}={model}" for name, model in others.items())
            server = Intentry(
                models[0], folder / f"of-{count}", given.workers, role="detect", bots=bots
            )
            paths = [f"/bots/{name}/detect" for name in ("default", *others)]
            benches[count] = Bench(stack.enter_context(server), given.texts, paths)
            benches[count].wrk(_CONNECTIONS, 2)
        before = {count: bench.server.cpu_seconds() for count, bench in benches.items()}
        rounds = [
            {count: bench.wrk(_CONNECTIONS, given.seconds) for count, bench in benches.items()}
            for _ in range(_ROUNDS)
        ]
        rates = {count: median(one[count].per_second for one in rounds) for count in _COUNTS}
        cpu = {count: one.server.cpu_seconds() - before[count] for count, one in benches.items()}
        memory = {count: bench.server.memory_mb() for count, bench in benches.items()}

    print("| Bots | Requests/s | Of one bot's | CPU µs each | p99, ms | MB | Start, s |")
    print("| --- " * 7 + "|")
    for count, rate in rates.items():
        p99 = median(one[count].p99_ms for one in rounds)
        each = 1e6 * cpu[count] / given.seconds / sum(one[count].per_second for one in rounds)
        started = benches[count].server.seconds_to_ready
        print(
            f"| {count} | {rate:,.0f} | {rate / rates[1]:.0%} | {each:.0f} | {p99:.1f} "
            f"| {memory[count]:.0f} | {started:.0f} |"
        )
    if failed := sum(figures.failed for one in rounds for figures in one.values()):
        sys.exit(f"{failed} requests failed.")
    if memory[_JUDGED] >= _MOST_MB or rates[_JUDGED] < _LEAST_SHARE * rates[1]:
        sys.exit(f"{_JUDGED} bots cost too much.")


if __name__ == "__main__":
    main()

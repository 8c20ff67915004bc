"""Prints /detect's latency and throughput. --seconds is the length of each row's run."""

from loadtests.bench import Bench, main

_CONNECTIONS_AND_BATCH = ((1, 1), (32, 1), (256, 1), (8, 64))


def measure(bench: Bench, seconds: int) -> None:
    bench.wrk(32, 1)  # warm up
    print("| Connections | Texts a request | p50, ms | p99, ms | Requests/s | Failed |")
    print("| --- | --- | --- | --- | --- | --- |")
    for connections, batch in _CONNECTIONS_AND_BATCH:
        run = bench.wrk(connections, seconds, batch)
        print(
            f"| {connections} | {batch} | {run.p50_ms:.2f} | {run.p99_ms:.2f} "
            f"| {run.per_second:,.0f} | {run.failed} |"
        )
    ready = bench.server.seconds_to_ready
    print(f"Ready in {ready:.1f} s; {bench.memory_mb():.0f} MB for a /detect process")


if __name__ == "__main__":
    main(measure, seconds=10)

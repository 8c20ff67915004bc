"""Times the daily loop: what capture costs /detect, and a correction's way to the new answer.

MODEL is a bot that the corrections are made to, and TEXTS its traffic. Fails if capture costs 5%
of the throughput.
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from loadtests.bench import Bench, command_line
from loadtests.servers import Intentry
from tests.support.server import wait_for

_CONNECTIONS, _ROUNDS, _CORRECTIONS = 32, 7, 5
_MOST_COST = 0.05


def capture_cost(server: Intentry, texts: list[str], seconds: int) -> float:
    """Runs with and without it take turns, since the speed of a shared machine drifts."""
    bench, rates = Bench(server, texts), {False: list[float](), True: list[float]()}
    bench.wrk(_CONNECTIONS, 2)
    for capture in (False, True) * _ROUNDS:
        settings = {"settings": {"capture": capture}}
        server.client.patch("/bots/default", json=settings).raise_for_status()
        time.sleep(2)  # for every process to see it
        rates[capture].append(bench.wrk(_CONNECTIONS, seconds).per_second)
    time.sleep(2)
    kept, dropped = (
        server.metric(f"intentry_captured_{one}_total") for one in ("messages", "dropped")
    )
    cost = 1 - median(on / off for off, on in zip(*rates.values(), strict=True))
    print(
        f"{median(rates[False]):,.0f} requests a second without capture, {median(rates[True]):,.0f}"
        f" with it: it costs {cost:.1%}. {kept:,.0f} messages were kept, {dropped:,.0f} dropped."
    )
    return cost


def time_corrections(server: Intentry) -> None:
    for number in range(_CORRECTIONS):
        started = time.perf_counter()
        item = server.client.get("/inbox").raise_for_status().json()["items"][0]
        listed, intent = time.perf_counter() - started, f"new_intent_{number}"
        label = {"intent": intent, "create": True}
        server.client.post(f"/inbox/{item['id']}", json=label).raise_for_status()
        started = time.perf_counter()
        server.client.post("/models/jobs", json={"quick": True, "promote": True}).raise_for_status()

        def is_live(text: str = item["text"], intent: str = intent) -> bool:
            reply = server.client.post("/detect", json={"text": text, "capture": False})
            return reply.json()["results"][0]["intent"] == intent

        wait_for(is_live, "the new answer")
        print(f"The inbox took {listed:.2f} s, the update {time.perf_counter() - started:.2f} s.")
        time.sleep(2)


if __name__ == "__main__":
    given = command_line(__doc__, seconds=5)
    with (
        tempfile.TemporaryDirectory() as folder,
        Intentry(given.model, Path(folder), given.workers) as server,
    ):
        cost = capture_cost(server, given.texts, given.seconds)
        time_corrections(server)
    if cost >= _MOST_COST:
        sys.exit("Capture costs too much.")

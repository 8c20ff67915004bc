"""What the load tests share: their command line, and two kinds of load on a running server."""

import argparse
import asyncio
import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import numpy as np
from loadtests.servers import Contender, Intentry

from intentry.data.readers import read_logs
from intentry.devices import usable_cores
from intentry.errors import IntentryError

_SCRIPT = Path(__file__).with_name("detect.lua")
_PATIENCE = 60  # seconds, for one request


@dataclass(frozen=True)
class Figures:
    p50_ms: float
    p99_ms: float
    per_second: float  # requests answered with 200
    failed: int


@dataclass(frozen=True)
class Offered:
    p50_ms: float
    p99_ms: float
    per_second: float  # requests sent
    outcomes: Counter[int | str]  # by status, or by the client's error
    settled_seconds: float  # from the last request to the last answer


class Bench:
    """No text is sent twice: each later pass over them adds its own number."""

    def __init__(self, server: Contender, texts: list[str], paths: Sequence[str] = ()) -> None:
        """wrk sends to each of `paths` in turn, if there are any."""
        self._paths = paths
        self.server, self.texts = server, texts
        self._url = server.url + server.route
        key = server.client.headers.get("Authorization")
        self._headers = {"Content-Type": "application/json"} | (
            {"Authorization": key} if key else {}
        )
        self._sent = 0

    def wrk(self, connections: int, seconds: int, batch: int = 1, settle: bool = True) -> Figures:
        """Each connection sends a request as soon as its last is answered."""
        file = self.server.folder / "texts.jsonl"
        file.write_text("".join(json.dumps(text) + "\n" for text in self.texts))
        command = [
            *("wrk", "-t1", f"-c{connections}", f"-d{seconds}s", f"--timeout={_PATIENCE}s"),
            *(f"--header={name}: {value}" for name, value in self._headers.items()),
            *("-s", _SCRIPT, self._url, "--", file, self._sent, batch, self.server.body_start),
            *self._paths,
        ]
        output = subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout
        figures = json.loads(output.splitlines()[-1])
        self._sent = figures.pop("sent")
        if settle:
            self.server.wait_until_idle()
        return Figures(**figures)

    def offer(self, rate: float, seconds: int, batch: int = 1) -> Offered:
        """Requests go on a clock, whether or not earlier ones were answered, as wrk's cannot."""
        return asyncio.run(self._offer(rate, seconds, batch))

    async def _offer(self, rate: float, seconds: int, batch: int) -> Offered:
        async def post() -> tuple[int | str, float]:
            texts = json.dumps([self._next_text() for _ in range(batch)])
            body, started = f"{self.server.body_start}{texts}}}", time.perf_counter()
            try:
                async with session.post(self._url, data=body) as response:
                    await response.read()
                    return response.status, time.perf_counter() - started
            except aiohttp.ClientError as error:
                return type(error).__name__, time.perf_counter() - started

        connections = aiohttp.TCPConnector(limit=0)
        async with aiohttp.ClientSession(connector=connections, headers=self._headers) as session:
            started, posts = time.monotonic(), []
            for number in range(int(rate * seconds)):
                await asyncio.sleep(started + number / rate - time.monotonic())
                posts.append(asyncio.create_task(post()))
            stopped = time.monotonic()
            outcomes, latencies = zip(*await asyncio.gather(*posts), strict=True)
        p50, p99 = 1000 * np.percentile(latencies, [50, 99])
        reached = len(posts) / (stopped - started)
        return Offered(p50, p99, reached, Counter(outcomes), time.monotonic() - stopped)

    def _next_text(self) -> str:
        lap, place = divmod(self._sent, len(self.texts))
        self._sent += 1
        return f"{self.texts[place]} {lap}" if lap else self.texts[place]


def command_line(description: str | None, seconds: int) -> argparse.Namespace:
    """With `texts` as a shuffled list of distinct messages."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("model", type=Path, help="a folder that `intentry train` wrote")
    parser.add_argument("texts", type=Path, help="messages, in any log format")
    parser.add_argument("--seconds", type=int, default=seconds, help="default: %(default)s")
    parser.add_argument("--workers", type=int, default=usable_cores(), help="default: one a core")
    arguments = parser.parse_args()
    if not shutil.which("wrk"):
        sys.exit("This needs wrk: `apt install wrk` or `brew install wrk`.")
    try:
        texts = sorted({record.text for record in read_logs(arguments.texts)} - {""})
    except IntentryError as error:
        sys.exit(str(error))
    if not texts:
        sys.exit(f"{arguments.texts} has no messages.")
    random.Random(0).shuffle(texts)
    arguments.model, arguments.texts = arguments.model.absolute(), texts
    print(f"{len(texts):,} distinct texts, {arguments.workers} workers, keys and metrics on")
    return arguments


def main(scenario: Callable[[Bench, int], None], seconds: int) -> None:
    """Read the command line, start Intentry, and run `scenario(bench, seconds)`."""
    given = command_line(sys.modules[scenario.__module__].__doc__, seconds)
    with (
        tempfile.TemporaryDirectory() as folder,
        Intentry(given.model, Path(folder), given.workers) as server,
    ):
        scenario(Bench(server, given.texts), given.seconds)

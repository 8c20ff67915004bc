"""What the load tests share: a server on loopback, set up as users run it, and wrk against it."""

import argparse
import json
import random
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.server import Server, wait_for

from intentry.data.readers import read_logs
from intentry.devices import usable_cores
from intentry.errors import IntentryError
from intentry_service.settings import Settings

_SCRIPT = Path(__file__).with_name("detect.lua")
_DEFAULTS_THAT_TESTS_CHANGE = ("worker_niceness", "drain_seconds", "model_poll_seconds")


@dataclass(frozen=True)
class Figures:
    p50_ms: float
    p99_ms: float
    per_second: float  # requests answered with 200
    failed: int


class Bench:
    def __init__(self, server: Server, texts: list[str]) -> None:
        self.server = server
        self.texts = texts
        self.headers = {"Authorization": f"Bearer {server.settings['client_keys']}"}
        self._file = server.folder / "texts.jsonl"
        self._file.write_text("".join(json.dumps(text) + "\n" for text in texts))
        self._sent = 0

    def wrk(self, connections: int, seconds: int, batch: int = 1) -> Figures:
        command = [
            *("wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=30s", "-s", _SCRIPT),
            *("-H", f"Authorization: {self.headers['Authorization']}", f"{self.server.url}/detect"),
            *("--", self._file, self._sent, batch),
        ]
        output = subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout
        figures = json.loads(output.splitlines()[-1])
        self._sent = figures.pop("sent")
        wait_for(lambda: self.server.metric("intentry_queue_depth") == 0, "the queue to empty")
        return Figures(**figures)

    def memory_mb(self) -> float:
        """Resident memory of the largest /detect process."""
        return max(process.memory_info().rss for process in self.server.processes("detect")) / 1e6


def main(scenario: Callable[[Bench, int], None], seconds: int) -> None:
    """Read the command line, and run `scenario(bench, seconds)`."""
    parser = argparse.ArgumentParser(description=sys.modules[scenario.__module__].__doc__)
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
    with _started(arguments.model.absolute(), texts, arguments.workers) as bench:
        print(f"{len(texts):,} distinct texts, {arguments.workers} workers, keys and metrics on")
        scenario(bench, arguments.seconds)


@contextmanager
def _started(model: Path, texts: list[str], workers: int) -> Iterator[Bench]:
    settings = {name: Settings.model_fields[name].default for name in _DEFAULTS_THAT_TESTS_CHANGE}
    settings |= {"client_keys": secrets.token_hex(), "admin_keys": secrets.token_hex()}
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(model, folder, workers=workers, **settings) as server,
    ):
        yield Bench(server, texts)

"""Messages and progress bars, all on stderr so that stdout holds results alone."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from intentry.progress import Progress

_SECONDS_BETWEEN_LINES = 10


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress_display() -> Iterator[Progress]:
    """A bar for each stage on a terminal; elsewhere, a line now and then."""
    if not sys.stderr.isatty():
        yield _ProgressLines()
        return

    from rich.console import Console
    from rich.progress import Progress as Bars
    from rich.progress import TaskID

    with Bars(console=Console(stderr=True), redirect_stdout=False) as bars:
        tasks: dict[str, TaskID] = {}

        def show(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage)
            bars.update(tasks[stage], completed=done, total=total)

        yield show


class _ProgressLines:
    def __init__(self) -> None:
        self._last_shown: dict[str, float] = {}

    def __call__(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if now - self._last_shown.get(stage, float("-inf")) >= _SECONDS_BETWEEN_LINES:
            self._last_shown[stage] = now
            say(f"{stage}: {done:,} of {total:,}")

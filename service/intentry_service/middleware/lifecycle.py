"""A serving process's own housekeeping: draining on SIGTERM, and not outliving its supervisor."""

import asyncio
import os
import signal
from collections.abc import AsyncIterator, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import psutil

from intentry.errors import IntentryError
from intentry_service import metrics, startup
from intentry_service.logs import log


class Lifecycle:
    def __init__(self, kind: str, drain_seconds: float) -> None:
        self.draining = False
        self.kind = kind
        self._drain_seconds = drain_seconds
        self._supervisor = os.getppid()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._delay_sigterm()
        startup.succeeded(self.kind)
        metrics.PROCESSES.labels(self.kind).set(1)
        async with in_background(self._watch()):
            yield

    def _delay_sigterm(self) -> None:
        """Keep serving for a moment, while /readyz fails and each answer closes its connection.

        uvicorn alone closes idle connections at once, under clients that are about to use them.
        """
        loop = asyncio.get_running_loop()
        stop: Any = signal.getsignal(signal.SIGTERM)

        def drain(*arguments: object) -> None:
            self.draining = True
            loop.call_soon_threadsafe(loop.call_later, self._drain_seconds, stop, *arguments)

        signal.signal(signal.SIGTERM, drain)

    async def _watch(self) -> None:
        process = psutil.Process()
        while os.getppid() == self._supervisor:
            metrics.MEMORY.labels(self.kind).set(process.memory_info().rss)
            await asyncio.sleep(1)
        signal.raise_signal(signal.SIGTERM)  # or the port would stay taken


@contextmanager
def starting(kind: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        expected = isinstance(error, IntentryError)
        log.error("Cannot start: %s", error, exc_info=not expected)
        first_line = str(error).partition("\n")[0]
        startup.fail(kind, str(error) if expected else f"The {kind} process failed: {first_line}")


@asynccontextmanager
async def in_background(*chores: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    tasks = [asyncio.create_task(chore) for chore in chores]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

"""Runs the worker's heavy requests off its event loop, with a bound on how many may wait."""

import asyncio
import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor

from intentry.progress import Progress
from intentry_service import metrics
from intentry_service.errors import ApiError

_AT_ONCE = 2  # each uses every core; the second keeps /name from waiting out a long /discover


class BoundedExecutor:
    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._taken = 0
        self._threads = ThreadPoolExecutor(_AT_ONCE, "request")
        self._depth = metrics.QUEUE_DEPTH.labels("worker")
        self._shed = metrics.SHED.labels("worker")

    async def run[Outcome](self, work: Callable[[Progress], Outcome]) -> Outcome:
        """Once the request has run out of time, `work` is stopped at its next progress report."""
        if self._taken >= self._capacity:
            self._shed.inc()
            message = f"{self._capacity} requests are ahead of this one. Try again shortly."
            raise ApiError(429, "overloaded", message, {"Retry-After": "5"})
        abandoned = threading.Event()

        def progress(stage: str, done: int, total: int) -> None:
            if abandoned.is_set():
                raise CancelledError

        self._taken += 1
        self._depth.inc()
        try:
            running = self._threads.submit(contextvars.copy_context().run, work, progress)
            return await asyncio.wrap_future(running)
        finally:
            abandoned.set()
            self._taken -= 1
            self._depth.dec()

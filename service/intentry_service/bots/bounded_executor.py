"""Runs the worker's heavy requests off its event loop, with a bound on how many may wait."""

import asyncio
import contextvars
import threading
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor

from intentry.progress import Progress
from intentry_service import metrics
from intentry_service.errors import ApiError
from intentry_service.settings import DEFAULT_BOT

_AT_ONCE = 2  # each uses every core; the second keeps /name from waiting out a long /discover


class BoundedExecutor:
    """Bots take turns at its threads, so that one's requests do not all come before another's."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._taken: Counter[str] = Counter()  # requests waiting or running, by bot
        self._waiting: dict[str, deque[Callable[[], None]]] = {}  # in the order of bots' turns
        self._lock = threading.Lock()
        self._threads = ThreadPoolExecutor(_AT_ONCE, "request")
        self._depth = metrics.QUEUE_DEPTH.labels("worker")
        self._shed = metrics.SHED.labels("worker")

    async def run[Outcome](
        self, work: Callable[[Progress], Outcome], bot: str = DEFAULT_BOT
    ) -> Outcome:
        """Once the request has run out of time, `work` is stopped at its next progress report."""
        self._check_room(bot)
        abandoned, context = threading.Event(), contextvars.copy_context()
        outcome: Future[Outcome] = Future()

        def progress(stage: str, done: int, total: int) -> None:
            if abandoned.is_set():
                raise CancelledError

        def settle() -> None:
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(context.run(work, progress))
                except BaseException as error:
                    outcome.set_exception(error)

        self._taken[bot] += 1
        self._depth.inc()
        try:
            with self._lock:
                self._waiting.setdefault(bot, deque()).append(settle)
            self._threads.submit(self._run_next)
            return await asyncio.wrap_future(outcome)
        finally:
            abandoned.set()
            self._taken -= Counter([bot])
            self._depth.dec()

    def _check_room(self, bot: str) -> None:
        """A full queue refuses only the bots that hold their even share of it."""
        own = self._taken[bot]
        if self._taken.total() >= self._capacity and own * len(self._taken) >= self._capacity:
            self._shed.inc()
            message = f"{own} requests are ahead of this one. Try again shortly."
            raise ApiError(429, "overloaded", message, {"Retry-After": "5"})

    def _run_next(self) -> None:
        with self._lock:
            bot = next(iter(self._waiting))
            queue = self._waiting.pop(bot)
            settle = queue.popleft()
            if queue:
                self._waiting[bot] = queue
        settle()

"""The queue in front of the detector. It takes whatever is waiting, and never waits for more."""

import asyncio
import time
from collections import deque
from dataclasses import dataclass, field

from intentry.detection.detector import Detector
from intentry.detection.results import Result
from intentry_service import metrics
from intentry_service.errors import ApiError

# A CPU gains little from large batches, and its event loop stands still during one.
_BATCH = {"cpu": 32, "cuda": 256}
_FROM_ONE_REQUEST = {"cpu": 8, "cuda": 256}
_TURNS_FROM_ACCEPT_TO_QUEUE = 4  # of the event loop


@dataclass(slots=True)
class _Request:
    detector: Detector  # fixed on arrival, so that one model answers all of a request
    texts: list[str]
    top_k: int
    answered: asyncio.Future[list[Result]]
    results: list[Result] = field(default_factory=list)


class Batcher:
    def __init__(self, capacity: int) -> None:
        self.failing = False  # the last batch raised
        self._capacity = capacity
        self._queue: deque[_Request] = deque()
        self._waiting = 0  # texts
        self._arrivals = 0
        self._has_work = asyncio.Event()
        self._depth = metrics.QUEUE_DEPTH.labels("detect")
        self._shed = metrics.SHED.labels("detect")

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    async def detect(self, detector: Detector, texts: list[str], top_k: int) -> list[Result]:
        self._arrivals += 1
        if self._waiting and self._waiting + len(texts) > self._capacity:
            self._shed.inc()
            message = f"{self._waiting:,} messages are waiting already. Try again in a second."
            raise ApiError(429, "overloaded", message)
        if not texts:
            return []
        request = _Request(detector, texts, top_k, asyncio.get_running_loop().create_future())
        self._queue.append(request)
        self._waiting += len(texts)
        self._has_work.set()
        try:
            return await request.answered
        finally:
            self._waiting -= len(texts)
            self._depth.set(self._waiting)

    async def run(self) -> None:
        """Serve the queue for ever. With two of these, one tokenises while a GPU runs the other."""
        while True:
            await self._has_work.wait()
            started = time.perf_counter()
            if batch := self._take():
                await self._answer(batch)
            if not self._queue:
                self._has_work.clear()
            await self._let_requests_in(time.perf_counter() - started)

    def _take(self) -> list[tuple[_Request, list[str]]]:
        batch: list[tuple[_Request, list[str]]] = []
        taken = 0
        while self._queue:
            request = self._queue[0]
            device = request.detector.encoder.device
            room = min(_BATCH[device] - taken, _FROM_ONE_REQUEST[device])
            if batch and (room <= 0 or request.detector is not batch[0][0].detector):
                break
            self._queue.popleft()
            if not request.answered.done():  # or it ran out of time
                start = len(request.results)
                batch.append((request, request.texts[start : start + room]))
                taken += len(batch[-1][1])
        return batch

    async def _answer(self, batch: list[tuple[_Request, list[str]]]) -> None:
        detector = batch[0][0].detector
        texts = [text for _, part in batch for text in part]
        top_k = max(request.top_k for request, _ in batch)
        self._depth.set(self._waiting)
        metrics.BATCH_SIZE.observe(len(texts))
        try:
            if detector.encoder.device == "cpu":  # a thread would only add two hand-overs
                results = iter(detector.detect(texts, top_k))
            else:
                results = iter(await asyncio.to_thread(detector.detect, texts, top_k))
        except Exception as error:
            self.failing = True
            for request, _ in batch:
                if not request.answered.done():
                    request.answered.set_exception(error)
            return
        self.failing = False
        for request, part in batch:
            for _, result in zip(part, results, strict=False):
                del result.ranking[request.top_k :]
                request.results.append(result)
            if len(request.results) < len(request.texts):
                self._queue.append(request)  # behind the others: a long request holds up nobody
                self._has_work.set()
            elif not request.answered.done():
                request.answered.set_result(request.results)

    async def _let_requests_in(self, seconds: float) -> None:
        """Yield while requests keep coming, or they would wait in the kernel, unseen and unshed."""
        until = time.perf_counter() + seconds
        quiet_turns = 0
        while True:
            arrivals = self._arrivals
            await asyncio.sleep(0)
            quiet_turns = quiet_turns + 1 if arrivals == self._arrivals else 0
            if quiet_turns == _TURNS_FROM_ACCEPT_TO_QUEUE or time.perf_counter() >= until:
                return

"""The queue in front of the detectors. It takes whatever is waiting, and never waits for more.

Bots take turns, so that one's burst costs another a turn's wait, and not the whole queue's.
"""

import asyncio
import time
from collections import Counter, deque
from dataclasses import dataclass, field
from typing import NamedTuple

from intentry.detection.cpu_runner import with_threads
from intentry.detection.detector import Detector, Requests
from intentry.detection.results import Result
from intentry.devices import Device, usable_cores
from intentry_service import metrics
from intentry_service.errors import ApiError

# In texts. A CPU gains little from large batches, and its event loop stands still during a round.
_ROUND = {"cpu": 32, "cuda": 256}
_TURN = {"cpu": 8, "cuda": 256}  # for one bot, and from one request
_MOST_CORES = 8  # for one request, so that a turn stays short if they are not idle after all
_TURNS_FROM_ACCEPT_TO_QUEUE = 4  # of the event loop


class Options(NamedTuple):
    """Keywords of `Detector.detect`. Requests share a batch only if theirs are the same."""

    intents: frozenset[str] | None = None
    min_confidence: float = 0
    explain: bool = False


DEFAULT_OPTIONS = Options()


@dataclass(slots=True)
class _Request:
    bot: str
    detector: Detector  # fixed on arrival, so that one model answers all of a request
    texts: list[str]
    top_k: int
    options: Options
    answered: asyncio.Future[list[Result]]
    masked: list[str]
    results: list[Result] = field(default_factory=list)


type _Batch = list[tuple[_Request, list[str]]]
type _Outcome = list[tuple[Result, str]] | Exception  # each with its masked text


class Batcher:
    def __init__(self, capacity: int, device: Device) -> None:
        self.failing = False  # the last batch raised
        self._capacity = capacity
        self._device = device
        self._cores = min(usable_cores(), _MOST_CORES) if device == "cpu" else 1
        self._queues: dict[str, deque[_Request]] = {}  # by bot, in the order of their turns
        self._waiting = 0  # texts
        self._waiting_for: Counter[str] = Counter()  # the same, by bot
        self._arrivals = 0
        self._has_work = asyncio.Event()
        self._depth = metrics.QUEUE_DEPTH.labels("detect")
        self._shed = metrics.SHED.labels("detect")

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    async def detect(
        self,
        bot: str,
        detector: Detector,
        texts: list[str],
        top_k: int,
        options: Options = DEFAULT_OPTIONS,
        masked: list[str] | None = None,
    ) -> list[Result]:
        """masked: an empty list, to be filled with the texts as the detector has masked them."""
        self._arrivals += 1
        detector.allowed(options.intents)  # an unknown name is this caller's fault, not a batch's
        self._check_room(bot, len(texts))
        if not texts:
            return []
        answered = asyncio.get_running_loop().create_future()
        request = _Request(
            bot, detector, texts, top_k, options, answered, [] if masked is None else masked
        )
        self._enqueue(request)
        self._waiting += len(texts)
        self._waiting_for[bot] += len(texts)
        try:
            return await request.answered
        finally:
            self._waiting -= len(texts)
            self._waiting_for[bot] -= len(texts)
            if not self._waiting_for[bot]:
                del self._waiting_for[bot]
            self._depth.set(self._waiting)

    async def run(self) -> None:
        """Serve the queue for ever. With two of these, one tokenises while a GPU runs the other."""
        while True:
            await self._has_work.wait()
            started = time.perf_counter()
            await self._answer_round()
            if not self._queues:
                self._has_work.clear()
            await self._let_requests_in(time.perf_counter() - started)

    def _check_room(self, bot: str, count: int) -> None:
        """A full queue refuses only the bots that hold more than their even share of it."""
        own = self._waiting_for[bot]
        if (
            own
            and self._waiting + count > self._capacity
            and (own + count) * len(self._waiting_for) > self._capacity
        ):
            self._shed.inc()
            message = f"{own:,} messages are waiting already. Try again in a second."
            raise ApiError(429, "overloaded", message)

    def _enqueue(self, request: _Request) -> None:
        self._queues.setdefault(request.bot, deque()).append(request)
        self._has_work.set()

    async def _answer_round(self) -> None:
        batches: dict[tuple[Detector, Options], _Batch] = {}
        room = _ROUND[self._device]
        # A lone caller's batch reaches only this process, so the other cores may well be idle.
        cores = self._cores if sum(map(len, self._queues.values())) == 1 else 1
        while self._queues and room > 0:
            for request, part in self._take_turn(cores * _TURN[self._device]):
                batches.setdefault((request.detector, request.options), []).append((request, part))
                room -= len(part)
        self._depth.set(self._waiting)
        if self._device == "cpu":  # a thread would only add two hand-overs
            with with_threads(cores):
                outcomes = _detect_all(batches)
        else:
            outcomes = await asyncio.to_thread(_detect_all, batches)
        for batch, outcome in zip(batches.values(), outcomes, strict=True):
            self._deliver(batch, outcome)

    def _take_turn(self, room: int) -> _Batch:
        bot = next(iter(self._queues))
        queue = self._queues.pop(bot)
        taken: _Batch = []
        while queue and room:
            request = queue.popleft()
            if not request.answered.done():  # or it ran out of time
                start = len(request.results)
                taken.append((request, request.texts[start : start + room]))
                room -= len(taken[-1][1])
        if queue:
            self._queues[bot] = queue
        return taken

    def _deliver(self, batch: _Batch, outcome: _Outcome) -> None:
        metrics.BATCH_SIZE.observe(sum(len(part) for _, part in batch))
        self.failing = isinstance(outcome, Exception)
        if isinstance(outcome, Exception):
            for request, _ in batch:
                if not request.answered.done():
                    request.answered.set_exception(outcome)
            return
        results = iter(outcome)
        for request, part in batch:
            for _, (result, masked) in zip(part, results, strict=False):
                del result.ranking[request.top_k :]
                request.results.append(result)
                request.masked.append(masked)
            if len(request.results) < len(request.texts):
                self._enqueue(request)  # behind the others: a long request holds up nobody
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


def _detect_all(batches: dict[tuple[Detector, Options], _Batch]) -> list[_Outcome]:
    """All are read before any is answered: to alternate would empty the CPU's caches each time."""

    def read(detector: Detector, batch: _Batch) -> Requests | Exception:
        try:
            return detector.read([text for _, part in batch for text in part])
        except Exception as error:
            return error

    readings = [read(detector, batch) for (detector, _), batch in batches.items()]
    outcomes: list[_Outcome] = []
    for ((detector, options), batch), reading in zip(batches.items(), readings, strict=True):
        try:
            if isinstance(reading, Exception):
                raise reading
            top_k = max(request.top_k for request, _ in batch)
            results = detector.answer(reading, top_k, **options._asdict())
            outcomes.append(list(zip(results, reading.messages, strict=True)))
        except Exception as error:
            outcomes.append(error)
    return outcomes

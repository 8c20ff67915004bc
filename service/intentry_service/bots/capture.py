"""Hands what a /detect process has answered to the worker. No request ever waits for that."""

import asyncio
import random
import time
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from pydantic_core import to_json

from intentry.catalogue.sameness import tidy
from intentry.detection.results import Result
from intentry.detection.tokens import MAX_CHARACTERS
from intentry_service import metrics
from intentry_service.bots.served_bots import ServedModel
from intentry_service.logs import log
from intentry_service.store.answered import Answered
from intentry_service.store.secret import Secret
from intentry_service.store.storage import Storage

_CAPACITY = 20_000  # messages: several seconds of a core's work, in at most 170 MB
_AT_ONCE = 2000
_SECONDS_BETWEEN_SENDS = 0.5
_SECONDS_FOR_A_SEND, _SECONDS_FOR_THE_LAST = 30, 3

type Send = Callable[[bytes, str], Awaitable[None]]  # takes the body and the token


class _Captured(NamedTuple):
    bot: str
    conversation_id: str | None
    row: Answered


class Capture:
    def __init__(self, storage: Storage, send: Send) -> None:
        self._storage, self._send = storage, send
        self._buffer: deque[_Captured] = deque()
        self._secret: Secret | None = None
        self._complaint = ""

    def offer(
        self,
        bot: str,
        rate: float,
        model: ServedModel,
        masked: Sequence[str],
        results: Sequence[Result],
        conversation_id: str | None,
    ) -> None:
        now, dropped = time.time(), 0
        for text, result in zip(masked, results, strict=True):
            if random.random() >= rate or not (text := tidy(text[:MAX_CHARACTERS])):
                continue
            if len(self._buffer) >= _CAPACITY:
                dropped += 1
                continue
            row = Answered.of(now, text, result, model.detector.bundle)
            self._buffer.append(_Captured(bot, conversation_id, row))
        if dropped:
            metrics.CAPTURE_DROPPED.labels(bot).inc(dropped)

    async def run(self) -> None:
        try:
            while True:
                await asyncio.sleep(_SECONDS_BETWEEN_SENDS)
                await self._send_waiting()
        finally:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._send_waiting(), _SECONDS_FOR_THE_LAST)

    async def _send_waiting(self) -> None:
        """What a send has failed for is dropped: it may have been stored all the same."""
        for _ in range(-(-len(self._buffer) // _AT_ONCE)):
            some = [self._buffer.popleft() for _ in range(min(len(self._buffer), _AT_ONCE))]
            counter = metrics.CAPTURE_DROPPED
            try:
                await asyncio.wait_for(self._send_some(some), _SECONDS_FOR_A_SEND)
                counter, self._complaint = metrics.CAPTURED, ""
            except Exception as error:
                self._secret = None  # storage may have been restored, with another
                if (cause := str(error) or type(error).__name__) != self._complaint:
                    log.warning("Captured messages are being dropped: %s", cause)
                self._complaint = cause
            finally:
                for bot, count in Counter(one.bot for one in some).items():
                    for either in (metrics.CAPTURED, metrics.CAPTURE_DROPPED):
                        either.labels(bot)  # an alert compares the two, so both must be there
                    counter.labels(bot).inc(count)

    async def _send_some(self, some: Sequence[_Captured]) -> None:
        self._secret = secret = self._secret or await asyncio.to_thread(Secret.read, self._storage)
        rows: dict[str, list[tuple]] = {}
        for bot, conversation_id, row in some:
            conversation = secret.hashed(bot, conversation_id) if conversation_id else None
            rows.setdefault(bot, []).append((*row[:2], conversation, *row[3:]))
        await self._send(to_json(rows), secret.token)

"""Holds a process's loaded model, and swaps it for the one that the registry wants."""

import asyncio
import ctypes
import threading
import time
from collections.abc import Callable

from intentry.detection.bundle import Bundle
from intentry.errors import IntentryError
from intentry_service import metrics
from intentry_service.bots.registry import Registry
from intentry_service.logs import log
from intentry_service.settings import DEFAULT_BOT

_SECONDS_BEFORE_RETRY = 30


class LoadedModel[Loaded]:
    """`current` is replaced in one assignment, once its successor is warm.

    Read it once for a request or a job, and keep what you read.
    """

    current: Loaded
    version: str

    def __init__(self, registry: Registry, load: Callable[[Bundle], Loaded]) -> None:
        self._registry = registry
        self._load = load
        self._lock = threading.Lock()
        self._retry_at: dict[str, float] = {}
        self._complaint = ""
        self.version = ""
        self.refresh()
        if not self.version:
            self._swap(registry.base())

    def refresh(self) -> None:
        """Swap now if another model is wanted. If that one will not load, keep the current one."""
        with self._lock:
            try:
                wanted = self._registry.wanted()
                if wanted.version != self.version:
                    if time.monotonic() < self._retry_at.get(wanted.version, 0):
                        return
                    self._retry_at = {wanted.version: time.monotonic() + _SECONDS_BEFORE_RETRY}
                    self._swap(wanted)
            except Exception as error:
                self._complain(error)
            else:
                self._retry_at, self._complaint = {}, ""

    async def follow(self, seconds: float) -> None:
        trimmed_for = ""
        while True:
            version = self.version
            await asyncio.sleep(seconds)
            if version != trimmed_for:  # by now, requests have let go of the model before it
                trimmed_for = version
                await asyncio.to_thread(return_freed_memory)
            await asyncio.to_thread(self.refresh)

    def _swap(self, bundle: Bundle) -> None:
        self.current = self._load(bundle)
        self.version = bundle.version

    def _complain(self, error: Exception) -> None:
        if str(error) != self._complaint:
            self._complaint = str(error)
            log.error("Refused a model: %s", error, exc_info=not isinstance(error, IntentryError))


def return_freed_memory() -> None:
    """glibc keeps what a replaced model freed, so a process would grow with each swap."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def announce(bundle: Bundle, bot: str = DEFAULT_BOT, **devices: str) -> None:
    """Say, in the log and as a metric, which device each part of a loaded model runs on."""
    for part, device in devices.items():
        metrics.DEVICE.labels(part, device).set(1)
    places = ", ".join(f"{part} on {device}" for part, device in devices.items())
    fields = {"bot": bot, "model": bundle.version, "devices": devices}
    log.info(
        "Loaded model %s of the bot %s: %s", bundle.version, bot, places, extra={"fields": fields}
    )

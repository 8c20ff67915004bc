"""What a process does once it has loaded a model, or let go of one."""

import ctypes

from intentry.detection.bundle import Bundle
from intentry_service import metrics
from intentry_service.logs import log
from intentry_service.settings import DEFAULT_BOT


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

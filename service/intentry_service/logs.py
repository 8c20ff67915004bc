"""Log lines: JSON with the request's id, or plain text on a terminal. Never a user's message."""

import json
import logging
import sys
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from intentry_service.settings import Settings

log = logging.getLogger("intentry")
request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


def configure(settings: Settings, process: str) -> None:
    """Send every library's log to stderr in one format. Pass fields as `extra={"fields": …}`."""
    plain = settings.log_format == "text" or (settings.log_format == "auto" and sys.stderr.isatty())
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(process, plain))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    for name in ("bentoml", "circus", "uvicorn.error"):
        library = logging.getLogger(name)
        library.handlers.clear()
        library.propagate = True
        library.setLevel(logging.WARNING)
    log.disabled = False
    log.setLevel(settings.log_level.upper())


class _Formatter(logging.Formatter):
    def __init__(self, process: str, plain: bool) -> None:
        super().__init__()
        self._process = process
        self._plain = plain

    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "process": self._process,
            "pid": record.process,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if current := request_id.get():
            entry["request_id"] = current
        if record.exc_info and (error := record.exc_info[1]):
            entry["error"] = _without_message(error)
        if not self._plain:
            return json.dumps(entry)
        line = f"{entry['time'][11:19]} {self._process}: {entry['message']}"
        return f"{line} [{current}]\n{entry['error']}" if "error" in entry else line


def _without_message(error: BaseException) -> str:
    """Where it was raised, and its type. An exception's message may quote a user's text."""
    cause = f": {error.strerror}" if isinstance(error, OSError) and error.strerror else ""
    return "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__ + cause

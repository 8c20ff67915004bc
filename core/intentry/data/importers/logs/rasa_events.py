"""Rasa's conversation logs: trackers, and the events that a broker publishes."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from intentry.data.importers.exports.json_exports import objects
from intentry.data.tables.table import Table

_COLUMNS = ("text", "role", "timestamp", "conversation_id", "predicted_intent", "confidence")
_BUTTON_PAYLOAD = re.compile(r"/[\w./+-]+(?:@[\d.]+)?\s*(?:[{(].*)?", re.DOTALL)
_EVENTS = {"user", "bot", "action", "slot", "session_started"}


def is_tracker(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    if "events" in value:
        return "sender_id" in value or len(value) == 1
    return str(value.get("event")) in _EVENTS


def tracker_table(file: str, values: Iterable[Any]) -> Table:
    return Table("Rasa tracker", file, "event", _rows(file, values), _COLUMNS, 0, None)


def _rows(file: str, values: Iterable[Any]) -> Iterator[tuple[int, list[Any]]]:
    events = (
        (value, event)
        for value in values
        for event in ([value] if _field(value, "event") else objects(value, "events", file))
    )
    for number, (tracker, event) in enumerate(events, 1):
        role, text = event.get("event"), event.get("text")
        if role not in ("user", "bot"):
            continue
        if role == "user" and isinstance(text, str) and _BUTTON_PAYLOAD.fullmatch(text.strip()):
            role = "button"
        intent = _field(event.get("parse_data"), "intent")
        name = _field(intent, "full_retrieval_intent_name") or _field(intent, "name")
        sender = event.get("sender_id") or tracker.get("sender_id")
        known = [_time(event.get("timestamp")), sender, None if name == "nlu_fallback" else name]
        yield number, [text, role, *known, _field(intent, "confidence")]


def _field(parent: Any, key: str) -> Any:
    return parent.get(key) if isinstance(parent, dict) else None


def _time(seconds: Any) -> Any:
    try:
        return datetime.fromtimestamp(float(seconds), UTC).isoformat()
    except TypeError, ValueError, OverflowError, OSError:
        return seconds

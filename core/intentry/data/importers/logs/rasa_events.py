"""Rasa's conversations: trackers, a broker's events, and the tracker store's table of them."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from intentry.data.columns import Wanted
from intentry.data.definitions import Definitions
from intentry.data.files.documents import Document
from intentry.data.importers.interface import Importer, at, objects, text_at
from intentry.data.importers.logs.turns import Turn, iso_time, log_table
from intentry.data.tables.delimited import delimited_table
from intentry.data.tables.table import Table
from intentry.errors import InputError

_BUTTON_PAYLOAD = re.compile(r"/[\w./+-]++(?:@[\d.]++)?\s*+(?:[{(].*)?", re.DOTALL)
_EVENTS = {
    *("user", "bot", "action", "slot", "session_started", "user_featurization", "entities"),
    *("restart", "rewind", "reset_slots", "reminder", "cancel_reminder", "undo", "export"),
    *("followup", "pause", "resume", "active_loop", "form", "loop_interrupted"),
    *("form_validation", "action_execution_rejected"),
}


def _is_json(file: Document) -> bool:
    return (
        file.outline.get("event", "").lower() in _EVENTS
        or (
            file.has("event", "sender_id", "timestamp")  # a kind of event that is newer, or custom
            and not file.has_any("text", "message")
        )
        or file.has("events", "sender_id")
        or file.outline.get("events.event", "").lower() in _EVENTS
    )


def _read_json(files: list[Document], _: Definitions) -> Iterator[Table]:
    for file in files:
        events = (
            (value, event)
            for value in file.values()
            for event in ([value] if at(value, "event") else objects(value, "events", file))
        )
        yield log_table("Rasa tracker", file.name, "event", _turns(enumerate(events, 1)))


def _read_store(files: list[Document], _: Definitions) -> Iterator[Table]:
    for file in files:
        table = delimited_table(file, Wanted(True, "data", "sender_id"))
        yield log_table("Rasa tracker store", file.name, "row", _turns(_stored_events(table)))


def _stored_events(table: Table) -> Iterator[tuple[int, tuple[Any, Any]]]:
    for number, cells in table.rows:
        try:
            yield number, ({"sender_id": cells[table.intent or 0]}, json.loads(cells[table.text]))
        except ValueError, RecursionError:
            raise InputError(f"{table.location(number)} should have JSON as its data.") from None


def _turns(events: Iterable[tuple[int, tuple[Any, Any]]]) -> Iterator[tuple[int, Turn]]:
    for number, (tracker, event) in events:
        role, text = text_at(event, "event").lower(), text_at(event, "text").strip()
        if role not in ("user", "bot"):
            continue
        if text.startswith("EXTERNAL: ") or at(event, "metadata.is_external"):
            role = "system"  # a reminder, or another program, triggered an intent
        elif role == "user" and _BUTTON_PAYLOAD.fullmatch(text):
            role = "button"
        guess = at(event, "parse_data.intent")
        name = text_at(guess, "full_retrieval_intent_name", "name")
        time, sender = at(event, "timestamp"), at(event, "sender_id") or at(tracker, "sender_id")
        intent = None if name == "nlu_fallback" else name
        yield number, Turn(text, role, iso_time(time), sender, intent, at(guess, "confidence"))


EVENTS = Importer(_is_json, _read_json)
STORE = Importer(lambda file: file.has_header("senderid", "typename", "data"), _read_store)

"""Turns JSON records into tables."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from intentry.data.columns import Wanted, plain
from intentry.data.files.json_values import json_values
from intentry.data.files.sources import Source
from intentry.data.sides import side_of
from intentry.data.tables.table import Table, check_width, grid_table, peek

Record = dict[str, Any]

_TURNS = {"turns", "messages", "conversationitems", "transcript", "comments", "dialogue", "dialog"}
# Keys under which a list of records or messages is usually wrapped.
_WRAPPERS = {
    *("data", "records", "rows", "items", "results", "logs", "train", "dev", "val", "test"),
    *("conversations", "conversation", "turns", "messages", "texts", "sentences"),
    *("intents", "examples", "utterances", "phrases", "trainingphrases", "patterns"),
    *("samples", "examplesentences", "chats", "history", "events", *_TURNS),
    *("payload", "value", "entry", "entries", "changes", "threads", "contents"),
    *("oostrain", "oosval", "oostest"),
}
_PARTS = ("content", "parts", "message_parts")  # of one message, as language models' logs have it
_DEEPEST_KEY = 3
_DEEPEST_LIST = 4


def json_tables(source: Source, wanted: Wanted) -> Iterator[Table]:
    head, values = peek(json_values(source), 2)
    if not head:
        return
    first = head[0][1]
    if len(head) == 1 and wanted.text_column is None and _is_texts_by_intent(first):
        pairs = ((text, name) for name in first for text in first[name])
        yield Table("JSON", source.name, "example", enumerate(pairs, 1))
    elif isinstance(first, list):
        grid = ((number, _cells(value)) for number, (_, value) in enumerate(values, 1))
        yield grid_table("JSON", source.name, grid, wanted)
    else:
        by_line = len(head) == 2 and head[1][0] > head[0][0]
        records = (
            (line, record) for line, value in values for record in _records(value, wanted, {})
        )
        if not by_line:
            records = ((number, record) for number, (_, record) in enumerate(records, 1))
        yield from _tables(records, source.name, "line" if by_line else "record", wanted)


def tables_of_values(
    values: Iterable[tuple[int, Any, Record]], file: str, unit: str, wanted: Wanted
) -> Iterator[Table]:
    """Numbered JSON values that a table held in its cells, each with the rest of its row."""
    records = (
        (number, record)
        for number, value, row in values
        for item in (value if isinstance(value, list) else [value])
        for record in _records(item, wanted, row)
    )
    return _tables(records, file, unit, wanted)


def _is_texts_by_intent(document: Any) -> bool:
    """Such as {"greet": ["hi"], "bye": ["see you"]}, but not {"text": [...], "label": [...]}."""
    return (
        isinstance(document, dict)
        and not any(map(Wanted(labelled=True).is_text, document))
        and all(
            isinstance(texts, list) and all(isinstance(text, str) for text in texts)
            for texts in document.values()
        )
    )


def _cells(value: Any) -> list[str]:
    cells = value if isinstance(value, list) else [value]
    return [cell if isinstance(cell, str) else "" for cell in cells]


def _records(value: Any, wanted: Wanted, outer: Record, depth: int = 0) -> Iterable[Record]:
    """The flat records in a value. Those in a wrapped list take over the fields around it."""
    if not isinstance(value, dict):
        return [outer | _unnamed(value, wanted)]
    kinds = set(map(type, value.values()))
    if dict in kinds:
        value = _flat(value)
        kinds = set(map(type, value.values()))
    if list in kinds and _is_by_column(value, wanted):
        rows = zip(*value.values(), strict=True)
        return (outer | dict(zip(value, row, strict=True)) for row in rows)
    if list in kinds and not wanted.labelled:
        value = _with_parts_joined(value)
    if list in kinds and depth < _DEEPEST_LIST and (lists := _wrapped_lists(value, wanted)):
        around = {
            key: field
            for key, field in (outer | value).items()
            if key not in lists and wanted.knows(key) and not wanted.is_text(key)
        }
        return (
            record
            for key in lists
            for inherited in [around | _what_the_list_is(value, key, wanted)]
            for item in value[key]
            for record in _records(item, wanted, inherited, depth + 1)
        )
    return [outer | value if outer else value]


def _is_by_column(value: Record, wanted: Wanted) -> bool:
    """Such as {"text": ["hi", "bye"], "label": ["greet", "leave"]}."""
    lengths = {len(field) if isinstance(field, list) else 0 for field in value.values()}
    return (
        len(value) > 1
        and len(lengths) == 1
        and 0 not in lengths
        and any(wanted.is_text(key) and isinstance(value[key][0], str) for key in value)
    )


def _unnamed(value: Any, wanted: Wanted) -> Record:
    """A text, or a pair: a text and its intent or, in a log, a side and its text."""
    text = wanted.text_column or "text"
    match value:
        case [str(side), str(said)] if not wanted.labelled and side_of(side):
            return {"role": side, text: said}
        case [str(said), str(intent)] if wanted.labelled:
            return {text: said, wanted.intent_column or "intent": intent}
    return {text: value}


def _with_parts_joined(record: Record) -> Record:
    """One message may come as a list of texts, pictures and the like."""
    for key in _PARTS:
        if isinstance(parts := record.get(key), list):
            flat = (_flat(part) if isinstance(part, dict) else {"text": part} for part in parts)
            texts = (part.get("text", part.get("text.content")) for part in flat)
            if said := "\n".join(text for text in texts if isinstance(text, str)):
                return {name: one for name, one in record.items() if name != key} | {
                    "content": said
                }
    return record


def _what_the_list_is(value: Record, key: str, wanted: Wanted) -> Record:
    """A list of texts may be named as an intent is, and a list of turns is a conversation."""
    if not wanted.labelled:
        return {"conversation": value["id"]} if "id" in value and _last(key) in _TURNS else {}
    # As in {"name": "greet", "examples": [...]}, or {"greet": {"examples": [...]}}.
    name = value.get("name") or value.get("displayName") or key.rpartition(".")[0]
    name = name.removeprefix("intents.") if isinstance(name, str) else ""
    return {"list name": name} if name and value[key] and isinstance(value[key][0], str) else {}


def _wrapped_lists(value: Record, wanted: Wanted) -> list[str]:
    if any(isinstance(field, str) and wanted.is_text(key) for key, field in value.items()):
        return []
    lists = [key for key, field in value.items() if isinstance(field, list)]
    is_sole = len(value) == 1 and all(
        "." not in key and value[key] and type(value[key][0]) is dict for key in lists
    )
    wrappers = _WRAPPERS | {"text"} if wanted.labelled else _WRAPPERS
    outermost = [key for key in lists if is_sole or plain(key) in wrappers]
    return outermost or [key for key in lists if "." in key and _last(key) in _WRAPPERS]


def _last(key: str) -> str:
    return plain(key.rpartition(".")[2])


def _flat(record: Record, prefix: str = "", depth: int = 1) -> Record:
    """Nested objects become dotted keys."""
    flat: Record = {}
    for key, field in record.items():
        if isinstance(field, dict) and depth < _DEEPEST_KEY:
            flat |= _flat(field, f"{prefix}{key}.", depth + 1)
        else:
            flat[prefix + key] = field
    return flat


def _tables(
    records: Iterable[tuple[int, Record]], file: str, unit: str, wanted: Wanted
) -> Iterator[Table]:
    """One table, and another each time that a known key shows up for the first time."""
    head, records = peek(records)
    columns = list(dict.fromkeys(key for _, record in head for key in record))
    seen = set(columns)

    def widen(numbered: tuple[int, Record]) -> int:
        if not seen.issuperset(numbered[1]):
            columns.extend(key for key in numbered[1] if key not in seen and wanted.reads(key))
            seen.update(columns)
        return len(columns)

    for width, group in groupby(records, widen):
        check_width(width, file)
        keys = columns[:width]
        text, intent = wanted.find(keys, file)
        used = [key for at, key in enumerate(keys) if at in (text, intent) or wanted.reads(key)]
        yield Table(
            "JSON",
            file,
            unit,
            _rows(group, used),
            used,
            used.index(keys[text]),
            None if intent is None else used.index(keys[intent]),
        )


def _rows(records: Iterable[tuple[int, Record]], keys: list[str]) -> Iterator[tuple[int, list]]:
    for number, record in records:
        yield number, [record.get(key, "") for key in keys]

"""Turns JSON records into tables."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from intentry.data.columns import Wanted, plain
from intentry.data.files.json_values import json_values
from intentry.data.files.sources import Source
from intentry.data.tables.table import Table, check_width, grid_table, peek

Record = dict[str, Any]

_TURNS = {"turns", "messages", "conversationitems", "transcript", "comments", "dialogue", "dialog"}
# Keys under which a list of records or messages is usually wrapped.
_WRAPPERS = {
    *("data", "records", "rows", "items", "results", "logs", "train", "dev", "val", "test"),
    *("conversations", "conversation", "turns", "messages", "texts", "sentences"),
    *("intents", "examples", "utterances", "phrases", "trainingphrases", "patterns"),
    *("samples", "examplesentences", "chats", "history", "events", *_TURNS),
}
_DEEPEST_KEY = 3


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
        return [{**outer, wanted.text_column or "text": value}]
    kinds = set(map(type, value.values()))
    if list in kinds and depth < _DEEPEST_KEY and (lists := _wrapped_lists(value, wanted)):
        around = outer | {key: field for key, field in value.items() if key not in lists}
        around = _flat({key: field for key, field in around.items() if not wanted.is_text(key)})
        around = {key: field for key, field in around.items() if wanted.knows(key)}
        around |= _what_the_list_is(value, lists, wanted)
        return (
            record
            for key in lists
            for item in value[key]
            for record in _records(item, wanted, around, depth + 1)
        )
    record = _flat(value) if dict in kinds else value
    return [outer | record if outer else record]


def _what_the_list_is(value: Record, lists: list[str], wanted: Wanted) -> Record:
    """A list of texts may be named as an intent is, and a list of turns is a conversation."""
    items = value[lists[0]]
    if wanted.labelled:
        name = value.get("name") or value.get("displayName")
        return {"list name": name} if name and items and isinstance(items[0], str) else {}
    return {"conversation": value["id"]} if "id" in value and plain(lists[0]) in _TURNS else {}


def _wrapped_lists(value: Record, wanted: Wanted) -> list[str]:
    if any(isinstance(field, str) and wanted.is_text(key) for key, field in value.items()):
        return []
    return [
        key
        for key, field in value.items()
        if isinstance(field, list)
        and (plain(key) in _WRAPPERS or (len(value) == 1 and field and type(field[0]) is dict))
    ]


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

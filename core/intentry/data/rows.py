"""Turns a table's rows into examples or log records."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from intentry.data import columns, limits
from intentry.data.files.sources import row_too_long
from intentry.data.records import OUT_OF_SCOPE, Example, LogRecord
from intentry.data.tables.table import Table, peek
from intentry.data.tally import Tally
from intentry.errors import InputError

_USERS = {"user", "customer", "human", "visitor", "client", "enduser", "in", "inbound", "incoming"}
_BOTS = {"bot", "chatbot", "assistant", "agent", "system", "ai", "tool", "operator"}
_BOTS |= {"out", "outbound", "outgoing"}
_THUMBS = {
    **dict.fromkeys(("positive", "up", "thumbsup", "like", "good", "yes", "true", "1", "👍"), True),
    **dict.fromkeys(("negative", "down", "thumbsdown", "dislike", "bad", "no", "false"), False),
    **dict.fromkeys(("0", "-1", "👎"), False),
}
_SURROGATE = re.compile("[\ud800-\udfff]")  # half an emoji, left where a logger cut a message


def examples_in(table: Table, tally: Tally, out_of_scope: list[str]) -> Iterator[Example]:
    if table.intent is None:
        raise InputError(f"{table.file} is a log ({table.format}): it has no intent labels.")
    for number, cells in table.rows:
        text, label = _message(cells, table, number), cells[table.intent]
        if isinstance(label, list) and len(label) == 1:
            label = label[0]
        intent = _clean(label)
        if not text:
            tally.skip("with no text", table, number)
        elif intent is None:
            tally.skip("whose intent is not one name", table, number)
        elif not intent and label is not None:
            tally.skip("with no intent", table, number)
        else:
            known = intent if intent not in ("", OUT_OF_SCOPE, *out_of_scope) else None
            yield Example(text, known, table.location(number))


def records_in(table: Table, tally: Tally, customer: list[str]) -> Iterator[LogRecord]:
    """A row with blank text is kept, so that results line up with the file's rows."""
    head, rows = peek(table.rows)
    role = _column(table, columns.ROLE)
    timestamp = _column(table, columns.TIMESTAMP)
    conversation = _column(table, columns.CONVERSATION)
    prediction = _column(table, columns.PREDICTION)
    confidence = _column(table, columns.CONFIDENCE)
    feedback = _column(table, columns.FEEDBACK)
    why_skip = _role_filter(
        [] if role is None else [_clean(cells[role]) for _, cells in head], customer
    )
    for number, cells in rows:
        if role is not None and (reason := why_skip(_clean(cells[role]))):
            tally.skip(reason, table, number)
        elif (text := _message(cells, table, number)) is None:
            tally.skip("whose message is not text", table, number)
        elif not text and role is not None and not cells[role]:  # such as a row of totals
            tally.skip("with no sender and no text", table, number)
        else:
            tally.blank += not text
            yield LogRecord(
                text,
                None if timestamp is None else _clean(cells[timestamp]) or None,
                None if conversation is None else _shared(_clean(cells[conversation])),
                None if prediction is None else _shared(_clean(cells[prediction])),
                None if confidence is None else _probability(_clean(cells[confidence])),
                None if feedback is None else _thumbs_up(_clean(cells[feedback])),
            )


def _column(table: Table, names: columns.Names) -> int | None:
    return next((at for at in columns.matching(table.columns, names) if at != table.text), None)


def _message(cells: Sequence[Any], table: Table, number: int) -> str | None:
    text = _clean(cells[table.text])
    if text and len(text) > limits.MAX_ROW_CHARACTERS:
        raise row_too_long(table.location(number))
    return text


def _clean(cell: Any) -> str | None:
    """A cell as text without the spaces around it; None for a list or an object."""
    if type(cell) is not str:
        if isinstance(cell, list | dict):
            return None
        return "" if cell is None else str(cell).lower()  # JSON's true and false
    if "\0" in cell:
        cell = cell.replace("\0", "")
    return (cell if cell.isascii() else _SURROGATE.sub("\ufffd", cell)).strip()


def _role_filter(
    first_roles: list[str | None], customer: list[str]
) -> Callable[[str | None], str | None]:
    """Gives the reason to skip a row. A column that never says "user" may hold people's names."""
    names_users = any(columns.plain(role or "") in _USERS for role in first_roles)

    @lru_cache(maxsize=1024)
    def why_skip(role: str | None) -> str | None:
        if customer:
            return None if role in customer else "not from the user"
        role = columns.plain(role or "")
        if role == "button":
            return "from a button"
        if role in _BOTS or (names_users and role and role not in _USERS):
            return "not from the user"
        return None

    return why_skip


@lru_cache(maxsize=4096)
def _shared(value: str | None) -> str | None:
    """One string object for the many rows that repeat a value."""
    return value or None


@lru_cache(maxsize=4096)
def _probability(value: str | None) -> float | None:
    try:
        number = float((value or "").replace(",", ".").removesuffix("%"))
    except ValueError:
        return None
    if number > 1 or (value or "").endswith("%"):
        number /= 100
    return number if 0 <= number <= 1 else None


@lru_cache(maxsize=256)
def _thumbs_up(value: str | None) -> bool | None:
    return _THUMBS.get(value or "", _THUMBS.get(columns.plain(value or "")))

"""Reads one cell as text, as a probability or as a thumb."""

from functools import lru_cache
from typing import Any

from intentry.data import columns, limits
from intentry.data.annotations import AnnotatedText, well_formed
from intentry.data.files.sources import row_too_long
from intentry.data.tables.table import Skipped, Table

_THUMBS = {
    **dict.fromkeys(("positive", "up", "thumbsup", "like", "good", "yes", "true", "1", "👍"), True),
    **dict.fromkeys(("negative", "down", "thumbsdown", "dislike", "bad", "no", "false"), False),
    **dict.fromkeys(("0", "-1", "👎"), False),
}


def clean(cell: Any) -> str | None:
    """A cell as text without the spaces around it; None for a list, an object or a skipped row."""
    if type(cell) is not str:
        if isinstance(cell, AnnotatedText):
            return clean(cell.text)
        if isinstance(cell, list | dict | Skipped):
            return None
        return "" if cell is None else str(cell).lower()  # JSON's true and false
    if "\0" in cell:
        cell = cell.replace("\0", "")
    return (cell if cell.isascii() else well_formed(cell)).strip()


def message(cell: Any, table: Table, number: int) -> str | None:
    text = clean(cell)
    if text and len(text) > limits.MAX_ROW_CHARACTERS:
        raise row_too_long(table.location(number))
    return text


@lru_cache(maxsize=4096)
def shared(value: str | None) -> str | None:
    """One string object for the many rows that repeat a value."""
    return value or None


@lru_cache(maxsize=4096)
def probability(value: str | None) -> float | None:
    try:
        number = float((value or "").replace(",", ".").removesuffix("%"))
    except ValueError:
        return None
    if number > 1 or (value or "").endswith("%"):
        number /= 100
    return number if 0 <= number <= 1 else None


@lru_cache(maxsize=256)
def thumbs_up(value: str | None) -> bool | None:
    return _THUMBS.get(value or "", _THUMBS.get(columns.plain(value or "")))

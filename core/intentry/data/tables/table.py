"""The one shape that every format is read into, and how a grid of cells becomes it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from intentry.data import limits
from intentry.data.columns import Wanted, listing
from intentry.data.sides import side_of
from intentry.errors import InputError, LimitError

HEAD_ROWS = 1000  # looked at to work out a file's layout
_HEADER_WITHIN = 30  # rows

GridRow = tuple[int, list[str]]  # the row's number, and its cells


@dataclass(frozen=True)
class Skipped:
    """Stands in for the text of a row that an importer leaves out, so that it is counted."""

    reason: str  # follows a count: "Skipped 3 written as a pattern"


@dataclass(frozen=True)
class Table:
    """Numbered rows, each with a cell for every column.

    A missing value is "". None is an explicit null: as an intent, it means out of scope.
    """

    format: str
    file: str
    unit: str  # what the numbers count: "row", "line", ...
    rows: Iterable[tuple[int, Sequence[Any]]]
    columns: Sequence[str] = ("text", "label")
    text: int = 0
    intent: int | None = 1
    titles: Sequence[int] = ()  # numbers of the rows above the header
    literal: bool = False  # whether the texts are known to hold no HTML

    def location(self, number: int) -> str:
        return f"{self.file}, {self.unit} {number}"


def peek(rows: Iterable[Any], count: int = HEAD_ROWS) -> tuple[list[Any], Iterator[Any]]:
    """The first rows, and an iterator that still gives them all."""
    rest = iter(rows)
    head = list(islice(rest, count))
    return head, chain(head, rest)


def filled(rows: Iterable[GridRow]) -> Iterator[GridRow]:
    return (row for row in rows if "".join(row[1]).strip())


def find_header(head: list[GridRow], wanted: Wanted) -> tuple[int, int]:
    """The header's index among the non-empty rows and its count of known names, or (-1, 0)."""
    best = (-1, 0)
    for index, (_, cells) in enumerate(head[:_HEADER_WITHIN]):
        # Below a header, "user" and "bot" are values.
        names = [cell for cell in cells if best[0] < 0 or wanted.is_text(cell) or not side_of(cell)]
        known = sum(map(wanted.knows, names))
        if known > best[1] and (known > 1 or _is_header_with_one_name(head, index, wanted)):
            best = (index, known)
    return best


def usual_width(head: list[GridRow]) -> tuple[int, float]:
    """The commonest number of cells in a row, and the share of rows that have it."""
    width, count = Counter(len(cells) for _, cells in head).most_common(1)[0]
    return width, count / len(head)


def grid_table(
    format: str, file: str, grid: Iterable[GridRow], wanted: Wanted, separator: str | None = None
) -> Table:
    """Find a grid's header and columns. `separator` is what parted the cells, in a text file."""
    head, rows = peek(filled(grid))
    if not head:
        return Table(format, file, "row", ())
    index, _ = find_header(head, wanted)
    if index >= 0:
        header = head[index][1]
        check_width(len(header), file)
        text, intent = wanted.find([cell.strip() for cell in header], file)
        rows = (row for row in islice(rows, index + 1, None) if row[1] != header)
    else:
        format += " with no header"
        header = [""] * (usual_width(head)[0] if separator else max(len(row[1]) for row in head))
        check_width(len(header), file)
        text, intent = _columns_without_header(head, len(header), file, wanted)
    fitted = _fit(rows, len(header), text, separator, file)
    titles = [number for number, _ in head[: max(index, 0)]]
    return Table(format, file, "row", fitted, header, text, intent, titles)


def check_width(columns: int, file: str) -> None:
    if columns > limits.MAX_COLUMNS:
        raise LimitError(f"{file} has more than the limit of {limits.MAX_COLUMNS:,} columns.")


def _is_header_with_one_name(head: list[GridRow], index: int, wanted: Wanted) -> bool:
    """Tell a header from data that happens to hold a word such as "question" or "time"."""
    number, cells = head[index]
    if cells[1:] and cells[1].startswith(" ") and usual_width(head)[0] == 1:
        return False  # a sentence with a comma
    if index > 0:
        after_gap = index == 1 and number > head[0][0] + 1
        after_title = all(_used(above) < _used(cells) for _, above in head[:index])
        if not any(map(wanted.is_text, cells)) or not (after_gap or after_title):
            return False
    elif _used(cells) == 1 and not any(map(wanted.is_text, cells)):
        return False
    return not any(
        cell == below and cell.strip() and not wanted.is_text(cell)
        for _, later in head[index + 1 :]
        if later != cells
        for cell, below in zip(cells, later, strict=False)
    )


def _used(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _columns_without_header(
    head: list[GridRow], width: int, file: str, wanted: Wanted
) -> tuple[int, int | None]:
    """Accept a lone column of messages, or texts beside labels as Watson writes them."""
    whole = [cells + [""] * (width - len(cells)) for _, cells in head if len(cells) <= width]
    values = {
        column: found
        for column in range(width)
        if (found := [cell for cells in whole if (cell := cells[column].strip())])
    }
    if wanted.text_column is None and wanted.intent_column is None:
        if len(values) == 1 and not wanted.labelled:
            return min(values), None
        if len(values) == 1:
            raise InputError(
                f"{file} has one column, starting {listing(values[min(values)][:1])}. Labelled "
                "examples need a text column and an intent column; a log goes after --logs."
            )
        if len(values) == 2:
            text, intent = sorted(values, key=lambda column: -_wordiness(values[column]))
            if _are_examples(values[text], values[intent]):
                return text, intent
    first = next((cells for cells in whole if _used(cells) > 1), head[0][1])
    return wanted.find(first, file)


def _wordiness(values: list[str]) -> float:
    """Higher for messages than for labels: more distinct values, then more spaces."""
    return len(set(values)) + sum(" " in value for value in values) / (len(values) + 1)


def _are_examples(texts: list[str], labels: list[str]) -> bool:
    has_words = sum(any(map(str.isalpha, text)) for text in texts) * 2 > len(texts)
    # An unknown header must not be taken for an example.
    first_is_data = labels[0] in labels[1:] or (texts[0].count(" ") >= 2 and " " not in labels[0])
    return has_words and first_is_data


def _fit(
    rows: Iterable[GridRow], width: int, text: int, separator: str | None, file: str
) -> Iterator[GridRow]:
    for row in rows:
        number, cells = row
        surplus = len(cells) - width
        if surplus < 0:
            cells += [""] * -surplus
        elif surplus and separator:
            # People type "yes, please" without quotes; a space after the comma gives it away.
            pieces = cells[text : text + surplus + 1]
            if all(piece[:1] == " " and piece.strip() for piece in pieces[1:]):
                cells[text : text + surplus + 1] = [separator.join(pieces)]
            elif width == 1:
                cells[:] = [separator.join(pieces).rstrip(separator)]
            elif _used(cells[width:]):
                raise InputError(
                    f"{file}, row {number} has {len(cells)} cells where the table has {width}. "
                    f"Put double quotes around text that holds {separator!r}."
                )
        yield row

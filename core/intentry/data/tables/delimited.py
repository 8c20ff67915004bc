"""CSV, TSV and plain text, as programs write them and as people type them."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from intentry.data import limits
from intentry.data.columns import Wanted
from intentry.data.files.sources import Source
from intentry.data.tables.formulas import restore
from intentry.data.tables.table import (
    GridRow,
    Table,
    filled,
    find_header,
    grid_table,
    peek,
    usual_width,
)
from intentry.errors import InputError

_FORMATS = {",": "CSV", "\t": "TSV", ";": "semicolon CSV", "|": "bar-separated CSV"}
_TABLE_SUFFIXES = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
_LINES_SNIFFED = 200
_LINES_IN_A_TSV_ROW = 50  # past this, a stray quote mark is likelier, and its lines are read again
_SPACES_AFTER_QUOTE = re.compile(r'" +(?=[,;|\t\r\n]|$)')
_NEEDS_QUOTES = re.compile(r'[",\t\r\n]')

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_ROW_CHARACTERS))


@dataclass(frozen=True, order=True)
class _Fit:
    """How well a separator explains the first lines; the greatest wins."""

    names: int  # known column names in the header
    regular: float  # share of rows with the usual number of cells, if that is two or more
    expected: bool  # the file's extension names this separator
    rank: int
    separator: str


def delimited_table(source: Source, wanted: Wanted) -> Table:
    head, lines = peek(source.lines(), _LINES_SNIFFED)
    sample = "".join(head)
    if sample.count("\0") * 20 > len(sample) + 40:
        raise InputError(f"{source.name} is not text. Give CSV, Excel, JSON or plain text.")
    fit = max(_try(separator, head, source, wanted) for separator in _FORMATS)
    if not _is_table(fit, sum(bool(line.strip()) for line in head), source, wanted):
        rows = ((number, (line,)) for number, line in enumerate(lines, 1) if not line.isspace())
        return Table("plain text", source.name, "line", rows, ["text"], 0, None, literal=True)
    separator = fit.separator
    if not fit.names and fit.regular < 0.5:
        separator = _TABLE_SUFFIXES.get(source.suffix, ",")
    grid = _split(lines, separator, source.name)
    return grid_table(_FORMATS[separator], source.name, grid, wanted, separator)


def _try(separator: str, lines: list[str], source: Source, wanted: Wanted) -> _Fit:
    head: list[GridRow] = []
    with suppress(InputError):  # a wrong separator, or the sample's end, can break a quoted cell
        head.extend(filled(_split(lines, separator, source.name)))
    index, names = find_header(head, wanted)
    width, share = usual_width(head[max(index, 0) :]) if head else (0, 0.0)
    if index >= 0 and len(head[index][1]) == 1:
        width = 1
    expected = _TABLE_SUFFIXES.get(source.suffix, ",") == separator
    rank = -list(_FORMATS).index(separator)
    return _Fit(names, share if width > 1 else 0.0, expected, rank, separator)


def _is_table(fit: _Fit, lines: int, source: Source, wanted: Wanted) -> bool:
    if wanted.labelled or source.suffix in _TABLE_SUFFIXES:
        return True
    if wanted.text_column and (fit.names or wanted.text_column.isdecimal()):
        return True
    if source.suffix == ".txt":  # messages, unless it is what a spreadsheet saves under that name
        tabs_throughout = fit.separator == "\t" and fit.regular == 1 and lines > 2
        return (fit.names > 1 and fit.regular > 0.5) or tabs_throughout
    return fit.names > 0 or (fit.regular == 1 and lines > 2)


def _split(lines: Iterable[str], separator: str, file: str) -> Iterator[GridRow]:
    remaining = _Rewindable(lines)
    quotes_everything = False
    for number, line in enumerate(remaining, 1):
        cells = None
        if '"' in line:
            quotes_everything |= number == 1 and line.count('"') == 2 * (line.count(separator) + 1)
            cells, taken = _unquote(line, remaining, separator)
            if separator == "\t" and not (cells and (quotes_everything or _was_quoted(cells))):
                cells = None
                remaining.rewind(taken[1:])
            elif cells is None and len(taken) > 1:
                raise InputError(
                    f"{file}, row {number} opens a double quote that does not close within the "
                    f"limit of {limits.MAX_ROW_CHARACTERS:,} characters a row, or closes in the "
                    'middle of a cell. Write a quote mark inside quoted text as "".'
                )
        if cells is None:
            cells = line.rstrip("\r\n").split(separator)
        if separator != "\t" and ("'" in line or '"' in line):
            cells = [restore(cell) for cell in cells]
        yield number, cells


def _unquote(line: str, more: Iterable[str], separator: str) -> tuple[list[str] | None, list[str]]:
    """Parse the row that starts at `line`: its cells (None if it is not CSV), and its lines."""
    taken = [line]

    def feed() -> Iterator[str]:
        yield line
        size = len(line)
        for following in more:
            taken.append(following)
            size += len(following)
            too_many = separator == "\t" and len(taken) > _LINES_IN_A_TSV_ROW
            if too_many or size > limits.MAX_ROW_CHARACTERS:
                return
            yield following

    # Spaces are dropped only before an opening quote: elsewhere they mark a comma in prose.
    spaced = f'{separator} "' in line and (line[0] == '"' or line.rstrip()[-1] == '"')
    with suppress(csv.Error):
        reader = csv.reader(feed(), delimiter=separator, skipinitialspace=spaced, strict=True)
        return next(reader), taken
    with suppress(csv.Error):
        tidy = [_SPACES_AFTER_QUOTE.sub('"', part) for part in taken]
        reader = csv.reader(tidy, delimiter=separator, skipinitialspace=spaced, strict=True)
        return next(reader), taken
    return None, taken


def _was_quoted(cells: list[str]) -> bool:
    """In TSV, quote marks are text, unless they wrap what a spreadsheet would have to wrap."""
    swallowed_rows = any("\n" in cell and "\t" in cell for cell in cells)
    return not swallowed_rows and any(_NEEDS_QUOTES.search(cell) for cell in cells)


class _Rewindable:
    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = iter(lines)
        self._returned: list[str] = []

    def __iter__(self) -> _Rewindable:
        return self

    def __next__(self) -> str:
        return self._returned.pop() if self._returned else next(self._lines)

    def rewind(self, lines: list[str]) -> None:
        self._returned += reversed(lines)

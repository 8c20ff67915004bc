"""Excel workbooks."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time
from typing import IO, Any

import openpyxl
from openpyxl.cell.cell import ERROR_CODES
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from intentry.data import limits
from intentry.data.columns import Wanted
from intentry.data.tables.table import GridRow, Table, filled, find_header, grid_table, peek
from intentry.errors import InputError, LimitError

_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')
_LAST_ROW = 1_048_576


def workbook_tables(
    name: str, file: IO[bytes], wanted: Wanted, ignored: list[str]
) -> Iterator[Table]:
    """Every visible sheet that reads as a table. The others are added to `ignored`."""
    with _parsing(name):
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    sheets = []
    for sheet in book.worksheets:
        head, grid = peek(filled(_grid(sheet, file, name)))
        if head and sheet.sheet_state == "visible":
            sheets.append((sheet.title, find_header(head, wanted)[1] > 0, grid))
        elif head:
            ignored.append(f"hidden sheet {sheet.title!r}")
    any_header = any(has_header for _, has_header, _ in sheets)
    tables, errors = [], []
    for title, has_header, grid in sheets:
        try:
            if has_header or not any_header:
                where = f"{name}, sheet {title!r}" if len(sheets) > 1 else name
                tables.append(grid_table("Excel", where, grid, wanted))
                continue
        except InputError as error:
            errors.append(error)
        ignored.append(f"sheet {title!r}")
    if errors and not tables:
        raise errors[0]
    yield from tables


@contextmanager
def _parsing(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            yield
    except Exception as error:  # openpyxl lets through whatever its XML and zip readers raise
        raise InputError(f"{name} is not a readable Excel workbook ({error}).") from None


def _grid(sheet: Any, file: IO[bytes], name: str) -> Iterator[GridRow]:
    with _parsing(name):
        merged = _merged_downwards(sheet, file)
    sheet.reset_dimensions()  # some programs record a wrong size
    rows = sheet.iter_rows(values_only=True)
    spreading: dict[int, tuple[int, str]] = {}  # column -> last row and value of a merged cell
    cells_read = 0
    for number in range(1, _LAST_ROW + 1):
        with _parsing(name):
            values = next(rows, None)
        if values is None:
            return
        cells_read += len(values) + len(spreading)
        if cells_read > limits.MAX_SHEET_CELLS:
            raise LimitError(
                f"{name} has a sheet over the limit of {limits.MAX_SHEET_CELLS:,} cells, counting "
                "empty ones that are formatted. Save it as CSV."
            )
        cells = ["" if value is None else _cell(value) for value in values]
        for column, last in merged.get(number, ()):
            spreading[column] = (last, cells[column] if column < len(cells) else "")
        spreading = {column: span for column, span in spreading.items() if span[0] >= number}
        for column, (_, value) in spreading.items():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = value
        yield number, cells


def _merged_downwards(sheet: Any, file: IO[bytes]) -> dict[int, list[tuple[int, int]]]:
    """For each row, the column and last row of the cells that are merged with those below.

    People merge one intent's cell over its examples. openpyxl's streaming mode leaves that out.
    """
    merged: dict[int, list[tuple[int, int]]] = {}
    with zipfile.ZipFile(file) as archive:
        for reference in _MERGED.findall(archive.read(sheet._worksheet_path)):
            left, top, right, bottom = range_boundaries(reference.decode())
            if left == right:
                merged.setdefault(top, []).append((left - 1, bottom))
    return merged


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()  # as the sheet shows it
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, date | time):
        return value.isoformat()
    if value in ERROR_CODES:
        return ""
    return unescape(str(value))  # Excel stores a carriage return as _x000D_

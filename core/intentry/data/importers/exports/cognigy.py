"""Cognigy's intents CSV, whose rows are an intent, one of its properties and that one's value."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from intentry.data.columns import Wanted, plain
from intentry.data.definitions import Definitions
from intentry.data.files.documents import Document
from intentry.data.importers.interface import Importer
from intentry.data.tables.delimited import delimited_table
from intentry.data.tables.table import Table

_EXAMPLE_CELL = re.compile(r'(?:^|[,;\t])[" ]*+exampleSentence[" ]*+(?:[,;\t]|$)', re.M | re.I)
_EXAMPLE = "examplesentence"


def _read(files: list[Document], _definitions: Definitions) -> Iterator[Table]:
    for file in files:
        rows = list(delimited_table(file, Wanted(True, "3", "1")).rows)
        kind, intent, text = _columns([cells for _, cells in rows])
        examples = (
            (number, (cells[text], None if cells[intent] == "rejectIntent" else cells[intent]))
            for number, cells in rows
            if plain(cells[kind]) == _EXAMPLE
        )
        yield Table("Cognigy CSV", file.name, "row", examples)


def _columns(rows: list[Sequence[Any]]) -> tuple[int, int, int]:
    """The property's, the intent's and the value's. Intents repeat, and have fewer words."""
    found = Counter(
        at for cells in rows for at, cell in enumerate(cells) if plain(cell) == _EXAMPLE
    )
    kind = max(found, key=found.__getitem__, default=1)
    examples = [cells for cells in rows if plain(cells[kind]) == _EXAMPLE]
    first, second = [at for at in range(3) if at != kind][:2]

    def variety(column: int) -> tuple[int, int]:
        cells = [row[column] or "" for row in examples]
        return len(set(cells)), sum(len(cell.split()) for cell in cells)

    return (kind, first, second) if variety(first) <= variety(second) else (kind, second, first)


IMPORTER = Importer(lambda file: len(_EXAMPLE_CELL.findall(file.start)) > 1, _read)

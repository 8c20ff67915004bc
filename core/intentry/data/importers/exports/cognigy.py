"""Cognigy's intents CSV, whose rows are an intent, one of its properties and that one's value."""

import re
from collections.abc import Iterator

from intentry.data.columns import Wanted, plain
from intentry.data.definitions import Definitions
from intentry.data.files.documents import Document
from intentry.data.importers.interface import Importer
from intentry.data.tables.delimited import delimited_table
from intentry.data.tables.table import Table

_EXAMPLE_ROW = re.compile(r'^[^,;\t\n]++([,;\t])[" ]*exampleSentence[" ]*\1', re.MULTILINE)


def _read(files: list[Document], _: Definitions) -> Iterator[Table]:
    for file in files:
        rows = (
            (number, (cells[2], None if cells[0] == "rejectIntent" else cells[0]))
            for number, cells in delimited_table(file, Wanted(True, "3", "1")).rows
            if plain(cells[1]) == "examplesentence"
        )
        yield Table("Cognigy CSV", file.name, "row", rows)


IMPORTER = Importer(lambda file: len(_EXAMPLE_ROW.findall(file.start)) > 1, _read)

"""A Jovo model, whose templates are as Alexa's. Version 3 has lists where 4 has objects."""

from collections.abc import Iterator
from typing import Any

from intentry.data.definitions import Definitions
from intentry.data.files.documents import Document
from intentry.data.importers.exports.amazon import template_rows
from intentry.data.importers.interface import (
    Importer,
    at,
    entries,
    examples_table,
    list_at,
    text_at,
)
from intentry.data.importers.templates import SlotFiller
from intentry.data.tables.table import Table


def _read(files: list[Document], definitions: Definitions) -> Iterator[Table]:
    for file in files:
        model = file.object()
        for kind in _named(model, "inputTypes", "entityTypes"):
            for one in list_at(kind, "values"):
                value = at(one, "value") or one
                definitions.add_value(at(kind, "name"), value, list_at(one, "synonyms"))
        filler = SlotFiller(definitions)
        rows = [
            row
            for intent in _named(model, "intents")
            for row in template_rows(
                {"name": text_at(intent, "name"), "samples": list_at(intent, "phrases")},
                _named(intent, "inputs", "entities"),
                filler,
            )
        ]
        yield examples_table("Jovo", file, rows)


def _named(parent: Any, *keys: str) -> list[Any]:
    listed = [one for key in keys for one in list_at(parent, key)]
    keyed = [pair for key in keys for pair in entries(parent, key).items()]
    return listed + [one | {"name": name} for name, one in keyed if isinstance(one, dict)]


IMPORTER = Importer(lambda file: file.has("invocation", "intents"), _read)

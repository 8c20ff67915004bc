"""A Voiceflow project's .vf file."""

import re
from collections.abc import Iterator
from typing import Any

from intentry.data.annotations import AnnotatedText, unmarked
from intentry.data.definitions import Definitions
from intentry.data.files.documents import Document
from intentry.data.importers.interface import (
    Importer,
    at,
    examples_table,
    list_at,
    objects,
    text_at,
)
from intentry.data.importers.templates import SlotFiller
from intentry.data.tables.table import Table

_SLOT = re.compile(r"\{\{\[([^\[\]{}]*+)\]\.[^\[\]{}]*+\}\}")  # {{[name].key}}


def _read(files: list[Document], definitions: Definitions) -> Iterator[Table]:
    for file in files:
        model = at(file.object(), "version.platformData")
        for slot in list_at(model, "slots"):
            for line in list_at(slot, "inputs"):
                value, *synonyms = str(line).split(",")
                definitions.add_value(at(slot, "name"), value, synonyms)
        rows = _rows(objects(model, "intents", file), SlotFiller(definitions))
        yield examples_table("Voiceflow", file, rows)


def _rows(intents: list[Any], filler: SlotFiller) -> Iterator[tuple[AnnotatedText, str | None]]:
    for intent in intents:
        name = text_at(intent, "name")
        for one in list_at(intent, "inputs"):
            text = unmarked(text_at(one, "text"), _SLOT, lambda slot: filler.fill(slot[1], slot[1]))
            yield text, None if name == "None" else name


IMPORTER = Importer(lambda file: file.has("version.platformData.intents"), _read)

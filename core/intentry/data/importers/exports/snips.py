"""A Snips NLU data set in JSON."""

from collections.abc import Iterator
from typing import Any

from intentry.data.annotations import AnnotatedText, joined, marked
from intentry.data.definitions import Definitions
from intentry.data.files.documents import Document
from intentry.data.importers.interface import (
    Importer,
    at,
    entries,
    examples_table,
    list_at,
    objects,
    text_at,
)
from intentry.data.tables.table import Table


def _recognises(file: Document) -> bool:
    return file.has("language", "entities") and any(
        key.startswith("intents.") and key.endswith(".utterances") and key.count(".") > 1
        for key in file.outline
    )


def _read(files: list[Document], definitions: Definitions) -> Iterator[Table]:
    for file in files:
        document = file.object()
        for name, entity in entries(document, "entities").items():
            for one in list_at(entity, "data"):
                definitions.add_value(name, at(one, "value"), list_at(one, "synonyms"))
        rows = [
            (joined(map(_piece, objects(utterance, "data", file))), name)
            for name, intent in entries(document, "intents").items()
            for utterance in objects(intent, "utterances", file)
        ]
        yield examples_table("Snips", file, rows)


def _piece(part: dict[str, Any]) -> AnnotatedText:
    entity, slot = text_at(part, "entity"), text_at(part, "slot_name")
    return marked(text_at(part, "text"), slot if entity.startswith("snips/") else entity, role=slot)


IMPORTER = Importer(_recognises, _read)

"""A version of a Genesys Cloud NLU domain."""

from collections.abc import Iterator
from typing import Any

from intentry.data.annotations import AnnotatedText, joined, marked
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
from intentry.data.tables.table import Table


def _read(files: list[Document], definitions: Definitions) -> Iterator[Table]:
    for file in files:
        domain = file.object()
        kinds = {text_at(one, "name"): one for one in list_at(domain, "entityTypes")}
        for entity in list_at(domain, "entities"):
            mechanism = at(kinds.get(text_at(entity, "type")), "mechanism")
            for item in list_at(mechanism, "items"):
                name, value = at(entity, "name"), at(item, "value")
                if at(mechanism, "type") == "Regex":
                    definitions.add_pattern(name, value)
                else:
                    definitions.add_value(name, value, list_at(item, "synonyms"))
        rows = [
            (joined(map(_piece, objects(utterance, "segments", file))), text_at(intent, "name"))
            for intent in objects(domain, "intents", file)
            for utterance in objects(intent, "utterances", file)
        ]
        yield examples_table("Genesys", file, rows)


def _piece(segment: dict[str, Any]) -> AnnotatedText:
    return marked(text_at(segment, "text"), text_at(segment, "entity.name"))


IMPORTER = Importer(
    lambda file: file.has_any("intents.utterances.segments", "intents.entityNameReferences"), _read
)

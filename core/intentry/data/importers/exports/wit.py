"""A Wit.ai app."""

from collections.abc import Iterator
from typing import Any

from intentry.data.annotations import with_spans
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


def _recognises(file: Document) -> bool:
    return file.has("utterances.text", "utterances.traits")


def _read(files: list[Document], definitions: Definitions) -> Iterator[Table]:
    for file in files:
        folder = file.path.parent.name if file.is_json else None
        if folder == "entities":
            for one in list_at(entity := file.object(), "keywords"):
                definitions.add_value(
                    at(entity, "name"), at(one, "keyword"), list_at(one, "synonyms")
                )
        elif folder == "utterances" or _recognises(file):
            yield examples_table(
                "Wit.ai", file, map(_row, objects(file.object(), "utterances", file))
            )


def _row(utterance: dict[str, Any]) -> tuple[Any, str | None]:
    """An utterance with no intent is out of scope."""
    spans = []
    for span in list_at(utterance, "entities"):
        entity, _, role = text_at(span, "entity").removeprefix("wit$").partition(":")
        spans.append(
            {"start": at(span, "start"), "end": at(span, "end"), "entity": entity, "role": role}
        )
    return with_spans(utterance.get("text"), spans), text_at(utterance, "intent") or None


IMPORTER = Importer(_recognises, _read, project=True)

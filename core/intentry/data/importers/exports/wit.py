"""A Wit.ai app."""

import re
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

_OLDER_INTENT = re.compile(r'"entity"\s*:\s*"intent"')


def _recognises(file: Document) -> bool:
    return file.has("utterances.text", "utterances.traits") or _is_older(file)


def _is_older(file: Document) -> bool:
    """Before 2020 the intent was an entity, and each value was JSON of its own."""
    return file.has("data.text", "data.entities") and bool(_OLDER_INTENT.search(file.start))


def _read(files: list[Document], definitions: Definitions) -> Iterator[Table]:
    for file in files:
        folder = file.path.parent.name if file.is_json else None
        if folder == "entities":
            for one in list_at(entity := file.object(), "keywords"):
                definitions.add_value(
                    at(entity, "name"), at(one, "keyword"), list_at(one, "synonyms")
                )
        elif _is_older(file):
            yield examples_table("Wit.ai", file, map(_row, objects(file.object(), "data", file)))
        elif folder == "utterances" or _recognises(file):
            yield examples_table(
                "Wit.ai", file, map(_row, objects(file.object(), "utterances", file))
            )


def _row(utterance: dict[str, Any]) -> tuple[Any, str | None]:
    """An utterance with no intent is out of scope."""
    spans, intent = [], text_at(utterance, "intent")
    for span in list_at(utterance, "entities"):
        entity, _, role = text_at(span, "entity").removeprefix("wit$").partition(":")
        if entity == "intent" and not intent:
            intent = text_at(span, "value").strip('"')
            continue
        spans.append(
            {"start": at(span, "start"), "end": at(span, "end"), "entity": entity, "role": role}
        )
    return with_spans(utterance.get("text"), spans), intent or None


IMPORTER = Importer(_recognises, _read, project=True)

"""A Snips NLU data set, in JSON or YAML."""

import re
from collections.abc import Iterator
from typing import Any

from intentry.data.annotations import AnnotatedText, joined, marked, unmarked
from intentry.data.definitions import Definitions
from intentry.data.files.documents import Document
from intentry.data.files.yaml_nodes import YamlFile
from intentry.data.importers.interface import (
    Importer,
    at,
    entries,
    examples_table,
    list_at,
    objects,
    text_at,
)
from intentry.data.importers.templates import SlotFiller
from intentry.data.tables.table import Table

_YAML_KIND = re.compile(r"^type:[ \t]*(?:intent|entity)\b", re.MULTILINE)
_SLOT = re.compile(r"\[([^\[\]:]++)(?::([^\[\]]++))?\](?:\(([^()]*+)\))?")  # [slot:entity](words)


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


def _is_yaml(file: Document) -> bool:
    return file.may_be(".yml", ".yaml") and bool(_YAML_KIND.search(file.start))


def _read_yaml(files: list[Document], definitions: Definitions) -> Iterator[Table]:
    parsed = []
    for file in filter(_is_yaml, files):
        text = YamlFile(file)
        parsed.append((file, list(map(text.value, text.documents))))
    for entity in (one for _, documents in parsed for one in documents):
        for words in list_at(entity, "values"):
            value, *synonyms = words if isinstance(words, list) and words else [words]
            definitions.add_value(at(entity, "name"), value, synonyms)
    filler = SlotFiller(definitions)
    for file, documents in parsed:
        yield examples_table(
            "Snips", file, (row for one in documents for row in _rows(one, filler))
        )


def _rows(intent: Any, filler: SlotFiller) -> Iterator[tuple[AnnotatedText, Any]]:
    kinds = {text_at(one, "name"): text_at(one, "entity") for one in list_at(intent, "slots")}

    def fill(found: re.Match[str]) -> AnnotatedText:
        slot, entity = found[1], found[2] or kinds.get(found[1]) or found[1]
        if not found[3]:
            return filler.fill(slot, entity)
        return _piece({"text": found[3], "entity": entity, "slot_name": slot})

    for text in list_at(intent, "utterances"):
        yield unmarked(str(text), _SLOT, fill), at(intent, "name")


IMPORTER = Importer(_recognises, _read)
YAML = Importer(_is_yaml, _read_yaml, project=True)

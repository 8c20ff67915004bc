"""Watson Assistant's dialog skills and action skills."""

import re
from collections.abc import Iterator
from typing import Any

from intentry.data.annotations import Piece, marked, unmarked, with_spans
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

_SKILL_LISTS = ("assistant_skills", "skills")  # in an export of a whole assistant
_REFERENCE = re.compile(r"(?<!\w)@([\w-]+)(?::(?:\(([^()]+)\)|([\w-]+)))?")


def _recognises(file: Document) -> bool:
    return (
        file.has_any("counterexamples", "dialog_nodes", "workspace.intents")
        or file.has_any(*(f"{key}.workspace" for key in _SKILL_LISTS))
        or file.has("intents.intent", "intents.examples.text")
    )


def _read(files: list[Document], definitions: Definitions) -> Iterator[Table]:
    for file in files:
        document = file.object()
        for one in [one for key in _SKILL_LISTS for one in list_at(document, key)] or [document]:
            skill = at(one, "workspace") or one
            _add_entities(skill, definitions)
            yield examples_table("Watson Assistant", file, _rows(skill, file, definitions))


def _add_entities(skill: Any, definitions: Definitions) -> None:
    for entity in list_at(skill, "entities"):
        name = at(entity, "entity")
        for one in list_at(entity, "values"):
            for pattern in (patterns := list_at(one, "patterns")):
                definitions.add_pattern(name, pattern)
            if not patterns:
                definitions.add_value(name, at(one, "value"), list_at(one, "synonyms"))


def _rows(skill: Any, file: Document, definitions: Definitions) -> Iterator[tuple[Any, str | None]]:
    filler = SlotFiller(definitions)

    def fill(reference: re.Match[str]) -> Piece:
        """An example may name an entity, as in "fix my @part", in place of one of its values."""
        entity, value = reference[1], reference[2] or reference[3]
        if entity not in definitions.lookups and not entity.startswith("sys-"):
            return reference[0]
        return marked(value, entity) if value else filler.fill(entity.removeprefix("sys-"), entity)

    # An action's intent has a made-up name. That of the built-in action "Fallback" is not out of
    # scope: its examples ask for a person, as its own name says.
    titles = {
        text_at(action, "condition.intent"): text_at(action, "title")
        for action in objects(skill, "actions", file)
        if action.get("action") != "fallback"
    }
    for intent in objects(skill, "intents", file):
        name = text_at(intent, "intent")
        label = name and (titles.get(name) or name)
        for example in objects(intent, "examples", file):
            text = with_spans(example.get("text"), example.get("mentions"))
            yield unmarked(text, _REFERENCE, fill) if isinstance(text, str) else text, label
    for example in objects(skill, "counterexamples", file):
        yield example.get("text"), None


IMPORTER = Importer(_recognises, _read)

"""Watson Assistant's dialog skills and action skills."""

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
    return file.has_any("counterexamples", "dialog_nodes", "workspace.intents") or file.has(
        "intents.intent", "intents.examples.text"
    )


def _read(files: list[Document], definitions: Definitions) -> Iterator[Table]:
    for file in files:
        document = file.object()
        skill = document.get("workspace", document)
        for entity in list_at(skill, "entities"):
            name = at(entity, "entity")
            for one in list_at(entity, "values"):
                for pattern in (patterns := list_at(one, "patterns")):
                    definitions.add_pattern(name, pattern)
                if not patterns:
                    definitions.add_value(name, at(one, "value"), list_at(one, "synonyms"))
        yield examples_table("Watson Assistant", file, _rows(skill, file))


def _rows(skill: Any, file: Document) -> Iterator[tuple[Any, str | None]]:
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
            yield with_spans(example.get("text"), example.get("mentions")), label
    for example in objects(skill, "counterexamples", file):
        yield example.get("text"), None


IMPORTER = Importer(_recognises, _read)

"""Dialogflow ES: an agent, with its phrases beside or inside each intent's file, or one intent."""

import re
from collections.abc import Iterator
from typing import Any

from intentry.data.annotations import AnnotatedText, Piece, joined, marked, unmarked
from intentry.data.definitions import Definitions
from intentry.data.files.documents import Document
from intentry.data.importers.interface import Importer, at, list_at, objects, text_at
from intentry.data.importers.templates import SlotFiller
from intentry.data.tables.table import Table
from intentry.errors import InputError

_PHRASES = re.compile(r"(?P<intent>.+)_usersays_[\w-]+\.json")
_ENTRIES = re.compile(r"(?P<entity>.+)_entries_[\w-]+\.json")
_SLOT = re.compile(r"(?<!\w)@([\w-]+(?:\.[\w-]+)*)(?::([\w-]+))?")


def mention(words: str, kind: str, parameter: str) -> AnnotatedText:
    """A built-in type says little, as @sys.any does, so there the parameter names the entity."""
    kind = kind.removeprefix("@")
    if kind == "sys.ignore":
        return AnnotatedText(words)
    if kind.startswith("sys.") or not kind:
        return marked(words, parameter or kind.removeprefix("sys."))
    return marked(words, kind, role=parameter)


def add_entries(entity: str, entries: list[Any], regexp: bool, definitions: Definitions) -> None:
    for entry in entries:
        value = text_at(entry, "value")
        if regexp:
            definitions.add_pattern(entity, value)
        elif not _SLOT.search(value):  # else it is made of other entities
            definitions.add_value(entity, value, list_at(entry, "synonyms"))


def _recognises(file: Document) -> bool:
    return (
        bool(_PHRASES.fullmatch(file.name))
        or _has_phrases_inside(file)
        or file.has("isTemplate", "data.text")
        or (file.path.name == "agent.json" and not file.alone)
    )


def _has_phrases_inside(file: Document) -> bool:
    return file.has("name", "userSays") or file.has("name", "templates", "responses")


def _read(files: list[Document], definitions: Definitions) -> Iterator[Table]:
    by_name = {file.name: file for file in files if file.is_json}
    for file in by_name.values():
        if file.path.parent.name == "entities":
            _add_entity(file, by_name, definitions)
    filler, found = SlotFiller(definitions), False
    for file in by_name.values():
        if _has_phrases_inside(file):
            intents = list(file.values())
        elif beside := _PHRASES.fullmatch(file.name):
            intents = [_intent_of(file, beside["intent"], by_name) | {"userSays": [*file.values()]}]
        elif file.alone:
            raise InputError(
                f"{file.name} holds the phrases of one Dialogflow intent, but not its name. "
                "Give the agent's whole zip or folder."
            )
        else:
            if file.path.parent.name == "intents":
                list(file.values())  # fails if it was passed over for being broken
            continue
        found = True
        rows = [row for intent in intents for row in _rows(intent, file, filler)]
        yield Table("Dialogflow ES", file.name, "phrase", enumerate(rows, 1))
    if not found:
        raise InputError(
            "This Dialogflow export has no training phrases: it holds no "
            "intents/*_usersays_*.json (ES) and no intents/*/trainingPhrases/*.json (CX)."
        )


def _intent_of(phrases: Document, stem: str, files: dict[str, Document]) -> dict[str, Any]:
    if file := files.get(f"{stem}.json"):
        return file.object()
    if phrases.alone:
        return {"name": stem}
    raise InputError(f"{phrases.name} has no intent file beside it. Export the agent again.")


def _add_entity(file: Document, files: dict[str, Document], definitions: Definitions) -> None:
    if beside := _ENTRIES.fullmatch(file.name):
        described = files.get(f"{beside['entity']}.json")
        entity = described.object() if described else {"name": beside["entity"].rpartition("/")[2]}
        entries = list(file.values())
    else:
        entries = list_at(entity := file.object(), "entries")
    add_entries(text_at(entity, "name"), entries, bool(entity.get("isRegexp")), definitions)


def _rows(intent: Any, file: Document, filler: SlotFiller) -> list[tuple[Piece, str | None]]:
    def filled(template: str) -> AnnotatedText:
        return unmarked(
            template,
            _SLOT,
            lambda slot: filler.fill(slot[2] or slot[1].removeprefix("sys."), slot[1]),
        )

    texts = []
    for phrase in objects(intent, "userSays", file):
        text = joined(
            mention(text_at(part, "text"), text_at(part, "meta"), text_at(part, "alias"))
            for part in objects(phrase, "data", file)
        )
        texts.append(filled(text.text) if phrase.get("isTemplate") else text)
    texts = texts or [filled(one) for one in list_at(intent, "templates") if isinstance(one, str)]
    label = None if at(intent, "fallbackIntent") else text_at(intent, "name")
    return [(text, label) for text in texts]


IMPORTER = Importer(_recognises, _read, project=True)

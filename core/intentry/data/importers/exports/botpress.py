"""Botpress: intents, entities and questions in files of their own, or together in bot.json."""

from collections.abc import Iterable, Iterator
from typing import Any

from intentry.data.definitions import Definitions
from intentry.data.files.documents import Document
from intentry.data.importers.exports.rasa_markup import read_markup
from intentry.data.importers.interface import (
    Importer,
    at,
    entries,
    examples_table,
    list_at,
    text_at,
)
from intentry.data.tables.table import Table

_QUESTION_PREFIX = "__qna__"  # of the intent that Botpress makes of each question


def _recognises(file: Document) -> bool:
    return (
        (file.has("name", "utterances") and file.has_any("contexts", "slots"))
        or file.has("id", "data.questions", "data.action")
        or file.has("qnas.data.questions")
        or file.has("settings.defaultLanguage", "flows", "intents")
    )


def _read(files: list[Document], definitions: Definitions) -> Iterator[Table]:
    folders = {file.path.parent for file in files if _recognises(file)}
    names: set[str] = set()
    for file in files:
        if file.is_json and file.path.parent.name == "entities":
            _add_entities(file.values(), definitions)
        elif file.is_json and file.path.parent in folders:
            rows: list[tuple[Any, str | None]] = []
            for value in file.values():
                _add_entities(list_at(value, "entities"), definitions)
                for intent in list_at(value, "intents") + list_at(value, "qnas") or [value]:
                    rows += _rows(intent, names)
            yield examples_table("Botpress", file, rows)


def _add_entities(entities: Iterable[Any], definitions: Definitions) -> None:
    for entity in entities:
        name = at(entity, "name")
        for one in list_at(entity, "occurrences") or list_at(entity, "occurences"):  # an old typo
            definitions.add_value(name, at(one, "name"), list_at(one, "synonyms"))
        if at(entity, "type") == "pattern":
            definitions.add_pattern(name, at(entity, "pattern"))


def _rows(intent: Any, questions_read: set[str]) -> Iterator[tuple[Any, str | None]]:
    name = text_at(intent, "name", "id")
    if name.startswith(_QUESTION_PREFIX) or at(intent, "data.questions"):
        name = name.removeprefix(_QUESTION_PREFIX)
        if name in questions_read or at(intent, "data.enabled") is False:
            return
        questions_read.add(name)
    for key in "utterances", "data.questions":
        for texts in [
            list_at(intent, key),
            *entries(intent, key).values(),
        ]:  # one for each language
            for text in texts if isinstance(texts, list) else ():
                words = read_markup(text) if isinstance(text, str) else text
                yield words, None if name == "none" else name


IMPORTER = Importer(_recognises, _read, project=True)

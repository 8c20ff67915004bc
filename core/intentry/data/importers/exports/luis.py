"""Microsoft's JSON: a LUIS app, an Azure CLU project, or a bare list of their utterances."""

from collections.abc import Iterable, Iterator
from typing import Any

from intentry.data.annotations import with_spans
from intentry.data.columns import Wanted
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
from intentry.data.tables.table import Skipped, Table

_UTTERANCE_KEYS = {"text", "intent", "intentName", "entities"}
_TEST_SET = "LabeledTestSetUtterances"


def _is_bare_list(file: Document) -> bool:
    return (
        file.has("text")
        and file.has_any("intent", "intentName")
        and file.has_any("entities", "entityLabels", "intentName")
        and not file.has("intent.name")
        and not any(map(Wanted(False).reads, file.outline.keys() - _UTTERANCE_KEYS))  # as in a log
        and file.start.lstrip().startswith("[")
    )


def _is_app(file: Document) -> bool:
    return file.has("luis_schema_version") or file.has(
        "intents.name", "utterances.text", "utterances.intent", "utterances.entities"
    )


def _recognises(file: Document) -> bool:
    return _is_app(file) or file.has_any("projectFileVersion", _TEST_SET) or _is_bare_list(file)


def _read(files: list[Document], definitions: Definitions) -> Iterator[Table]:
    for file in files:
        patterns = []
        if file.has("projectFileVersion"):
            assets = file.object().get("assets")
            _add_clu_entities(list_at(assets, "entities"), definitions)
            format, utterances = "Azure CLU", objects(assets, "utterances", file)
        elif _is_app(file):
            _add_luis_entities(app := file.object(), definitions)
            format, utterances = "LUIS", objects(app, "utterances", file)
            patterns = [(Skipped("written as a pattern"), "")] * len(list_at(app, "patterns"))
        elif file.has(_TEST_SET):
            format, utterances = "LUIS test set", objects(file.object(), _TEST_SET, file)
        else:
            format, utterances = "a list of utterances", list(file.values())
        yield examples_table(format, file, [*_rows(utterances), *patterns])


def _rows(utterances: Iterable[Any]) -> Iterator[tuple[Any, str | None]]:
    for one in utterances:
        spans = list_at(one, "entities") or list_at(one, "entityLabels")
        text = with_spans(at(one, "text"), spans, utf16=at(spans, "start") is None)
        intent = text_at(one, "intent", "intentName")
        is_null = isinstance(one, dict) and one.get("intent", "") is None
        yield text, None if intent == "None" or is_null else intent


def _add_luis_entities(app: dict[str, Any], definitions: Definitions) -> None:
    for entity in list_at(app, "closedLists"):
        for one in list_at(entity, "subLists"):
            definitions.add_value(
                at(entity, "name"), at(one, "canonicalForm"), list_at(one, "list")
            )
    for entity in list_at(app, "regex_entities"):
        definitions.add_pattern(at(entity, "name"), at(entity, "regexPattern"))


def _add_clu_entities(entities: list[Any], definitions: Definitions) -> None:
    for entity in entities:
        name = at(entity, "category")
        for one in list_at(entity, "list.sublists"):
            synonyms = (
                words for some in list_at(one, "synonyms") for words in list_at(some, "values")
            )
            definitions.add_value(name, at(one, "listKey"), synonyms)
        for one in list_at(entity, "regex.expressions"):
            definitions.add_pattern(name, at(one, "regexPattern"))


IMPORTER = Importer(_recognises, _read)

"""Dialogflow ES and CX agent exports."""

import re
from collections.abc import Iterator
from typing import Any

from intentry.data.files.json_values import json_values
from intentry.data.files.sources import Source
from intentry.data.importers.exports.json_exports import objects
from intentry.data.tables.table import Table
from intentry.errors import InputError

_ES_PHRASES = re.compile(r"(?P<intent>.+)_usersays_[\w-]+\.json")
_CX_PHRASES = re.compile(r"(?P<folder>.+)/trainingPhrases/[\w-]+\.json")


def is_dialogflow(files: list[Source]) -> bool:
    return any(
        _ES_PHRASES.fullmatch(file.name)
        or _CX_PHRASES.fullmatch(file.name)
        or file.name.rpartition("/")[2] == "agent.json"
        for file in files
    )


def dialogflow_tables(files: list[Source]) -> Iterator[Table]:
    """A table for each file of phrases, in every language."""
    by_name = {file.name: file for file in files}
    # A CX intent's folder holds one JSON file, whose name is escaped in its own way.
    by_folder = {file.name.rpartition("/")[0]: file for file in files if file.suffix == ".json"}
    found = False
    for file in files:
        if es := _ES_PHRASES.fullmatch(file.name):
            label = _label(by_name.get(f"{es['intent']}.json"), "name", "fallbackIntent", file)
            phrases = [phrase for _, phrase in json_values(file)]
            yield _table("Dialogflow ES", file, phrases, "data", label)
        elif cx := _CX_PHRASES.fullmatch(file.name):
            label = _label(by_folder.get(cx["folder"]), "displayName", "isFallback", file)
            phrases = objects(_document(file), "trainingPhrases", file.name)
            yield _table("Dialogflow CX", file, phrases, "parts", label)
        else:
            continue
        found = True
    if not found:
        raise InputError(
            "This Dialogflow export has no training phrases: it holds no "
            "intents/*_usersays_*.json (ES) and no intents/*/trainingPhrases/*.json (CX)."
        )


def _document(file: Source) -> dict[str, Any]:
    values = [value for _, value in json_values(file)]
    if len(values) != 1 or not isinstance(values[0], dict):
        raise InputError(f"{file.name} should hold one JSON object. Export the agent again.")
    return values[0]


def _label(file: Source | None, name_key: str, fallback_key: str, phrases: Source) -> str | None:
    if file is None:
        raise InputError(f"{phrases.name} has no intent file beside it. Export the agent again.")
    intent = _document(file)
    return None if intent.get(fallback_key) else intent.get(name_key) or ""


def _table(format: str, file: Source, phrases: list[Any], key: str, label: str | None) -> Table:
    texts = [
        "".join(str(part.get("text") or "") for part in objects(phrase, key, file.name))
        for phrase in phrases
    ]
    return Table(format, file.name, "phrase", enumerate(((text, label) for text in texts), 1))

"""The single-file JSON exports of LUIS, Azure CLU, Watson Assistant and older Rasa."""

from collections.abc import Iterable
from typing import Any

from intentry.data.columns import Wanted
from intentry.data.tables.table import Table
from intentry.errors import InputError

Pairs = Iterable[tuple[Any, Any]]  # text and intent


def export_table(file: str, document: Any, wanted: Wanted) -> Table | None:
    """The document's examples, or None if it is not a known export."""
    if not isinstance(document, dict):
        return None
    if "luis_schema_version" in document:
        format, pairs = "LUIS", _microsoft(document, file)
    elif "projectFileVersion" in document:
        format, pairs = "Azure CLU", _microsoft(document.get("assets"), file)
    elif "counterexamples" in document or "dialog_nodes" in document:
        format, pairs = "Watson Assistant", _watson(document, file)
    elif "rasa_nlu_data" in document:
        examples = objects(document["rasa_nlu_data"], "common_examples", file)
        format, pairs = "Rasa JSON", [(one.get("text"), one.get("intent", "")) for one in examples]
    elif wanted.text_column is None and _is_texts_by_intent(document):
        format, pairs = "JSON", [(text, name) for name in document for text in document[name]]
    else:
        return None
    return Table(format, file, "example", enumerate(pairs, 1))


def objects(parent: Any, key: str, file: str) -> list[dict[str, Any]]:
    """The list of objects under `key`, which may be absent."""
    found = (parent.get(key) or []) if isinstance(parent, dict) else None
    if not isinstance(found, list) or not all(isinstance(item, dict) for item in found):
        raise InputError(f"{file} should have a list of objects under {key!r}. Export it again.")
    return found


def _microsoft(project: Any, file: str) -> Pairs:
    return [
        (one.get("text"), None if one.get("intent") == "None" else one.get("intent") or "")
        for one in objects(project, "utterances", file)
    ]


def _watson(skill: dict[str, Any], file: str) -> Pairs:
    examples = [
        (example.get("text"), intent.get("intent", ""))
        for intent in objects(skill, "intents", file)
        for example in objects(intent, "examples", file)
    ]
    return examples + [(one.get("text"), None) for one in objects(skill, "counterexamples", file)]


def _is_texts_by_intent(document: dict[str, Any]) -> bool:
    """Such as {"greet": ["hi"], "bye": ["see you"]}, but not {"text": [...], "label": [...]}."""
    return not any(map(Wanted(labelled=True).is_text, document)) and all(
        isinstance(texts, list) and all(isinstance(text, str) for text in texts)
        for texts in document.values()
    )

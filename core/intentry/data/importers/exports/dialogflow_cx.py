"""Dialogflow CX: an agent as a JSON package, and intents as JSON or CSV."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from intentry.data.annotations import AnnotatedText, joined, unmarked
from intentry.data.columns import Wanted
from intentry.data.definitions import Definitions
from intentry.data.files.documents import Document
from intentry.data.importers.exports.dialogflow_es import add_entries, mention
from intentry.data.importers.interface import (
    Importer,
    at,
    examples_table,
    list_at,
    objects,
    text_at,
)
from intentry.data.tables.delimited import delimited_table
from intentry.data.tables.table import Table
from intentry.errors import InputError

_PHRASES = re.compile(r"(?P<folder>.+)/trainingPhrases/[\w-]+\.json")
_ENTRIES = re.compile(r"(?P<folder>(?:.+/)?entityTypes/[^/]+)/entities/[\w-]+\.json")
_CSV_MARKUP = re.compile(r"\(([^()]++)\)\[\s*+(@?[\w.-]++)\s*+,\s*+([^\[\]]*+)\]")


def _read_package(files: list[Document], definitions: Definitions) -> Iterator[Table]:
    # An intent's or an entity's folder holds one JSON file, whose name is escaped in its own way.
    by_folder = {file.name.rpartition("/")[0]: file for file in files if file.suffix == ".json"}

    def described(file: Document, folder: str) -> dict[str, Any]:
        if folder not in by_folder:
            raise InputError(f"{file.name} has no intent file beside it. Export the agent again.")
        return by_folder[folder].object()

    for file in files:
        if entries := _ENTRIES.fullmatch(file.name):
            entity = described(file, entries["folder"])
            name, regexp = text_at(entity, "displayName"), entity.get("kind") == "KIND_REGEXP"
            add_entries(name, list_at(file.object(), "entities"), regexp, definitions)
        elif phrases := _PHRASES.fullmatch(file.name):
            rows = _rows(file.object() | described(file, phrases["folder"]), file)
            yield Table("Dialogflow CX", file.name, "phrase", enumerate(rows, 1))


def _read_intents(files: list[Document], _: Definitions) -> Iterator[Table]:
    """Intents as the API gives them, which is the same for ES but for the parts' keys."""
    for file in files:
        intents = (one for value in file.values() for one in list_at(value, "intents") or [value])
        yield examples_table(
            "Dialogflow", file, (row for one in intents for row in _rows(one, file))
        )


def _rows(intent: Any, file: Document) -> Iterator[tuple[AnnotatedText, str | None]]:
    label = None if at(intent, "isFallback") else text_at(intent, "displayName")
    kinds = {
        text_at(one, "id"): text_at(one, "entityType") for one in list_at(intent, "parameters")
    }

    def piece(part: dict[str, Any]) -> AnnotatedText:
        parameter = text_at(part, "parameterId", "alias")
        kind = text_at(part, "entityType") or (kinds.get(parameter, "") if parameter else "")
        return mention(text_at(part, "text"), "" if "/" in kind else kind, parameter)  # no path

    for phrase in objects(intent, "trainingPhrases", file):
        yield joined(map(piece, objects(phrase, "parts", file))), label


def _read_csv(files: list[Document], _: Definitions) -> Iterator[Table]:
    for file in files:
        table = delimited_table(file, Wanted(True, intent_column="Intent Display Name"))
        yield replace(
            table,
            format="Dialogflow CX CSV",
            rows=_csv_rows(table),
            columns=("text", "label"),
            text=0,
            intent=1,
        )


def _csv_rows(table: Table) -> Iterator[tuple[int, tuple[AnnotatedText, str | None]]]:
    intent = ""
    for number, cells in table.rows:
        intent = cells[table.intent or 0].strip() or intent  # named only on its first row
        text = unmarked(cells[table.text], _CSV_MARKUP, lambda found: mention(*found.groups()))
        yield number, (text, intent)


PACKAGE = Importer(lambda file: bool(_PHRASES.fullmatch(file.name)), _read_package, project=True)
INTENTS = Importer(
    lambda file: (
        file.has("displayName", "trainingPhrases.parts")
        or file.has("intents.displayName", "intents.priority")
        or file.has("intents.displayName", "intents.trainingPhrases.parts")
    ),
    _read_intents,
)
CSV = Importer(lambda file: file.has_header("intentdisplayname", "phrase"), _read_csv)

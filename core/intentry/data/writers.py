"""Writes examples and logs in forms that `intentry.data.readers` reads back the same."""

import csv
import json
from collections.abc import Iterable, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Literal, TextIO

from intentry.data.annotations import as_json
from intentry.data.definitions import Definitions
from intentry.data.records import OUT_OF_SCOPE, Example, LogRecord
from intentry.data.tables.formulas import defuse
from intentry.errors import InputError

OutputFormat = Literal["jsonl", "csv", "rasa"]

_LOG_FIELDS = [field.name for field in fields(LogRecord)]


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a table in which no text becomes a formula. Open `file` with `newline=""`."""
    writer = csv.writer(file)
    writer.writerow(map(defuse, header))
    writer.writerows(
        [defuse(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )


def write_examples(
    file: TextIO,
    examples: Iterable[Example],
    to: OutputFormat,
    definitions: Definitions | None = None,
) -> None:
    """Every format keeps the annotations; only Rasa's has a place for the definitions."""
    if to == "jsonl":
        _write_json_lines(file, map(_example_as_json, examples))
    elif to == "csv":
        examples = list(examples)
        width = 3 if any(one.annotations for one in examples) else 2
        rows = ((one.text, one.intent or OUT_OF_SCOPE, _entities_cell(one)) for one in examples)
        write_csv(file, ["text", "intent", "entities"][:width], (row[:width] for row in rows))
    else:
        from intentry.data.rasa_writer import write_rasa

        write_rasa(file, examples, definitions or Definitions())


def write_logs(file: TextIO, records: Iterable[LogRecord], to: OutputFormat) -> None:
    rows = map(attrgetter(*_LOG_FIELDS), records)
    if to == "jsonl":
        pairs = (zip(_LOG_FIELDS, row, strict=True) for row in rows)
        _write_json_lines(file, ({k: v for k, v in row if v is not None} for row in pairs))
    elif to == "csv":
        write_csv(file, _LOG_FIELDS, rows)
    else:
        raise InputError("Rasa YAML holds labelled examples. Write logs as jsonl or csv.")


def _example_as_json(example: Example) -> dict[str, object]:
    row: dict[str, object] = {"text": example.text, "intent": example.intent}
    if example.annotations:
        row["entities"] = [as_json(example.text, one) for one in example.annotations]
    return row


def _entities_cell(example: Example) -> str:
    entities = _example_as_json(example).get("entities")
    return json.dumps(entities, ensure_ascii=False) if entities else ""


def _write_json_lines(file: TextIO, rows: Iterable[dict[str, object]]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    file.writelines(f"{encode(row)}\n" for row in rows)

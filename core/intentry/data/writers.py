"""Writes examples and logs in forms that `intentry.data.readers` reads back the same."""

import csv
import json
from collections.abc import Iterable, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Literal, TextIO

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


def write_examples(file: TextIO, examples: Iterable[Example], to: OutputFormat) -> None:
    if to == "jsonl":
        _write_json_lines(file, ({"text": one.text, "intent": one.intent} for one in examples))
    elif to == "csv":
        rows = ((one.text, one.intent or OUT_OF_SCOPE) for one in examples)
        write_csv(file, ["text", "intent"], rows)
    else:
        from intentry.data.importers.exports.rasa import write_rasa

        write_rasa(file, examples)


def write_logs(file: TextIO, records: Iterable[LogRecord], to: OutputFormat) -> None:
    rows = map(attrgetter(*_LOG_FIELDS), records)
    if to == "jsonl":
        pairs = (zip(_LOG_FIELDS, row, strict=True) for row in rows)
        _write_json_lines(file, ({k: v for k, v in row if v is not None} for row in pairs))
    elif to == "csv":
        write_csv(file, _LOG_FIELDS, rows)
    else:
        raise InputError("Rasa YAML holds labelled examples. Write logs as jsonl or csv.")


def _write_json_lines(file: TextIO, rows: Iterable[dict[str, object]]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    file.writelines(f"{encode(row)}\n" for row in rows)

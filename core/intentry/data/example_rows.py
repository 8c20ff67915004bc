"""Turns a table's rows into examples."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from intentry.data import columns
from intentry.data.annotations import AnnotatedText, shifted, with_spans
from intentry.data.cells import clean, message
from intentry.data.records import OUT_OF_SCOPE, Annotation, Example
from intentry.data.tables.table import Skipped, Table
from intentry.data.tally import Tally
from intentry.errors import InputError

# Platforms' own names for their fallbacks, which stay on the rows when these are put in a table.
_FALLBACKS = (
    *("nlu_fallback", "Default Fallback Intent", "Default Negative Intent"),
    *("AMAZON.FallbackIntent", "unresolvedIntent"),
)


def examples_in(table: Table, tally: Tally, out_of_scope: Collection[str]) -> Iterator[Example]:
    if table.intent is None:
        raise InputError(f"{table.file} is a log ({table.format}): it has no intent labels.")
    entities = next(iter(columns.matching(table.columns, columns.ENTITIES)), None)
    for number, cells in table.rows:
        cell, label = cells[table.text], cells[table.intent]
        if isinstance(label, list) and len(label) == 1:
            label = label[0]
        text, intent = message(cell, table, number), clean(label)
        if isinstance(cell, Skipped):
            tally.skip(cell.reason, table, number)
        elif not text:
            tally.skip("with no text", table, number)
        elif intent is None:
            tally.skip("whose intent is not one name", table, number)
        elif not intent and label is not None:
            tally.skip("with no intent", table, number)
        else:
            if entities is not None:
                cell = with_spans(cell, _spans(cells[entities]))
            # Rasa's projects part what is out of scope by response: out_of_scope/non_english.
            is_out = (
                intent in ("", *_FALLBACKS, *out_of_scope)
                or intent.partition("/")[0] == OUT_OF_SCOPE
            )
            known = None if is_out else intent
            yield Example(text, known, table.location(number), _annotations(cell))


def _spans(cell: Any) -> Any:
    if isinstance(cell, str) and cell.startswith("["):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell


def _annotations(cell: Any) -> tuple[Annotation, ...]:
    """The cell's annotations, placed in its text as `clean` leaves it."""
    if not isinstance(cell, AnnotatedText) or "\0" in cell.text:
        return ()
    stripped = len(cell.text) - len(cell.text.lstrip())
    annotations = dict.fromkeys(shifted(one, -stripped) for one in cell.annotations)
    return tuple(sorted(annotations, key=lambda one: (one.start, -one.end)))

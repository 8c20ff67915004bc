"""Turns a table's rows into the customers' messages."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from intentry.data import columns
from intentry.data.cells import clean, message, probability, shared, thumbs_up
from intentry.data.columns import Wanted
from intentry.data.html_text import visible_text
from intentry.data.importers.logs.transcripts import is_transcript, transcript_turns
from intentry.data.importers.logs.turns import Turn, log_table
from intentry.data.records import LogRecord
from intentry.data.senders import CustomerChoice, SenderFilter
from intentry.data.tables.json_tables import tables_of_values
from intentry.data.tables.table import Table, peek
from intentry.data.tally import Tally

_CELLS_SNIFFED = 20


def records_in(table: Table, tally: Tally, choice: CustomerChoice) -> Iterator[LogRecord]:
    """A row with blank text is kept, so that results line up with the file's rows."""
    for turns in _with_a_row_for_each_turn(table):
        yield from _records(turns, tally, choice)


def _records(table: Table, tally: Tally, choice: CustomerChoice) -> Iterator[LogRecord]:
    head, rows = peek(table.rows)
    timestamp = _column(table, columns.TIMESTAMP)
    conversation = _column(table, columns.CONVERSATION)
    prediction = _column(table, columns.PREDICTION)
    confidence = _column(table, columns.CONFIDENCE)
    feedback = _column(table, columns.FEEDBACK)
    senders = SenderFilter(table, head, conversation, choice)
    has_senders, is_literal = senders.applies, table.literal
    tally.why_no_messages = senders.describe() or tally.why_no_messages
    for row in rows:
        number, cells = row
        if has_senders and (reason := senders.why_skip(row, rows)):
            tally.skip(reason, table, number)
        elif (text := message(cells[table.text], table, number)) is None:
            tally.skip("whose message is not text", table, number)
        elif not text and has_senders and senders.is_anonymous(row):  # such as a row of totals
            tally.skip("with no sender and no text", table, number)
        else:
            if not is_literal and ("<" in text or "&" in text):
                text = visible_text(text, has_senders)
            tally.blank += not text
            yield LogRecord(
                text,
                None if timestamp is None else clean(cells[timestamp]) or None,
                None if conversation is None else shared(clean(cells[conversation])),
                None if prediction is None else shared(clean(cells[prediction])),
                None if confidence is None else probability(clean(cells[confidence])),
                None if feedback is None else thumbs_up(clean(cells[feedback])),
            )


def _column(table: Table, names: columns.Names) -> int | None:
    return next((at for at in columns.matching(table.columns, names) if at != table.text), None)


def _with_a_row_for_each_turn(table: Table) -> Iterable[Table]:
    """A cell may hold a whole conversation, as lines or as JSON, or one turn as JSON."""
    head, rows = peek(table.rows, _CELLS_SNIFFED)
    table = replace(table, rows=rows)
    cells = [row[table.text] for _, row in head if row[table.text]]
    keys = [] if table.literal else list(filter(None, map(_key_of_text, cells)))
    if len(keys) * 2 > len(cells):
        return tables_of_values(_json_cells(table, keys[0]), table.file, table.unit, Wanted(False))
    texts = [_lines(clean(cell) or "") for cell in cells]
    if sum(len(lines) > 1 and is_transcript(lines) for lines in texts) * 2 > len(texts):
        return [_transcripts(table)]
    return [table]


def _as_json(cell: Any) -> Any:
    if isinstance(cell, str) and cell.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(cell.strip(), parse_int=str, parse_float=str)
    return cell


def _key_of_text(cell: Any) -> str | None:
    value = _as_json(cell)
    first = value[0] if isinstance(value, list) and value else value
    return next(filter(Wanted(False).is_text, first), None) if isinstance(first, dict) else None


def _json_cells(table: Table, text_key: str) -> Iterator[tuple[int, Any, dict[str, Any]]]:
    wanted = Wanted(False)
    kept = [
        (at, name)
        for at, name in enumerate(table.columns)
        if at != table.text and wanted.reads(name) and not wanted.is_text(name)
    ]
    for number, cells in table.rows:
        value = _as_json(cells[table.text])
        turns = value if isinstance(value, list | dict) else {text_key: value}
        yield number, turns, {name: cells[at] for at, name in kept}


def _lines(transcript: str) -> list[str]:
    return visible_text(transcript, True).splitlines()


def _transcripts(table: Table) -> Table:
    conversation, timestamp = (
        _column(table, columns.CONVERSATION),
        _column(table, columns.TIMESTAMP),
    )

    def turns() -> Iterator[tuple[int, Turn]]:
        for number, cells in table.rows:
            text = message(cells[table.text], table, number) or ""
            id = table.location(number) if conversation is None else cells[conversation]
            time = None if timestamp is None else cells[timestamp]
            found = [turn for _, turn in transcript_turns(_lines(text), table.file)]
            for turn in found or [Turn(text, "")]:
                yield number, turn._replace(conversation_id=id, timestamp=time or turn.timestamp)

    return log_table(f"{table.format} of transcripts", table.file, table.unit, turns())

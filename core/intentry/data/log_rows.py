"""Turns a table's rows into the customers' messages."""

from collections.abc import Iterator
from dataclasses import replace

from intentry.data import columns
from intentry.data.cells import clean, message, probability, shared, thumbs_up
from intentry.data.html_text import visible_text
from intentry.data.importers.logs.transcripts import is_transcript, transcript_turns
from intentry.data.importers.logs.turns import Turn, log_table
from intentry.data.records import LogRecord
from intentry.data.senders import CustomerChoice, SenderFilter
from intentry.data.tables.table import Table, peek
from intentry.data.tally import Tally

_CELLS_SNIFFED = 20


def records_in(table: Table, tally: Tally, choice: CustomerChoice) -> Iterator[LogRecord]:
    """A row with blank text is kept, so that results line up with the file's rows."""
    table = _with_a_row_for_each_turn(table)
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


def _with_a_row_for_each_turn(table: Table) -> Table:
    """Help desks also export a whole conversation in one cell, with a line for each turn."""
    head, rows = peek(table.rows, _CELLS_SNIFFED)
    texts = [text.splitlines() for _, cells in head if (text := clean(cells[table.text]))]
    if sum(len(lines) > 1 and is_transcript(lines) for lines in texts) * 2 <= len(texts):
        return replace(table, rows=rows)
    conversation, timestamp = (
        _column(table, columns.CONVERSATION),
        _column(table, columns.TIMESTAMP),
    )

    def turns() -> Iterator[tuple[int, Turn]]:
        for number, cells in rows:
            text = message(cells[table.text], table, number) or ""
            id = table.location(number) if conversation is None else cells[conversation]
            time = None if timestamp is None else cells[timestamp]
            found = [turn for _, turn in transcript_turns(text.splitlines(), table.file)]
            for turn in found or [Turn(text, "")]:
                yield number, turn._replace(conversation_id=id, timestamp=time or turn.timestamp)

    return log_table(f"{table.format} of transcripts", table.file, table.unit, turns())

"""Reads labelled examples and logs from any supported file or folder."""

import io
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from intentry.data import limits
from intentry.data.columns import Wanted
from intentry.data.definitions import Definitions
from intentry.data.example_rows import examples_in
from intentry.data.formats import TableFinder
from intentry.data.log_rows import records_in
from intentry.data.records import Example, LogRecord
from intentry.data.senders import CustomerChoice
from intentry.data.tally import Tally
from intentry.errors import InputError, LimitError


class Reading[Row: (Example, LogRecord)]:
    """The rows of one input. It can be iterated again; a log is then read again.

    `definitions` has the entities and responses that an export of examples defines.
    """

    def __init__(
        self,
        rows: Callable[[], Iterable[Row]],
        summary: Callable[[], str],
        definitions: Definitions | None = None,
    ) -> None:
        self._rows: Callable[[], Iterable[Row]] = rows
        self._summary = summary
        self.definitions = definitions or Definitions()

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows())

    def summary(self) -> str:
        """One line on the format, the rows read so far, and the rows skipped and why."""
        return self._summary()


def read_examples(
    path: str | Path,
    *,
    text_column: str | None = None,
    intent_column: str | None = None,
    out_of_scope: Sequence[str] | None = None,
    encoding: str | None = None,
    name: str | None = None,
) -> Reading[Example]:
    """Read all of a file's examples now; none is an error. Messages call the file `name`.

    `out_of_scope` gives further labels that mean out of scope, such as "NO_NODES_DETECTED".
    """
    path, shown = _existing(path, name)
    tally = Tally()
    finder = TableFinder(
        Wanted(True, text_column, intent_column), known_encoding(encoding), tally.ignored
    )
    examples: list[Example] = []
    for table in finder.tables_at(path, shown):
        tally.start(table)
        for example in examples_in(table, tally, _listed(out_of_scope)):
            examples.append(example)
            if len(examples) > limits.MAX_EXAMPLES:
                raise LimitError(f"{shown} is over the limit of {limits.MAX_EXAMPLES:,} examples.")
    if not examples:
        raise InputError(_why_no_examples(shown, tally))
    examples = _with_one_spelling(examples)
    tally.rows = len(examples)
    tally.intents = {example.intent for example in examples if example.intent is not None}
    tally.out_of_scope = sum(example.intent is None for example in examples)
    return Reading(
        lambda: examples, lambda: tally.summary(shown, labelled=True), finder.definitions
    )


def read_logs(
    path: str | Path,
    *,
    text_column: str | None = None,
    customer: Sequence[str] | None = None,
    encoding: str | None = None,
    name: str | None = None,
) -> Reading[LogRecord]:
    """Stream a log's user messages in order. A labelled file reads as its texts.

    An empty log has no rows, and a row whose message is blank has the text "". Where a log does
    not say who is the customer, iterating raises `UnclearCustomerError`, and `customer` chooses:
    senders, "not:" before each of the staff, or "everyone".
    """
    path, shown = _existing(path, name)
    encoding = known_encoding(encoding)
    tally = Tally()

    def stream() -> Iterator[LogRecord]:
        nonlocal tally
        tally = counts = Tally()
        finder = TableFinder(Wanted(False, text_column), encoding, counts.ignored)
        choice = CustomerChoice(_listed(customer))
        for table in finder.tables_at(path, shown):
            counts.start(table)
            for record in records_in(table, counts, choice):
                counts.rows += 1
                yield record
        choice.check_matched(shown)

    return Reading(stream, lambda: tally.summary(shown, labelled=False))


def known_encoding(encoding: str | None) -> str | None:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
    except LookupError:
        raise InputError(
            f"{encoding!r} is no encoding. Usual ones are windows-1252, windows-1251 and shift_jis."
        ) from None
    return encoding


def _listed(values: Sequence[str] | None) -> list[str]:
    return [values] if isinstance(values, str) else list(values or ())


def _existing(path: str | Path, name: str | None) -> tuple[Path, str]:
    found = Path("/dev/stdin" if str(path) == "-" else path)
    if not found.exists():
        raise InputError(f"{name or path} does not exist: no such file or folder.")
    return found, name or found.name or str(path)


def _why_no_examples(name: str, tally: Tally) -> str:
    if not tally.formats:
        return f"{name} is empty: it has no examples."
    reason = tally.left_out() or " It has no rows of text."
    return f"{name} ({', '.join(tally.formats)}) has no examples.{reason}"


def _with_one_spelling(examples: list[Example]) -> list[Example]:
    """Join labels that differ only in how an accent is encoded, which no one can see."""
    labels = {example.intent for example in examples if example.intent}
    composed = {label: unicodedata.normalize("NFC", label) for label in labels}
    spellings = Counter(composed.values())
    return [
        replace(example, intent=composed[example.intent])
        if example.intent and spellings[composed[example.intent]] > 1
        else example
        for example in examples
    ]

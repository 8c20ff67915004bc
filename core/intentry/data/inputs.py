"""What the Python API takes as examples and as logs: a path, or the rows themselves."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from intentry.data.definitions import Definitions
from intentry.data.readers import Reading, read_examples, read_logs
from intentry.data.records import OUT_OF_SCOPE, Example, LogRecord
from intentry.errors import InputError

Examples = str | Path | Iterable[Example | tuple[str, str | None]]
Logs = str | Path | Iterable[LogRecord | str]


def as_examples(examples: Examples) -> list[Example]:
    if isinstance(examples, str | Path):
        return list(read_examples(examples))
    return [_example(item, number) for number, item in enumerate(examples, 1)]


def with_definitions(examples: Examples) -> tuple[list[Example], Definitions]:
    """Only a file, or what `read_examples` gives, has any."""
    if isinstance(examples, str | Path):
        examples = read_examples(examples)
    defined = examples.definitions if isinstance(examples, Reading) else Definitions()
    return as_examples(examples), defined


def as_records(logs: Logs) -> Iterator[LogRecord]:
    if isinstance(logs, str | Path):
        return iter(read_logs(logs))
    return (_record(item, number) for number, item in enumerate(logs, 1))


def as_texts(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str | Path):
        raise InputError("Expected a list of texts, but got one string. Put it in a list.")
    return [record.text for record in as_records(texts)]


def _example(item: object, number: int) -> Example:
    match item:
        case Example():
            return item
        case (str(text), str() | None as intent) if intent != "":
            return Example(text, None if intent == OUT_OF_SCOPE else intent, f"example {number}")
    raise InputError(f"Expected (text, intent) as example {number}, but got {item!r:.80}.")


def _record(item: object, number: int) -> LogRecord:
    if not isinstance(item, str | LogRecord):
        raise InputError(f"Expected text as message {number}, but got {item!r:.80}.")
    return LogRecord(item) if isinstance(item, str) else item

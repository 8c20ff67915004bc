"""The rows that every importer of logs makes."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from intentry.data.definitions import Definitions
from intentry.data.files.documents import Document
from intentry.data.importers.interface import Importer, at
from intentry.data.tables.table import Table


class Turn(NamedTuple):
    """The fields have the usual names of columns. `role` is a side, or else someone's name."""

    text: Any
    role: Any = "user"
    timestamp: Any = None
    conversation_id: Any = None
    predicted_intent: Any = None
    confidence: Any = None


def log_table(format: str, file: str, unit: str, turns: Iterable[tuple[int, Turn]]) -> Table:
    return Table(format, file, unit, turns, Turn._fields, 0, None)


def json_log(
    format: str,
    recognises: Callable[[Document], bool],
    turns_of: Callable[[Any], Iterable[Turn]],
    wrappers: tuple[str, ...] = (),
    unit: str = "record",
    project: bool = False,
) -> Importer:
    """The importer of a log of JSON records, which may lie in a list under one of `wrappers`."""

    def records(file: Document) -> Iterator[Any]:
        for value in file.values():
            lists = (found for key in wrappers if isinstance(found := at(value, key), list))
            yield from next(lists, [value])

    def read(files: list[Document], _: Definitions) -> Iterator[Table]:
        folders = {file.path.parent for file in files if recognises(file)}
        for file in (file for file in files if file.is_json and file.path.parent in folders):
            numbered = enumerate(records(file), 1)
            turns = ((number, turn) for number, record in numbered for turn in turns_of(record))
            yield log_table(format, file.name, unit, turns)

    return Importer(recognises, read, project)


def iso_time(since_1970: Any, per_second: int = 1) -> Any:
    try:
        return datetime.fromtimestamp(float(since_1970) / per_second, UTC).isoformat()
    except TypeError, ValueError, OverflowError, OSError:
        return since_1970

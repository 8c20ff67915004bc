"""What an importer is, and how importers get at the parts of a JSON document."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from intentry.data.definitions import Definitions
from intentry.data.files.documents import Document
from intentry.data.tables.table import Table
from intentry.errors import InputError


@dataclass(frozen=True)
class Importer:
    """Reads one vendor's format.

    `read` gets the file that was recognised, and adds what that defines to the definitions.
    The importer of a project gets all the files of a folder in which it recognises one.
    """

    recognises: Callable[[Document], bool]
    read: Callable[[list[Document], Definitions], Iterable[Table]]
    project: bool = False


def examples_table(format: str, file: Document, rows: Iterable[tuple[Any, Any]]) -> Table:
    """Rows of a text, which may be annotated, and its intent, which is None out of scope."""
    return Table(format, file.name, "example", enumerate(rows, 1))


def at(value: Any, path: str) -> Any:
    """What lies under dotted keys, or None. A list on the way stands for its first item."""
    for key in path.split("."):
        if isinstance(value, list) and value:
            value = value[0]
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *paths: str) -> str:
    """The first text under one of the paths, or ""."""
    return next((text for path in paths if isinstance(text := at(value, path), str) and text), "")


def list_at(value: Any, path: str) -> list[Any]:
    return found if isinstance(found := at(value, path), list) else []


def objects(parent: Any, path: str, file: Document) -> list[dict[str, Any]]:
    """The list of objects under `path`, which may be absent but nothing else."""
    found = (at(parent, path) or []) if isinstance(parent, dict) else None
    if not isinstance(found, list) or not all(isinstance(item, dict) for item in found):
        raise InputError(
            f"{file.name} should have a list of objects under {path!r}. Export it again."
        )
    return found


def entries(value: Any, path: str) -> dict[str, Any]:
    return found if isinstance(found := at(value, path), dict) else {}

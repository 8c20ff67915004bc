"""Lines that start with their intent: fastText's data, and Alexa's older sample utterances."""

import re
from collections.abc import Iterator

from intentry.data.annotations import AnnotatedText
from intentry.data.definitions import Definitions
from intentry.data.files.documents import Document
from intentry.data.importers.exports.amazon import template_rows
from intentry.data.importers.interface import Importer
from intentry.data.importers.templates import SlotFiller
from intentry.data.tables.table import Table

_FAST_TEXT = "__label__"
_ALEXA_LINE = re.compile(r"(?:AMAZON\.)?(?:[A-Z][a-z]++){2,}+ ++[a-z{][^,;\t]*+$")


def _recognises(file: Document) -> bool:
    lines = list(filter(str.strip, file.start.splitlines()[:100])) if file.may_be(".txt") else []
    if not lines or lines[0].startswith(_FAST_TEXT):
        return bool(lines)
    return sum(bool(_ALEXA_LINE.match(line)) for line in lines) * 10 >= max(len(lines), 3) * 9


def _read(files: list[Document], definitions: Definitions) -> Iterator[Table]:
    for file in files:
        format = "fastText" if file.start.lstrip().startswith(_FAST_TEXT) else "Alexa utterances"
        yield Table(format, file.name, "line", _rows(file, SlotFiller(definitions)))


def _rows(
    file: Document, filler: SlotFiller
) -> Iterator[tuple[int, tuple[AnnotatedText | str, list[str] | str | None]]]:
    for number, line in enumerate(file.lines(), 1):
        words = line.split()
        if labels := [
            word.removeprefix(_FAST_TEXT) for word in words if word.startswith(_FAST_TEXT)
        ]:
            yield number, (" ".join(one for one in words if not one.startswith(_FAST_TEXT)), labels)
        elif words:
            intent = {"name": words[0], "samples": [" ".join(words[1:])]}
            yield number, next(template_rows(intent, [], filler))


IMPORTER = Importer(_recognises, _read)

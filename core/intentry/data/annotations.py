"""Builds texts whose entities are marked, from the ways in which exports mark them."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

from intentry.data.records import Annotation


class AnnotatedText(NamedTuple):
    text: str
    annotations: tuple[Annotation, ...] = ()


Piece = str | AnnotatedText

_SURROGATE = re.compile("[\ud800-\udfff]")  # half an emoji, left where a logger cut a message
# The keys of the start and the end, and whether the end is the last character's place.
_SPAN_KEYS = [
    ("start", "end", False),
    ("startPos", "endPos", True),
    ("startCharIndex", "endCharIndex", True),
]


def marked(
    words: Piece, entity: Any, value: Any = None, role: Any = None, group: Any = None
) -> AnnotatedText:
    """The words as one mention of an entity. Without an entity's name they are just words."""
    text, inner = (words, ()) if isinstance(words, str) else words
    mention = _annotation(text, 0, len(text), entity, value, role, group)
    return AnnotatedText(text, (*inner, mention) if mention else inner)


def joined(pieces: Iterable[Piece]) -> AnnotatedText:
    texts: list[str] = []
    annotations: list[Annotation] = []
    length = 0
    for piece in pieces:
        text, inner = (piece, ()) if isinstance(piece, str) else piece
        annotations += (shifted(one, length) for one in inner)
        texts.append(text)
        length += len(text)
    return AnnotatedText("".join(texts), tuple(annotations))


def unmarked(
    text: str, markup: re.Pattern[str], read: Callable[[re.Match[str]], Piece]
) -> AnnotatedText:
    """The text with each match of `markup` replaced by the piece that `read` makes of it."""

    def pieces() -> Iterator[Piece]:
        position = 0
        for match in markup.finditer(text):
            yield text[position : match.start()]
            yield read(match)
            position = match.end()
        yield text[position:]

    return joined(pieces())


def with_spans(text: Any, spans: Any, utf16: bool = False) -> Any:
    """The text with a list of objects that give each mention's place, as JSON exports do.

    A span that lies outside the text is dropped. `utf16` says that places count an emoji twice.
    """
    if not (isinstance(text, str) and isinstance(spans, list) and spans):
        return text
    units = accumulate((1 + (utf16 and character > "\uffff") for character in text), initial=0)
    places = {unit: place for place, unit in enumerate(units)}
    annotations = []
    pending = spans[::-1]
    while pending:
        if not isinstance(span := pending.pop(), dict):
            continue
        if isinstance(children := span.get("children"), list):
            pending += children[::-1]
        start, end = _bounds(span)
        entity = span.get("entity") or span.get("entityName") or span.get("category")
        details = map(span.get, ("value", "role", "group"))
        if start in places and end in places:
            annotations.append(_annotation(text, places[start], places[end], entity, *details))
    return AnnotatedText(text, tuple(filter(None, annotations)))


def shifted(annotation: Annotation, by: int) -> Annotation:
    return replace(annotation, start=annotation.start + by, end=annotation.end + by)


def as_json(text: str, annotation: Annotation) -> dict[str, Any]:
    """An annotation as Rasa's JSON has it."""
    fields = {
        "start": annotation.start,
        "end": annotation.end,
        "entity": annotation.entity,
        "value": annotation.value or text[annotation.start : annotation.end],
        "role": annotation.role,
        "group": annotation.group,
    }
    return {key: value for key, value in fields.items() if value is not None}


def _bounds(span: dict[str, Any]) -> tuple[int, int]:
    try:
        for start, end, inclusive in _SPAN_KEYS:
            if start in span:
                return int(span[start]), int(span[end]) + inclusive
        if "location" in span:
            return int(span["location"][0]), int(span["location"][1])
        return int(span["offset"]), int(span["offset"]) + int(span["length"])
    except LookupError, TypeError, ValueError, OverflowError:
        return -1, -1


def _annotation(text: str, start: int, end: int, *names: Any) -> Annotation | None:
    entity, value, role, group = (
        (well_formed(str(name)).strip() or None) if isinstance(name, str | int | float) else None
        for name in names
    )
    words = text[start:end].strip()
    if not (entity and words):
        return None
    start = text.index(words, start)
    value = None if value == words else value
    return Annotation(
        start, start + len(words), entity, value, None if role == entity else role, group
    )


def well_formed(text: str) -> str:
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)

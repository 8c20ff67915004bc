"""What masking finds, and what it leaves in its place."""

import re
from collections.abc import Iterable
from typing import NamedTuple

KINDS = ("email", "phone", "card", "account", "secret", "id", "birthdate")
OWN_PREFIX = "masked:"  # tells a bot's own placeholders from what users put in brackets
OWN_NAME = r"[a-z][a-z0-9_]{0,31}"
_BLANK = "\0"  # stands for what is dealt with: no finder reads it as a letter or a separator

PLACEHOLDER = re.compile(rf"\[(?:{'|'.join(KINDS)}|{OWN_PREFIX}{OWN_NAME})\]")


class PersonalSpan(NamedTuple):
    """`text[start:end]` is personal data, and `[kind]` is its placeholder."""

    start: int
    end: int
    kind: str


def merge(spans: Iterable[PersonalSpan]) -> list[PersonalSpan]:
    """Spans that overlap become one, of the kind of the earliest and, among those, the longest."""
    merged: list[PersonalSpan] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not merged or span.start >= merged[-1].end:
            merged.append(span)
        elif span.end > merged[-1].end:
            merged[-1] = merged[-1]._replace(end=span.end)
    return merged


def blank(text: str, spans: list[PersonalSpan]) -> str:
    """The text with the spans struck out, so that offsets still hold."""
    if not spans:
        return text
    pieces, position = [], 0
    for start, end, _ in merge(spans):
        pieces += [text[position:start], _BLANK * (end - start)]
        position = end
    return "".join(pieces) + text[position:]

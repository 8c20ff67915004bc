"""Masks personal data: addresses, phone, card and account numbers, and announced secrets.

Every finder does a bounded amount of work at each position, so time is linear in the text.
"""

from collections.abc import Iterable, Iterator

from intentry.data.redaction.announced import find_announced
from intentry.data.redaction.emails import find_emails
from intentry.data.redaction.formats import find_formats
from intentry.data.redaction.normalise import NormalText
from intentry.data.redaction.numbers import find_numbers
from intentry.data.redaction.own_patterns import IN_FORCE, MaskPatterns, masking_with
from intentry.data.redaction.spans import PLACEHOLDER, PersonalSpan, blank, merge

__all__ = [
    "PLACEHOLDER",
    "MaskPatterns",
    "PersonalSpan",
    "find_personal_data",
    "mask",
    "masking_with",
    "redact",
]

_MOST_PASSES = 8  # real text settles in two or three


def mask(text: str, patterns: MaskPatterns | None = None) -> str:
    """Replace personal data with placeholders such as [card], and change nothing else. Idempotent.

    Amounts, dates, times, versions and short numbers such as order numbers stay.
    """
    return redact(text, find_personal_data(text, patterns))


def redact(text: str, spans: Iterable[PersonalSpan]) -> str:
    """`mask`, for a caller that has the text's `find_personal_data` already."""
    pieces, position = [], 0
    for start, end, kind in spans:
        pieces += [text[position:start], f"[{kind}]"]
        position = end
    return "".join(pieces) + text[position:]


def find_personal_data(text: str, patterns: MaskPatterns | None = None) -> list[PersonalSpan]:
    """What `mask` replaces: offsets into `text`, in order and without overlaps.

    Without `patterns`, those apply that `masking_with` has put in force.
    """
    patterns = patterns or IN_FORCE.get()
    spans: list[PersonalSpan] = []
    position = 0
    for placeholder in PLACEHOLDER.finditer(text):
        spans += _settle(text, position, placeholder.start(), patterns)
        position = placeholder.end()
    return [*spans, *_settle(text, position, len(text), patterns)]


def _settle(
    text: str, start: int, end: int, patterns: MaskPatterns | None, passes: int = 1
) -> Iterator[PersonalSpan]:
    """Search again between the finds, just as a second masking would, until nothing turns up."""
    found = _search(text[start:end], patterns) if start < end else []
    if not found:
        return
    if passes == _MOST_PASSES:  # each find uncovers another: hide the rest, to bound the work
        yield PersonalSpan(start, end, found[0].kind)
        return
    position = start
    for span in found:
        yield from _settle(text, position, start + span.start, patterns, passes + 1)
        yield PersonalSpan(start + span.start, start + span.end, span.kind)
        position = start + span.end
    yield from _settle(text, position, end, patterns, passes + 1)


def _search(text: str, patterns: MaskPatterns | None) -> list[PersonalSpan]:
    normal = NormalText(text)
    lower = normal.cased.lower()
    found = [*find_emails(lower), *find_formats(normal.cased, lower)]
    found += [*find_announced(normal.cased, lower), *find_numbers(blank(lower, found))]
    if patterns:  # first, since the first of two equal finds gives its kind
        found[:0] = patterns.find(normal.cased)
    found = [normal.in_original(span) for span in found]
    if patterns and normal.cased != text:
        found[:0] = patterns.find(text)
    return merge(found)

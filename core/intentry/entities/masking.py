"""Masks annotated examples and definitions, so that they can be stored."""

import re
from dataclasses import replace
from functools import partial

from intentry.data.definitions import Definitions
from intentry.data.records import Annotation, Example
from intentry.data.redaction import MaskPatterns, PersonalSpan, find_personal_data, redact

_NOT_LITERAL = re.compile(r"\[[^\]]*\]|\{[\d,]*\}|\\[A-Za-z]")


def mask_example(example: Example, patterns: MaskPatterns | None = None) -> Example:
    """An annotation on personal data moves to its placeholder, and loses its value."""
    spans = find_personal_data(example.text, patterns)

    def moved(annotation: Annotation) -> Annotation:
        start, end, value = annotation.start, annotation.end, annotation.value
        for span in (touched := [one for one in spans if one.start < end and start < one.end]):
            start, end = min(start, span.start), max(end, span.end)
        if touched or (value and find_personal_data(value, patterns)):
            value = None
        return replace(
            annotation,
            start=_masked_place(start, spans),
            end=_masked_place(end, spans),
            value=value,
        )

    text = redact(example.text, spans)
    return replace(
        example, text=text, annotations=tuple(dict.fromkeys(map(moved, example.annotations)))
    )


def mask_definitions(definitions: Definitions, patterns: MaskPatterns | None = None) -> Definitions:
    """Without the entries that hold personal data. Responses are the bot's own words, and stay."""
    is_personal = partial(find_personal_data, patterns=patterns)

    def without_personal(values: dict[str, str]) -> dict[str, str]:
        return {
            words: value
            for words, value in values.items()
            if not (is_personal(words) or (value != words and is_personal(value)))
        }

    def spells_out_personal(pattern: str) -> bool:
        return bool(is_personal(_NOT_LITERAL.sub("|", pattern).replace("\\", "")))

    return Definitions(
        {entity: without_personal(values) for entity, values in definitions.lookups.items()},
        without_personal(definitions.synonyms),
        {
            entity: [pattern for pattern in some if not spells_out_personal(pattern)]
            for entity, some in definitions.patterns.items()
        },
        definitions.responses,
    )


def _masked_place(place: int, spans: list[PersonalSpan]) -> int:
    return place + sum(
        len(f"[{kind}]") - (end - start) for start, end, kind in spans if end <= place
    )

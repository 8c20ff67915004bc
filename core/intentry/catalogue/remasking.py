"""Applies a bot's mask patterns to texts that were masked before it had them."""

from collections.abc import Iterable
from dataclasses import replace

from intentry.catalogue.edits import masked_examples
from intentry.catalogue.sameness import tidy
from intentry.catalogue.snapshot import Snapshot
from intentry.data.records import Example
from intentry.data.redaction import MaskPatterns, mask, masking_with


def remasked_examples(examples: Iterable[Example], patterns: MaskPatterns) -> list[Example]:
    with masking_with(patterns):
        return [
            masked_examples([one])[0] if _matches(one.text, patterns) else one for one in examples
        ]


def remasked_text(text: str, patterns: MaskPatterns) -> str:
    return tidy(mask(text, patterns)) if _matches(text, patterns) else text


def remasked(snapshot: Snapshot, patterns: MaskPatterns) -> Snapshot:
    def texts(stored: list[str]) -> list[str]:
        return [remasked_text(text, patterns) for text in stored]

    return replace(
        snapshot,
        examples=remasked_examples(snapshot.examples, patterns),
        candidates=[replace(one, texts=texts(one.texts)) for one in snapshot.candidates],
        unwanted=texts(snapshot.unwanted),
        corrections=texts(snapshot.corrections),
        live=texts(snapshot.live),
    )


def _matches(text: str, patterns: MaskPatterns) -> bool:
    """Far cheaper than masking every text again."""
    return bool(patterns) and any(patterns.find(text))

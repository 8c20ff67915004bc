"""When two texts count as the same example."""

import unicodedata

from intentry.data.redaction import mask


def text_key(text: str) -> str:
    """Equal for texts that differ only in case, punctuation, spacing or masked data."""
    folded = unicodedata.normalize("NFKC", mask(text)).casefold()
    kept = "".join(sign for sign in folded if not unicodedata.category(sign).startswith("P"))
    return " ".join(kept.split()) or folded

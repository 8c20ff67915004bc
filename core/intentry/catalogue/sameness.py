"""When two texts count as the same, and the form in which a text is kept."""

import re
import unicodedata
from functools import cache

from intentry.data.redaction import mask

LONGEST_EXAMPLE = 2000  # characters; the encoder reads no more
_NUMBERS = re.compile(r"\d+")
_SIGNS = re.compile(r"[^\w\s]|_")


def tidy(masked: str) -> str:
    """A masked text as an example holds it. PostgreSQL cannot store a NUL."""
    return masked.replace("\0", " ").strip()[:LONGEST_EXAMPLE].rstrip()


def text_key(text: str) -> str:
    """Equal for texts that differ only in case, punctuation, spacing or masked data."""
    return masked_key(mask(text))


def masked_key(masked: str) -> str:
    """`text_key`, for a text that is already masked."""
    return _words(masked) or _folded(masked)


def shape(masked: str) -> str:
    """Equal for texts whose keys differ only in numbers. Punctuation alone has the shape ""."""
    return _NUMBERS.sub("0", _words(masked))


def _folded(masked: str) -> str:
    return unicodedata.normalize("NFKC", tidy(masked)).casefold()


def _words(masked: str) -> str:
    return " ".join(_SIGNS.sub(lambda sign: _unless_punctuation(sign[0]), _folded(masked)).split())


@cache
def _unless_punctuation(sign: str) -> str:
    return "" if unicodedata.category(sign).startswith("P") else sign

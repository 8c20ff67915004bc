"""Which script a text is written in."""

import re
import unicodedata
from collections import Counter
from functools import cache

# Thai and Lao, Myanmar, Khmer, kana and Han
WITHOUT_SPACES = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
LATIN = "Latin"
_MASK = re.compile(r"\[\w+\]")
_NAMES = {"Cjk": "Han", "Hiragana": "Japanese", "Katakana": "Japanese"}
_WORD_LIKE = {"Han": 4, "Japanese": 2, "Hangul": 2}  # letters that one such sign stands for


def script_of(masked: str) -> str | None:
    """That of most of its letters, such as "Cyrillic". None if it has none."""
    if masked.isascii():
        return LATIN if any(map(str.isalpha, _MASK.sub("", masked))) else None
    counts = Counter(_script(one) for one in _MASK.sub("", masked) if one.isalpha())
    return max(counts, key=lambda name: counts[name] * _WORD_LIKE.get(name, 1), default=None)


@cache
def _script(letter: str) -> str:
    plain = unicodedata.normalize("NFKD", letter)[0]  # full-width and bold letters are Latin too
    name = re.split("[ -]", unicodedata.name(plain, LATIN))[0].title()
    return _NAMES.get(name, name)

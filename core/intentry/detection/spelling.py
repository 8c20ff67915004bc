"""Corrects typos toward a bot's own words, since the encoder reads a misspelt word as another."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache, lru_cache

from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from intentry.detection.chatter import chatter

_WORD = re.compile(r"(?<![\w'’\[])[^\W\d_]{4,24}(?![\w'’])")
_TWO_SLIPS_FROM = 9  # letters
_ENDING = re.compile(r"e?[sd]$|e$")
_CONTRACTION = re.compile(r"(?:do|does|did|ca|wo|is|are|was|were|has|have|had|\w+ould|need)nt")


class Speller:
    def __init__(self, texts: Iterable[str], is_common: Callable[[str], bool]) -> None:
        """is_common: whether a word that the texts lack is too usual to be a typo."""
        self._counts = _counted(texts) + _everyday_words()
        self._is_common = is_common
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for word in sorted(self._counts, key=lambda word: (-self._counts[word], word)):
            self._by_initial[word[0]].append(word)  # of two as near, the commoner is found
        self._meant = lru_cache(maxsize=2048)(self._find_meant)

    def corrected(self, text: str) -> str:
        return _WORD.sub(lambda word: self._meant(word[0].lower()) or word[0], text)

    def _find_meant(self, word: str) -> str | None:
        """People seldom get the first letter wrong, other than by swapping it with the second."""
        if word in self._counts or _CONTRACTION.fullmatch(word) or self._is_common(word):
            return None
        swapped = word[1] + word[0] + word[2:]
        if swapped in self._counts:
            return swapped
        slips = 1 + (len(word) >= _TWO_SLIPS_FROM)
        words = self._by_initial.get(word[0], [])
        found = extractOne(word, words, scorer=OSA.distance, score_cutoff=slips)
        if not found or _ENDING.sub("", word) == _ENDING.sub("", found[0]) != word:
            return None  # another form of a word is no typo
        return found[0]


def _counted(texts: Iterable[str]) -> Counter[str]:
    return Counter(word for text in texts for word in _WORD.findall(text.lower()))


@cache
def _everyday_words() -> Counter[str]:
    return _counted(text for kind, texts in chatter().items() if kind.islower() for text in texts)

"""Finds listed phrases in a text, in a time that does not grow with the list."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import NamedTuple

# Thai, Lao, Burmese, Khmer, kana and Han have no spaces, so each character is a token.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# Accents and the vowel signs of Hebrew, Arabic and Indian scripts, which \w leaves out.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
# A hyphen is no token, so that "e-bike" is "e bike".
_TOKEN = re.compile(rf"(?:[^\W{_UNSPACED}]++|[{_MARKS}])++|[^\s\-\u2010\u2011]")
_ASCII_TOKEN = re.compile(r"[a-z0-9_]+|[^\s-]")  # the same, and quicker, for lower-case ASCII

MAX_PHRASE_TOKENS = 32  # bounds the work at each token


class Tokens(NamedTuple):
    words: list[str]  # without case
    starts: list[int]
    ends: list[int]


def tokens_of(text: str) -> Tokens:
    found = list(_TOKEN.finditer(text))
    fold = str.lower if text.isascii() else _fold
    return Tokens(
        [fold(one[0]) for one in found],
        [one.start() for one in found],
        [one.end() for one in found],
    )


def key_of(phrase: str) -> str:
    return " ".join(_words_of(phrase))


class PhraseFinder:
    def __init__(self, keys: Collection[str]) -> None:
        self._keys = keys
        self._longest: dict[str, int] = {}  # first word -> most words
        for key in keys:
            first, length = key.partition(" ")[0], min(key.count(" ") + 1, MAX_PHRASE_TOKENS)
            self._longest[first] = max(length, self._longest.get(first, 0))
        self._telling = {max(key.split(" "), key=len) for key in keys}  # a long word is a rare one

    def may_find(self, text: str) -> bool:
        """Far quicker than `find`, and never wrong when it says no."""
        return bool(self._telling) and not self._telling.isdisjoint(_words_of(text))

    def find(self, tokens: Tokens) -> Iterator[tuple[int, int, str]]:
        """The start, end and key of each phrase: the leftmost first, and there the longest."""
        words, free = tokens.words, 0
        for first, word in enumerate(words):
            if first >= free and word in self._longest:
                for stop in range(min(first + self._longest[word], len(words)), first, -1):
                    if (key := " ".join(words[first:stop])) in self._keys:
                        yield tokens.starts[first], tokens.ends[stop - 1], key
                        free = stop
                        break


def _words_of(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_TOKEN.findall(text.lower())
    return list(map(_fold, _TOKEN.findall(text)))


def _fold(token: str) -> str:
    return unicodedata.normalize("NFKC", token).casefold().replace("’", "'")

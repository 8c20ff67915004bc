"""Labels as words, and words as labels in the style of a user's own."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from intentry.data.labels import spoken

Case = Literal["lower", "upper", "title", "camel", "sentence"]

_APOSTROPHE = re.compile(r"(?<=\w)['’](?=\w)")


def words_in(text: str) -> list[str]:
    """The lower-case words of a text, in any script. "Can't" is one word, "cant"."""
    runs = groupby(_APOSTROPHE.sub("", text).lower(), _is_part_of_word)
    return ["".join(run) for is_word, run in runs if is_word]


def identity(label: str) -> str:
    """Equal for labels that differ only in style."""
    return "".join(words_in(label))


@dataclass(frozen=True)
class Style:
    separator: str = "_"
    case: Case = "lower"

    @classmethod
    def of(cls, labels: Iterable[str]) -> Style:
        """The commonest style among the labels of several words; snake_case if there are none."""
        styles = Counter(_style_of(label) for label in labels if " " in spoken(label))
        return styles.most_common(1)[0][0] if styles else cls()

    def write(self, words: Sequence[str]) -> str:
        first, rest = _CASES[self.case]
        return self.separator.join([first(words[0]), *map(rest, words[1:])])


_CASES = {
    "lower": (str.lower, str.lower),
    "upper": (str.upper, str.upper),
    "title": (str.capitalize, str.capitalize),
    "camel": (str.lower, str.capitalize),
    "sentence": (str.capitalize, str.lower),
}


def _style_of(label: str) -> Style:
    separator = next((mark for mark in " _-." if mark in label), "")
    if label == label.lower():
        return Style(separator or "_", "lower")
    if label.isupper():
        return Style(separator or "_", "upper")
    if label[0].islower():
        return Style(separator, "lower" if separator else "camel")
    is_title = not separator or label.rpartition(separator)[2][:1].isupper()
    return Style(separator, "title" if is_title else "sentence")


def _is_part_of_word(character: str) -> bool:
    # Unlike \w, this keeps the combining vowels of Arabic and Indic scripts inside their words.
    return unicodedata.category(character)[0] in "LMN"

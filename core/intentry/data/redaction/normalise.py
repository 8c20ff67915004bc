"""One spelling for the many ways to type a thing, with the way back to the caller's offsets."""

import html
import re
import unicodedata
from bisect import bisect_right
from functools import lru_cache

from intentry.data.redaction.spans import PersonalSpan

# Thai, kana, Han and Hangul: a word in them may touch a Latin word or a number.
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"

_INVISIBLE = "\N{ZERO WIDTH SPACE}"
# Accents, Hebrew and Arabic vowel signs, the keycap and variation selectors.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u05b0-\u05bc\u064b-\u0655\u20e3\ufe00-\ufe0f]")
_LOOKALIKES = {
    **dict(zip("〇零一幺二三四五六七八九", "001123456789", strict=True)),
    **dict(zip("ıłŁđĐ。、،٬٫⁄∕؟", "ilLdD.,,,.//?", strict=True)),
    **dict.fromkeys("−ーｰ⁃─➖", "-"),
    **dict.fromkeys("·•∙⋅‧・･…", "."),
    **dict.fromkeys("‘’ʼ´", "'"),
    **dict.fromkeys("“”„«»「」『』", '"'),
    **dict.fromkeys("\u2028\u2029\x85", "\n"),
    **dict.fromkeys("\u2800\u3164", " "),
}

_DIGIT_OF_WORD = {
    word: str(digit)
    for digit, words in enumerate(
        [
            "zero oh cero null",
            "one uno eins un um",
            "two dos zwei deux dois due",
            "three tres drei trois tre",
            "four cuatro vier quatre quatro quattro",
            "five cinco funf cinq cinque",
            "six seis sechs sei",
            "seven siete sieben sept sete sette",
            "eight ocho acht huit oito otto",
            "nine nueve neun neuf nove",
        ]
    )
    for word in words.split()
}
_REPEATS = {"double": 2, "triple": 3}
_SPOKEN = rf"(?:(?:double|triple) )?(?:{'|'.join(_DIGIT_OF_WORD)})\b"
_DICTATED = re.compile(rf"\b{_SPOKEN}(?:[ ,-]{{1,2}}{_SPOKEN}){{2,}}+", re.ASCII)
_SPOKEN_WORDS = frozenset(_DIGIT_OF_WORD)
_ESCAPED = re.compile(
    rf"{_INVISIBLE}++ | &(?:nbsp|[mn]dash|commat|\#\d{{2,5}}|\#x[\da-f]{{2,4}});"
    r"| (?<=\w)%40(?=[a-z]) | (?<=\d)(?:%20|<br[ ]?/?>|(?:\\[nrt]){1,2})(?=\d)",
    re.VERBOSE,
)
_MAY_BE_ESCAPED = re.compile(rf"[{_INVISIBLE}&%<\\]")


class NormalText:
    """`cased` has ASCII digits, spaces and dashes, and no accents, escapes or invisible marks.

    Dictated digits ("four one one") are digits in it. Its lower case is of the same length.
    """

    def __init__(self, text: str) -> None:
        self.cased = fold(text)
        self._rewrites: list[list[tuple[int, int, int, int]]] = []
        if _MAY_BE_ESCAPED.search(self.cased):
            self._rewrite([(m, _unescape(m[0])) for m in _ESCAPED.finditer(self.cased.lower())])
        lower = self.cased.lower()
        if not _SPOKEN_WORDS.isdisjoint(_words(lower)):
            self._rewrite([(m, _as_digits(m[0])) for m in _DICTATED.finditer(lower)])

    def _rewrite(self, replacements: list[tuple[re.Match[str], str]]) -> None:
        pieces, edits, position, length = [], [], 0, 0
        for match, replacement in replacements:
            pieces += [self.cased[position : match.start()], replacement]
            length += match.start() - position
            edits.append((length, length + len(replacement), *match.span()))
            position, length = match.end(), length + len(replacement)
        self.cased = "".join(pieces) + self.cased[position:]
        self._rewrites.append(edits)

    def in_original(self, span: PersonalSpan) -> PersonalSpan:
        start, end, kind = span
        for edits in reversed(self._rewrites):
            start, end = _source(edits, start)[0], _source(edits, end - 1)[1]
        return PersonalSpan(start, end, kind)


def _source(edits: list[tuple[int, int, int, int]], position: int) -> tuple[int, int]:
    """The span that a character of the rewritten text came from."""
    if index := bisect_right(edits, position, key=lambda edit: edit[0]):
        _, new_end, old_start, old_end = edits[index - 1]
        if position < new_end:
            return old_start, old_end
        position += old_end - new_end
    return position, position + 1


def fold(text: str) -> str:
    """Each character's plain form, one for one."""
    return text if text.isascii() else "".join(map(_fold_character, text))


@lru_cache(maxsize=16384)
def _fold_character(character: str) -> str:
    if character in _LOOKALIKES:
        return _LOOKALIKES[character]
    category = unicodedata.category(character)
    if category == "Cf" or _OPTIONAL_MARKS.match(character):
        return _INVISIBLE
    if category == "Nd":
        return str(unicodedata.decimal(character))
    if category in ("Zs", "Pd"):
        return " " if category == "Zs" else "-"
    plain = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", character))
    return plain if len(plain) == 1 else character


def _unescape(escaped: str) -> str:
    if escaped.startswith("&"):
        return fold(html.unescape(escaped)).replace(_INVISIBLE, "")
    return "" if escaped[0] == _INVISIBLE else "@" if escaped == "%40" else " "


def _words(text: str) -> list[str]:
    return text.replace(",", " ").replace("-", " ").split()


def _as_digits(dictated: str) -> str:
    words = _words(dictated)
    return "".join(
        _DIGIT_OF_WORD.get(word, "") * _REPEATS.get(before, 1)
        for before, word in zip(["", *words], words, strict=False)
    )

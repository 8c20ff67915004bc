"""E-mail addresses in any script, also when they are spaced out or spelt with "at" and "dot"."""

import re
from collections.abc import Iterator

from intentry.data.redaction.normalise import UNSPACED
from intentry.data.redaction.spans import PersonalSpan
from intentry.data.redaction.words import FUNCTION_WORDS

_LONGEST_NAME = 100
# \w lacks the vowel signs of India's scripts. Unspaced scripts would swallow the sentence.
_LETTER = rf"(?:[^\W{UNSPACED}]|[\u0900-\u0963\u0970-\u0dff])"
_LABEL = rf"{_LETTER}(?:{_LETTER}|-){{0,62}}+"
_SPELT_DOT = r"""(?: [ ]? [\[({<] [ ]? (?:dot|punkt|\.) [ ]? [\])}>] [ ]?
    | [ ] (?: dot | punto | ponto | punkt | точка | point(?=[ ](?:com|fr|net|org)\b) ) [ ] )"""
_ENDINGS = "com|org|net|edu|gov|info|io|co|uk|de|fr|es|nl|ru|br|ca|au|ch|pl|mx|jp|cn|eu"
_PROVIDERS = (
    "gmail|googlemail|yahoo|ymail|hotmail|outlook|icloud|aol|protonmail|gmx|yandex|rediffmail"
)

_NOT_NAMES = FUNCTION_WORDS - {"a", "will", "may", "help", "hello", "hi"}

_AT = re.compile(
    r"""@@? | _at_ | [ ]-at-[ ] | [\[({<] [ ]? (?:at|@|arroba) [ ]? [\])}>]
    | [ ] (?P<word> at (?:[ ]the[ ]rate(?:[ ]of)?)? | arroba | arobase | chiocciola | собака )
      [ ]""",
    re.VERBOSE,
)
_DOMAIN = re.compile(
    rf"""\s{{0,3}} (?:
      (?: {_LABEL} (?: \. | {_SPELT_DOT} ) ){{1,8}} (?=[^\W\d]) (?:xn--)? {_LETTER}{{2,24}}+
    | {_LABEL} (?: [ ]?[.,]{{1,2}}[ ]? (?:{_ENDINGS}) (?![a-z]) ){{1,2}}
    | (?P<provider> {_PROVIDERS} ) (?: [ ]?com )? (?![a-z])
    | \[? \d{{1,3}} (?:\.\d{{1,3}}){{3}} \]?
    | [{UNSPACED}]{{1,12}} \. (?: [a-z]{{2,6}} | [{UNSPACED}]{{2,3}} )
    )""",
    re.VERBOSE,
)
_NAME = re.compile(
    rf"""(?: {_LETTER} (?: {_LETTER} | [.+%'&-] | {_SPELT_DOT} | [ ](?:underscore|dash)[ ] )*+
           | [\u0e00-\u0eff]{{1,20}} | [{UNSPACED}]{{1,4}} |
             "[^"]{{1,64}}" ) (?=\s{{0,3}}\Z)""",
    re.VERBOSE,
)
_LOOKS_LIKE_MAIL = re.compile(rf"{_PROVIDERS}|{_SPELT_DOT}", re.VERBOSE)
_USUAL_ENDING = re.compile(rf"\W(?:{_ENDINGS}|online|shop|app|dev|biz|[a-z]{{2}}|[^\x00-\x7f]+)\Z")
_SAID_TO_BE_MAIL = re.compile(r"(?:mail|address|correo)(?: id)?\W{1,3}(?:(?:is|es|ist|est) )?\Z")


def find_emails(lower: str) -> Iterator[PersonalSpan]:
    for at in _AT.finditer(lower):
        if not (domain := _DOMAIN.match(lower, at.end())):
            continue
        name = _NAME.search(lower, max(0, at.start() - _LONGEST_NAME), at.start())
        if name and _is_address(name, at, domain):
            yield PersonalSpan(name.start(), domain.end(), "email")


def _is_address(name: re.Match[str], at: re.Match[str], domain: re.Match[str]) -> bool:
    """The looser the spelling, the more it takes: "I bought it at amazon.com" is no address."""
    if not at["word"] and (name.end() == at.start() or len(at[0]) > 2):
        return True
    if _SAID_TO_BE_MAIL.search(name.string, max(0, name.start() - 20), name.start()):
        return True
    if name[0] in _NOT_NAMES:
        return False
    is_handle = not name[0].isalpha() and any(map(str.isalpha, name[0])) and "'" not in name[0]
    if domain["provider"]:
        return is_handle or at["word"] != "at"
    if _LOOKS_LIKE_MAIL.search(domain[0]):
        return True
    has_usual_ending = bool(_USUAL_ENDING.search(domain[0]))
    if at["word"] == "at":
        return is_handle and has_usual_ending
    return is_handle or has_usual_ending or domain[0].count(".") > 1

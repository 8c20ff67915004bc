"""Where the value that a cue announces ends, for each form of value."""

import re
from difflib import get_close_matches

from intentry.data.redaction import words
from intentry.data.redaction.normalise import UNSPACED
from intentry.data.redaction.numbers import is_amount

_GAP = r"(?:\s{0,3}[-./_,()]{1,3}\s{0,3}|\s{1,3})"
_END = r"(?![a-z0-9]|[:.,/]\d)"
_CODE = re.compile(
    rf"""\d (?:{_GAP}\d\b){{2,9}} {_END} | \d{{2,4}} (?:[ .-]{{1,3}}\d{{2,4}}){{1,3}} {_END}
    | \d{{3,}}+ {_END} | (?=[a-z-]{{0,8}}\d) [a-z\d]{{1,16}} (?:-[a-z\d]{{3,8}}){{0,7}} {_END}""",
    re.VERBOSE | re.ASCII,
)
_CODE_IN_WORDS = re.compile(
    r"""(?: [ -]?\b (?: zero|oh|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve
      | (?:twen|thir|fou?r|fif|six|seven|eigh|nine) (?:teen|ty)
      | hundred | thousand ) \b ){3,12}+""",
    re.VERBOSE,
)
_ID = re.compile(
    rf"""(?: [a-z]{{1,3}}[ -] )? [a-z]{{0,6}}\d[a-z\d]{{0,24}}+
    (?: {_GAP} [a-z]{{0,4}}\d[a-z\d]{{0,24}}+ ){{0,12}}
    (?: (?:-[a-z]{{1,2}} | [ ][b-hj-z] | [ ]a(?![ ][a-z]) ) \b )?""",
    re.VERBOSE | re.ASCII,
)
_PAIRED_ID = re.compile(
    r"[a-z]{2}(?:[ -]?\d\d){3}[ -]?[a-z]\b"
)  # Britain's, which may start as a word
_NUMBER = re.compile(rf"\(?\+?\d{{1,34}}+(?:{_GAP}\d{{1,34}}+){{0,16}}(?![a-z])", re.ASCII)
_PRICE = re.compile(r"[1-9]\d{0,2}(?:(?:,\d{3})+|(?:[ .]\d{3})*[ .]000)(?:[.,]\d\d)?|\d+[.,]\d\d")

_ORDINAL = """(?:(?:twenty|thirty)[ -]?)?
    (?:first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|[a-z]{3,5}teen)th)
    |twentieth|thirtieth|(?:twenty|thirty)(?:[ -][a-z]{3,5}(?=[ ]))??|[a-z]{3,5}teen
    |one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"""
_DAY = rf"(?:\d\d?(?:[ ]?(?:st|nd|rd|th|er|o)\b)?|{_ORDINAL})"
_JOIN = r"[\s,./'-]{0,3}(?:(?:of|de|del|the|in)[ ])?"
_YEAR = r"(?:(?:19|20)\d\d|\d\d|(?:nineteen|twenty)[ ](?:[a-z]{3,5}ty[ -][a-z]{3,5}\b|[a-z]{3,9}))"
_DATE = re.compile(
    rf"""(?: \d{{1,4}} [\s./,_年년-]{{1,3}} \d\d? [\s./,_月월-]{{1,3}} \d{{1,4}} [日号일]?
    | \d{{4}} {_JOIN} {words.MONTH} {_JOIN} {_DAY}
    | {_DAY} {_JOIN} {words.MONTH} (?: {_JOIN} {_YEAR} )?
    | {words.MONTH} {_JOIN} (?: \d{{4}} | {_DAY} (?: {_JOIN} {_YEAR} )? )
    | \d\d? [ ] [^\s\d]{{3,12}} [ ] (?:19|20)\d\d
    | \d\d? [/.月-] (?:19|20)?\d?\d [日号]? | \d{{8}} | \d{{6}} | (?:19|20)\d\d ) (?!\d)""",
    re.VERBOSE,
)

_TOKEN = re.compile(rf"[^\s\0{UNSPACED}]{{1,256}}")
_REST_OF_TOKEN = re.compile(rf"[^\s\0{UNSPACED}]*")
_QUOTED = re.compile(r"""(["'`])((?:(?!\1)[^\n]){3,200})\1(?!\w)""")
_SECRET_LOOKING = re.compile(r"\d|\w[@#$%^&*_+=!~]+\w|^[@#$%^&!~]\w|\w[@#$%^&*]")
_MEASURE = re.compile(
    r"\d{1,3}-?(?:st|nd|rd|th|x|fa|am|pm|(?:digit|char|factor|step|sec|min|h|day|time|week)[a-z]*|%)"
)
_MIXED_CASE = re.compile(r"(?:[a-zA-Z]{0,12}?[a-z][A-Z]){2}")
_WORD_AND_DIGITS = re.compile(r"([a-zA-Z]{2,20}) \d{2,8}(?=\.?\Z|,| and )")
_LINK = re.compile(r"https?:|www\.")
_NEXT_WORD = re.compile(r"[ -]?([^\W\d_]+(?:'[a-z]+)?|%)")
_ENGLISH_STATE = re.compile(words.ENGLISH_STATE_ENDINGS)
_ANY_STATE = re.compile(f"{words.ENGLISH_STATE_ENDINGS}|{words.OTHER_STATE_ENDINGS}", re.VERBOSE)
_CAPITALS = re.compile(r"(?<![A-Z]{2} )[A-Z]{5,8}\b(?! [A-Z]{2})")
_INTERLEAVED = re.compile(r"\d[a-z]+\d")
_OFTEN_MISSPELT = ["wrong", "invalid", "incorrect", "blocked", "expired", "notworking"]
_NOT = {"not", "isn't", "doesn't"}  # starts a new thought: "my password is tulip not working"
_UNSPACED_WORDS = re.compile(f"[{UNSPACED}a-z0-9]{{3,64}}")
_UNMISTAKABLE = re.compile(
    r"(?=.{0,64}[a-z])(?=.{0,64}\d).{6,}|(?!19\d\d|20\d\d|\d{2,6}00\b)\d{4,8}|\d{4}-\d{4}"
)
_LONGEST_PHRASE = 24  # words, as in a wallet's recovery phrase


def code_end(lower: str, start: int, *, is_weak: bool) -> int | None:
    """A PIN or one-time code. A number of nine digits or more is left to be told by its form."""
    if not (code := _CODE.match(lower, start)) or _is_quantity(lower, code):
        return None
    digits, has_letters = _count_digits(code[0]), code[0] != code[0].upper()
    if has_letters:
        is_code = len(code[0]) >= 4 and not _MEASURE.fullmatch(code[0])
        is_code &= not is_weak or bool(_INTERLEAVED.search(code[0]))  # SAVE20 is a coupon
    else:
        is_code = (4 if is_weak else 3) <= digits <= 8
    return code.end() if is_code else None


def code_in_words_end(lower: str, start: int) -> int | None:
    """As in "forty eight twenty one"."""
    if not (code := _CODE_IN_WORDS.match(lower, start)):
        return None
    unit = _NEXT_WORD.match(lower, code.end())
    return None if unit and unit[1] in words.UNITS else code.end()


def capitals_end(cased: str, start: int) -> int | None:
    """A code of letters alone, which stands out only among words that are not in capitals."""
    code = _CAPITALS.match(cased, start)
    word = code[0].lower() if code else ""
    return code.end() if code and not (_is_state(word) or word in words.FUNCTION_WORDS) else None


def id_end(lower: str, start: int) -> int | None:
    if paired := _PAIRED_ID.match(lower, start):
        return paired.end()
    if not (found := _ID.match(lower, start)) or _is_quantity(lower, found):
        return None
    first = found[0].split()[0]
    if first in words.FUNCTION_WORDS or first in words.FILLERS or first in words.STATES:
        return None
    return found.end() if _count_digits(found[0]) >= 4 else None


def number_end(lower: str, start: int) -> int | None:
    """A phone or account number, which after its cue may be short or look like an amount."""
    if not (number := _NUMBER.match(lower, start)) or _is_quantity(lower, number):
        return None
    return number.end() if _count_digits(number[0]) >= 6 else None


def is_price(number: str) -> bool:
    return bool(_PRICE.fullmatch(number))


def date_end(lower: str, start: int) -> int | None:
    date = _DATE.match(lower, start)
    return date.end() if date and not _is_quantity(lower, date) else None


def token_end(lower: str, start: int, *, shortest: int) -> int | None:
    """A password or key that is no word: it has digits or symbols in it."""
    if not (token := _TOKEN.match(lower, start)) or _LINK.match(token[0]):
        return None
    core = token[0].rstrip(".,;:?!)\"'}")
    if not _SECRET_LOOKING.search(core) or _MEASURE.fullmatch(core) or _is_quantity(lower, token):
        return None
    end = _end_of_token(lower, start)
    if spaced := _CODE.match(lower, start):
        end = max(end, spaced.end())
    return end if end - start >= shortest else None


def odd_word_end(cased: str, start: int, *, then_digits: bool) -> int | None:
    """A word with capitals all through it or, if `then_digits`, one such as "tulip 2018"."""
    if mixed := _MIXED_CASE.match(cased, start):
        return _end_of_token(cased, mixed.start())
    if not then_digits or not (found := _WORD_AND_DIGITS.match(cased, start)):
        return None
    word = found[1].lower()
    known = words.FUNCTION_WORDS, words.FILLERS, words.OTHER_SUBJECTS, words.GIVING
    return None if _is_state(word) or any(word in group for group in known) else found.end()


def unspaced_end(lower: str, start: int) -> int | None:
    """A password in a script without spaces, which only a colon before it gives away."""
    found = _UNSPACED_WORDS.match(lower, start)
    return found.end() if found and lower.endswith((":", ": "), 0, start) else None


def is_unmistakable(value: str) -> bool:
    """Letters with digits, or a short number that is no year and no round amount."""
    return bool(_UNMISTAKABLE.fullmatch(value))


def quoted_span(lower: str, start: int) -> tuple[int, int] | None:
    """What is in quotes, unless it is an error's wording."""
    quoted = _QUOTED.match(lower, start)
    said = quoted[2].split() if quoted else []
    is_error = any(map(_is_state, said)) and all(
        _is_state(word) or word in words.FUNCTION_WORDS or word == "password" for word in said
    )
    return quoted.span(2) if quoted and not is_error else None


def phrase_end(cased: str, lower: str, start: int) -> int | None:
    """A password of plain words: those up to the next small word, if none describes a password."""
    end, position = None, start
    in_english = lower.endswith((" is ", " was "), 0, start)
    for _ in range(_LONGEST_PHRASE):
        if not (token := _TOKEN.match(lower, position)) or _LINK.match(token[0]):
            break
        word = re.split(r"[.,;/?!]", token[0].strip(".,;:?!()\"'*-"))[0]
        if word in words.FUNCTION_WORDS or not any(map(str.isalnum, word)):
            break
        if word in words.UNITS or _MEASURE.fullmatch(word):
            return None
        following = _NEXT_WORD.match(lower, token.end())
        is_name = cased[position : token.end()].istitle()  # whose ending says nothing: "Mildred"
        if word.split("-")[0] in words.STATES or (not is_name and _is_state(word, in_english)):
            if end is not None:
                is_sure = end - start > 40 or _count_digits(lower[start:end]) or word in _NOT
                return end if is_sure else None
            if not _opens_phrase(lower, token):
                return None
        if following and following[1] == "than":
            return None
        leads_on = following and following[1] not in words.CLAUSE_BREAKS and not is_name
        if end is None and leads_on and token[0].endswith(("ing", "ly")):
            return None
        end, position = _end_of_token(lower, position), token.end() + 1
        if not token[0][-1].isalnum() or not lower.startswith(" ", token.end()):
            break
    return end if end and end - start >= 3 else None


def _opens_phrase(lower: str, token: re.Match[str]) -> bool:
    """Praise followed by three unknown words is a passphrase: "correct horse battery staple"."""
    following = lower[token.end() : token.end() + 64].split()[:3]
    is_known = any(word in words.FUNCTION_WORDS or _is_state(word) for word in following)
    return token[0] in words.PRAISE and len(following) == 3 and not is_known


def _is_state(word: str, in_english: bool = False) -> bool:
    word = word.strip(".,!?")
    ending = _ENGLISH_STATE if in_english else _ANY_STATE
    return word in words.STATES or (
        word.isalpha()
        and bool(ending.fullmatch(word) or get_close_matches(word, _OFTEN_MISSPELT, 1, 0.85))
    )


def _end_of_token(lower: str, start: int) -> int:
    token = _REST_OF_TOKEN.match(lower, start)
    return start + len(token[0].rstrip(".,;:?)\"'}")) if token else start


def _is_quantity(lower: str, number: re.Match[str]) -> bool:
    if not number[0][-1].isdigit() or number[0].lstrip("$")[:1].isalpha():
        return False
    unit = _NEXT_WORD.match(lower, number.end())
    return bool(unit and unit[1] in words.UNITS) or is_amount(lower, *number.span())


def _count_digits(text: str) -> int:
    return sum(map(str.isdigit, text))

"""Masks personal data: e-mail addresses, and phone, card and account numbers.

Every pattern does a bounded amount of work at each position, so time is linear in the text.
"""

import re

from intentry.data.redaction.spans import PLACEHOLDER, PersonalSpan

__all__ = ["PLACEHOLDER", "PersonalSpan", "find_personal_data", "mask"]

_MAY_HOLD_PERSONAL_DATA = re.compile(r"[@\d]")

# Latin letters only: in scripts written without spaces, \w would swallow the sentence.
_LETTER = "A-Za-z0-9_À-ɏ"
_EMAIL = re.compile(rf"[{_LETTER}][{_LETTER}.+%'-]{{0,63}}+@[{_LETTER}-]++(?:\.[{_LETTER}-]++)+")

_IBAN = re.compile(
    r"""(?<![a-z]) [a-z]{2}\d\d [ ]?[a-z\d]{4}
    (?: [ ]? (?=[a-z]{0,3}\d) [a-z\d]{4} ){1,6} (?: [ ]? \d{1,3} )? (?![a-z\d])""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)

_NUMBER = re.compile(
    r"""(?P<ordinary>
        (?: \d{4} [-./] [01]?\d [-./] [0-3]?\d          # 2025-03-04
          | [0-3]?\d [-./] [0-3]?\d [-./] (?:19|20)\d\d # 4/3/2025
          | [1-9]\d{0,2} (?: [,.]\d{3} ){1,4}           # 1,250,000
        ) (?! [-./]?\d{3} | [-/]?\d )
      | \d\d? [:/] \d\d (?!\d)                          # 09:30, or an expiry date
    )
    | \+? (?: \(\+?\d{1,4}\) [ .-]? | 0\d{2,4}/ )? \d++
      (?: (?: [ .\N{NO-BREAK SPACE}\N{EN DASH}-] | [ ]-[ ] | [ ]? \(\d{1,4}\) [ .-]? )
          (?! \d+[:/]\d\d | \d\d?[-.]\d\d?[-.](?:19|20)\d\d\b | (?:19|20)\d\d-\d\d-\d\d\b )
          \d++                                          # more groups, up to a time or a date
      )*+""",
    re.VERBOSE,
)
_DIGITS = re.compile(r"\d+")
_AMOUNT_OR_YEARS = re.compile(
    r"[1-9]\d{0,2}(?:\s\d{3}){0,3}\s000|\d+\.\d\d?|0?\d\.\d+|(?:(?:19|20)\d\d\D*)+"
)
_CURRENCIES = tuple("$€£¥₹")

# What people write before a number that is too short to give itself away.
_CUE = re.compile(
    r"""(?<![a-z\[])
    (?: (?P<phone> (?:tele|cell)?phone | mobile | tel | cell | whatsapp | call\ me )
      | account | acct? | a/c | sort\ code | routing )
    (?: [\s:.#=-]+ (?: number | num | no | nr | id | is | was | on | at ) )* [\s:.#=-]* $""",
    re.VERBOSE | re.IGNORECASE,
)
_CUE_REACH = 40  # characters
_FEWEST_DIGITS_AFTER_CUE = 6
_FEWEST_DIGITS = 9


def mask(text: str) -> str:
    """Replace personal data with [email], [phone], [card] or [account]. Idempotent.

    Amounts, dates, times and short numbers such as order numbers stay.
    """
    if not _MAY_HOLD_PERSONAL_DATA.search(text):
        return text
    if "@" in text:
        text = _EMAIL.sub("[email]", text)
    return _NUMBER.sub(_mask_number, _IBAN.sub(_mask_iban, text))


def find_personal_data(text: str) -> list[PersonalSpan]:
    """Where the text holds personal data, in order and without overlaps."""
    spans = [PersonalSpan(*match.span(), "email") for match in _EMAIL.finditer(text)]
    for pattern, replace in (_IBAN, _mask_iban), (_NUMBER, _mask_number):
        for start, end, _ in spans:
            text = text[:start] + "_" * (end - start) + text[end:]
        for match in pattern.finditer(text):
            if (placeholder := replace(match)) != match[0]:
                spans.append(PersonalSpan(*match.span(), placeholder[1:-1]))
    return sorted(spans)


def _mask_iban(match: re.Match[str]) -> str:
    return "[account]" if sum(map(str.isdigit, match[0])) >= _FEWEST_DIGITS else match[0]


def _mask_number(match: re.Match[str]) -> str:
    number = match[0]
    if len(number) < _FEWEST_DIGITS_AFTER_CUE or match["ordinary"]:
        return number
    groups = _DIGITS.findall(number)
    digits = sum(map(len, groups))
    before = match.string[max(0, match.start() - _CUE_REACH) : match.start()]
    if digits < _FEWEST_DIGITS_AFTER_CUE or before.endswith(_CURRENCIES):
        return number
    if _AMOUNT_OR_YEARS.fullmatch(number):
        return number
    if cue := _CUE.search(before):
        return "[phone]" if cue["phone"] else "[account]"
    if number.startswith("+") and digits >= 8:
        return "[phone]"
    dialled = number.startswith(("0", "("))
    is_list = not dialled and digits < 13 and max(map(len, groups)) <= 2  # sizes 38 40 42 44 46
    if digits < _FEWEST_DIGITS or is_list:
        return number
    if 13 <= digits <= 19 and not dialled:
        return "[card]"
    return "[phone]" if digits <= 15 and (dialled or digits in (10, 11)) else "[account]"

"""Numbers in digits that stand alone: not those in a time, a date, a version or a code."""

import re

NUMBER = re.compile(
    r"""(?<![A-Za-z\d_]) (?<![A-Za-z\d]-) (?<!\d[.,:/]) -?
    (?: (?P<grouped> [1-9]\d{0,2} (?:,\d{3})++ (?:\.\d++)? )
      | (?P<european> [1-9]\d{0,2} (?: (?:\.\d{3})++ ,\d++ | (?:\.\d{3}){2,}+ ) )
      | \d++ (?:[.,]\d++)?
    ) (?![A-Za-z\d_]) (?![.,:/-]\d)""",
    re.VERBOSE,
)
_MOST_DIGITS = 15  # that every reader of JSON keeps


def value_of(number: re.Match[str]) -> int | float | str:
    """A number that would lose digits, as 007 would, stays text."""
    digits = number[0].replace(",", "") if number["grouped"] else number[0]
    digits = (digits.replace(".", "") if number["european"] else digits).replace(",", ".")
    if len(digits) > _MOST_DIGITS or re.match(r"-?0\d", digits):
        return number[0]
    return float(digits) if "." in digits else int(digits)

"""Card, phone and account numbers that are long enough to give themselves away."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

from intentry.data.redaction.spans import PersonalSpan, blank

_FEWEST_DIGITS = 9
_CARD_LENGTHS = range(13, 20)
_MOST_PHONE_DIGITS = 15

_DIGITS = re.compile(r"[0-9]+")
_ENOUGH_DIGITS = re.compile(r"[0-9](?:[^0-9]{0,48}+[0-9]){6}")
_DAY, _MONTH, _YEAR = r"(?:3[01]|[0-2]?\d)", r"(?:1[0-2]|0?\d)", r"(?:19|20)\d\d"
_ORDINARY = re.compile(
    rf"""(?<![\da-z]) (?:
        {_YEAR}[01]\d[0-3]\d [-t_] [0-2]\d[0-5]\d[0-5]\d (?:-[\da-f]{{8}})?      # a model's version
      | [\da-f]{{8}} (?:-[\da-f]{{4}}){{3}} -[\da-f]{{12}}                       # a UUID
      | (?=(?:\d*+[a-f]){{4}}) [\da-f]{{32,64}}+                                 # a hash
      | (?: v | (?:version|build|firmware)[ :]{{1,2}}v? ) \d{{1,4}} (?:\.\d{{1,8}}){{1,4}}
    ) (?!\d)
    | (?<![\d+]) (?<!\d[-./]) (?:
        {_YEAR} (?P<a>[-./]) {_MONTH} (?P=a) {_DAY} (?!(?P=a)\d{{1,3}}\b)        # 2025-03-04
      | {_DAY} (?P<b>[-./]) {_DAY} (?P=b) {_YEAR} (?!(?P=b)\d{{3}})              # 4/3/2025
      | (?P<short> (?:
            {_DAY} (?P<c>[-./]) {_DAY} (?P=c) \d\d                               # 4/3/25
          | [1-9]\d{{0,2}} \.\d (?:\.\d{{1,5}}){{1,2}}                           # 10.0.19045.3803
          | [0-2]?\d\.[0-5][05] [ ]?-[ ]? [0-2]?\d\.[0-5][05]                    # 9.00-12.30
          | {_DAY} / (?:20)?\d\d                                                 # 12/27
          | [1-9]\d{{0,7}} \.\d\d (?: -[1-9]\d{{0,7}}\.\d\d )?                   # 12.50
        ) (?![-./]\d) )
    ) (?!\d)
    | (?<!\d) (?<!\d:) [0-2]?\d :[0-5]\d (?: :[0-5]\d (?:[.,]\d{{1,9}})? (?:[-+]\d\d:?\d\d)? )?
      (?!:?\d)                                                                   # 09:30
    """,
    re.VERBOSE | re.ASCII,
)

_PAIR_BEFORE = re.compile(r"(?:\b\d\d|[+(]\d{1,3})[\s)_-]{1,3}\Z|\d{4},\Z")
_PAIR_AFTER = re.compile(r"[\s_-]{1,3}\d\d\b")
_REACH = 8  # characters

_GROUPS = r"""(?: \(?\+\+?[ ]? )? \(? [0-9]++
    (?: (?: \s{0,40}+ (?: [-./_()\\|*~%s] | dash | hyphen | then ) ){0,3} \s{0,40}+ [0-9]++ )*+"""
_RUN = re.compile(_GROUPS % "", re.VERBOSE)
_LOOSE_RUN = re.compile(_GROUPS % r""",;:'"+=#\[\]""", re.VERBOSE)

_AMOUNT = re.compile(
    r"""[1-9]\d{0,2} (?: (?:[,.']\d{3}){1,4} | (?:,\d\d){1,4},\d{3} | (?:\s\d{3}){0,3}\s000 )
        (?:[.,]\d\d?)?
    | [1-9]\d{0,11} [.,]\d\d? | [1-9]?\d\.\d+""",
    re.VERBOSE,
)
_CURRENCY_BEFORE = re.compile(r"(?:[$€£¥₹₩₽₺₫]|\b(?:usd|eur|gbp|inr|idr|rs\.?|rp\.?)) ?\Z")
_CURRENCY_AFTER = re.compile(r" ?(?:[€£₽₺₫円元원]|(?:usd|eur|euros?|gbp|dollars|pounds|rupees)\b)")
_DOTTED_THREES = re.compile(r"[1-9]\d\d\.\d{3}\.(?!000)\d{3}")  # a phone, or an amount
_ABOUT_MONEY = re.compile(
    r"\b(?:cost|pa(?:y|id)|pric|charg|amount|balance|total|transfer|owe|sald|pre[czi]|pag|betrag"
    r"|kost|montant|import[eo]|valor|harga|bayar)"
)
_SPACED_BY_WORDS = re.compile(r"(?<!\d)\d{4}(\D{1,12})\d{4}\1\d{4}\1\d{4}(?!\d)")
_LOCAL_PHONE = re.compile(r"(?<![\w#-])[2-9]\d\d-\d\d(?!00)\d\d")
_COUNT_AFTER = re.compile(r"\d{4} \d [a-z]")
_SOCIAL_SECURITY = re.compile(r"\d{3}[- ]\d\d[- ]\d{4}|\d{3}\.\d{3}\.\d{3}-\d\d")
_CODE_AFTER_EXPIRY = re.compile(
    r"[\s,;|]{1,3}(?:exp[a-z]{0,7}\W{1,3})?[01]?\d[/|](?:20)?\d\d[\s,;|]{1,3}(\d{3,4})(?![\w.,]\w)"
)


def find_numbers(lower: str) -> Iterator[PersonalSpan]:
    if not _ENOUGH_DIGITS.search(lower):
        return
    text = without_ordinary_numbers(lower)
    for spaced in _SPACED_BY_WORDS.finditer(text):  # "4111 and 1111 and ..."
        groups = _DIGITS.findall(spaced[0])
        if _is_card(groups) and not _is_list(groups):
            yield PersonalSpan(*spaced.span(), "card")
    for run in _LOOSE_RUN.finditer(text):
        cards = list(_cards(list(_DIGITS.finditer(text, *run.span()))))
        for card in cards:  # what lies between them is searched again
            yield card
            if code := _CODE_AFTER_EXPIRY.match(lower, card.end):
                yield PersonalSpan(*code.span(1), "secret")
        if not cards:
            yield from _other_numbers(run)


def without_ordinary_numbers(lower: str) -> str:
    """Strike out dates, times and versions, so that they join no number beside them."""
    matches = list(_ORDINARY.finditer(lower))
    struck = blank(lower, [PersonalSpan(*match.span(), "") for match in matches])
    ordinary, kept_up_to = [], -_REACH
    for match in matches:
        start, end = match.span()
        if match["short"] and (  # among pairs of digits, it is a piece of a longer number
            start - kept_up_to < 4
            or _PAIR_BEFORE.search(struck, max(0, start - _REACH), start)
            or _PAIR_AFTER.match(struck, end)
        ):
            kept_up_to = end
        else:
            ordinary.append(PersonalSpan(start, end, ""))
    return struck if len(ordinary) == len(matches) else blank(lower, ordinary)


def is_amount(text: str, start: int, end: int) -> bool:
    """Whether a currency stands beside a number."""
    before = _CURRENCY_BEFORE.search(text, max(0, start - 5), start)
    return bool(before or _CURRENCY_AFTER.match(text, end))


def _cards(groups: list[re.Match[str]]) -> Iterator[PersonalSpan]:
    """Groups that are a card whatever parts them: by their sizes, or by the check digit."""
    first = 0
    while first < len(groups):
        following = [group[0] for group in groups[first : first + 5]]
        start = groups[first].start()
        dialled = groups[first].string[start - 1 : start] == "+"
        count = 0 if dialled else _groups_of_card(following)
        if count:
            rest = groups[first + count : first + count + 2]
            if len(rest) == 1 and len(rest[0][0]) in (3, 4):  # more of it, or its security code
                count += not is_amount(rest[0].string, *rest[0].span())
            yield PersonalSpan(start, groups[first + count - 1].end(), "card")
        first += count or 1


def _groups_of_card(groups: list[str]) -> int:
    sizes = tuple(map(len, groups))
    if sizes[0] < 4 or groups[0].startswith("0"):
        return 0
    for count in range(len(groups), 0, -1):
        usual = sizes[:count] in ((4, 4, 4, 4), (4, 6, 5), (4, 6, 4), (16,))
        possible = min(sizes[: count - 1], default=4) >= 4 and sum(sizes[:count]) in _CARD_LENGTHS
        if sizes[:4] == (4, 4, 4, 4) and count == 5 and sizes[4] != 3:
            continue
        if possible and not _is_list(groups[:count]) and (usual or _is_card(groups[:count])):
            return count
    return 0


def _is_card(groups: list[str]) -> bool:
    from stdnum import luhn  # slow to import, and most processes never get here

    digits = "".join(groups)
    return len(digits) in _CARD_LENGTHS and digits[0] in "23456" and luhn.is_valid(digits)


def _is_list(groups: list[str]) -> bool:
    """Years, round amounts, sizes in rising order, or numbers in a row."""
    if len(groups) < 2 or any(group.startswith("0") for group in groups):
        return False
    if max(map(len, groups)) > 9:
        return False
    numbers = list(map(int, groups))
    steps = {second - first for first, second in pairwise(numbers)}
    is_sorted = min(steps) > 0 or max(steps) < 0
    return (
        all(1900 <= number < 2100 for number in numbers)
        or (all(number % 50 == 0 for number in numbers) and (is_sorted or len(groups) > 3))
        or (min(steps) > 0 and max(numbers) < 100)
        or steps == {1}
    )


def _other_numbers(run: re.Match[str]) -> list[PersonalSpan]:
    """Commas and the like part two numbers, unless the pieces only make sense as one."""
    text, groups = run.string, _DIGITS.findall(run[0])
    if len(groups) > 4 and "+" not in run[0][:2] and _is_card(groups) and not _is_list(groups):
        return [PersonalSpan(*run.span(), "card")]
    pieces = [
        span
        for piece in _RUN.finditer(text, *run.span())
        for part in _parts(piece)
        if (span := _number(text, *part))
    ]
    if pieces:
        return pieces
    sizes = tuple(map(len, groups))
    is_one = (
        run[0].startswith(("+", "0", "(+", "(0"))
        or sizes[-3:] == (3, 3, 4)
        or (len(sizes) >= 8 and len(set(sizes[:-1])) == 1 and sizes[0] <= 2)
    )
    return [span] if is_one and (span := _number(text, *run.span())) else []


def _parts(run: re.Match[str]) -> list[tuple[int, int]]:
    """Two phones side by side are two, and a count after a number is no part of it."""
    groups = list(_DIGITS.finditer(run.string, *run.span()))
    totals = list(accumulate(len(group[0]) for group in groups))
    half, is_odd = divmod(totals[-1], 2)
    if 10 <= half <= 11 and not is_odd and half in totals[:4]:
        middle = totals.index(half)
        if [len(one[0]) for one in groups] == [len(one[0]) for one in groups[: middle + 1]] * 2:
            second = groups[middle + 1].start()
            second -= run.string[second - 1] == "("
            return [(run.start(), groups[middle].end()), (second, run.end())]
    if totals[-1] > 10 and _COUNT_AFTER.match(run.string, run.end() - 6):
        return [(run.start(), run.end() - 2)]
    return [run.span()]


def _number(text: str, start: int, end: int) -> PersonalSpan | None:
    number = text[start:end]
    if number.startswith("(") and ")" not in number:
        start, number = start + 1, number[1:]
    groups = _DIGITS.findall(number)
    digits = "".join(groups)
    if _DOTTED_THREES.fullmatch(number):
        is_money = _ABOUT_MONEY.search(text, max(0, start - 40), end + 20)
        return (
            None if is_money or is_amount(text, start, end) else PersonalSpan(start, end, "phone")
        )
    if _AMOUNT.fullmatch(number.lstrip("+")) and not (number[0] == "+" and len(digits) > 9):
        return None
    if len(digits) < _CARD_LENGTHS[0] and is_amount(text, start, end) and number[0] not in "0+(":
        return None
    if "+" in number[:2] and (len(digits) >= 8 or (len(digits) == 7 and _is_phone(digits))):
        return PersonalSpan(start, end, "phone")
    if len(digits) < _FEWEST_DIGITS:
        is_local = len(digits) == 7 and _LOCAL_PHONE.fullmatch(text, start, end)
        return PersonalSpan(start, end, "phone") if is_local else None
    if _is_list(groups):
        return None
    return PersonalSpan(start, end, _kind(number, digits))


def _kind(number: str, digits: str) -> str:
    if _SOCIAL_SECURITY.fullmatch(number):
        return "id"
    dialled = number.startswith(("0", "("))
    if len(digits) <= _MOST_PHONE_DIGITS and (dialled or len(digits) in (10, 11)):
        return "phone"
    if len(digits) in (12, 13) and _is_phone(digits):  # with its country's code, but no plus
        return "phone"
    return "card" if len(digits) in _CARD_LENGTHS and not dialled else "account"


def _is_phone(digits: str) -> bool:
    import phonenumbers  # slow to import, and most processes never get here

    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(f"+{digits}"))
    except phonenumbers.NumberParseException:
        return False

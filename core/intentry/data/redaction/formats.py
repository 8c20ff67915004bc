"""Values that their own form gives away: IBANs, national ids with check letters, and API keys."""

import re
from collections.abc import Iterator
from importlib import import_module

from intentry.data.redaction.spans import PersonalSpan

_DIGIT = re.compile(r"[0-9]")

_GAP = r"[\s.,/_-]{0,3}"
_IBAN_START = re.compile(rf"(?:(?<![a-z0-9])|(?<=iban))[a-z][ ]?[a-z]{_GAP}[0-9][ ]?[0-9]")
_IBAN_GROUP = re.compile(rf"{_GAP}([a-z0-9]{{1,34}})")
_IBAN_LENGTHS = range(15, 35)
_FEWEST_IBAN_DIGITS = 9
# A mistyped IBAN is as private as a right one, but needs the usual grouping to be known.
_IBAN_SHAPE = re.compile(
    rf"""[a-z]{{2}} (?: [ -](?=\d\d{_GAP}[a-z]{{4}}{_GAP}\d) )? \d\d {_GAP} [a-z\d]{{4}}
    (?: {_GAP} (?=[a-z]{{0,3}}\d) [a-z\d]{{4}} ){{1,6}} (?: [ .-]? \d{{1,3}} )? (?![a-z\d])""",
    re.VERBOSE | re.ASCII,
)

# By their modules in python-stdnum. Ids of digits alone are masked as long numbers.
_NATIONAL_IDS = {
    "cn.ric": r"\d{17}[\dx]",
    "es.dni": r"\d\d\.?\d{3}\.?\d{3}-?[a-z]",
    "es.nie": r"[xyz]-?\d{7}-?[a-z]",
    "fi.hetu": r"\d{6}[-+a]\d{3}[a-z\d]",
    "in_.pan": r"[a-z]{5}\d{4}[a-z]",
    "it.codicefiscale": r"[a-z]{6}\d\d[a-z]\d\d[a-z]\d{3}[a-z]",
    "mx.curp": r"[a-z]{4}\d{6}[a-z]{6}[a-z\d]\d",
}
_NATIONAL_ID = re.compile(rf"\b(?:({')|('.join(_NATIONAL_IDS.values())}))\b", re.ASCII)

_NATIONAL_INSURANCE = re.compile(r"\b[A-Z]{2}(?: ?\d\d){3} ?[A-D]\b")  # which has no check

_KEY_HINT = re.compile(r"[\w-]{16}|://|-----", re.ASCII)
_KEY = re.compile(
    r"""(?<![\w-]) (?:
        (?: [spr]k[-_] | whsec_ | gh[pousr]_ | github_pat_ | glpat- | xox[abeprs]- | hf_ | npm_
          | shpat_ | ya29\. | SG\. ) (?=[\w-]{0,60}(?:\d|[a-z][A-Z])) [\w-]{16,}+ (?:\.[\w-]{16,}+)?
      | AIza[\w-]{30,}+ | A[KS]IA[A-Z\d]{16}
      | eyJ[\w-]{8,}+ (?:\.[\w-]++){1,4} )
    | -----BEGIN[ A-Z]{0,20}PRIVATE[ ]KEY----- [\w\s+/=\\]*+ (?:-----END[ A-Z]{0,40}-----)?
    | (?<=://) [^\s/:@]{1,64}+ : [^\s/@]{1,128}+ (?=@)""",
    re.VERBOSE | re.ASCII,
)


def find_formats(cased: str, lower: str) -> Iterator[PersonalSpan]:
    if _KEY_HINT.search(cased):
        yield from (PersonalSpan(*key.span(), "secret") for key in _KEY.finditer(cased))
    if len(_DIGIT.findall(lower)) < 4:
        return
    for start in _IBAN_START.finditer(lower):
        if end := _iban_end(lower, start.start()):
            yield PersonalSpan(start.start(), end, "account")
    yield from (PersonalSpan(*one.span(), "id") for one in _NATIONAL_INSURANCE.finditer(cased))
    for match in _NATIONAL_ID.finditer(lower):
        module = list(_NATIONAL_IDS)[(match.lastindex or 0) - 1]
        if import_module(f"stdnum.{module}").is_valid(match[0].replace(".", "")):
            yield PersonalSpan(*match.span(), "id")


def _iban_end(lower: str, start: int) -> int | None:
    compact, position = "", start
    while len(compact) < _IBAN_LENGTHS[-1] and (group := _IBAN_GROUP.match(lower, position)):
        compact, position = compact + group[1], group.end()
        if len(compact) in _IBAN_LENGTHS and _has_digits_enough(compact):
            from stdnum import iban  # slow to import, and most processes never get here

            if iban.is_valid(compact, check_country=False):
                return position
    shape = _IBAN_SHAPE.match(lower, start)
    return shape.end() if shape and _has_digits_enough(shape[0]) else None


def _has_digits_enough(text: str) -> bool:
    return len(_DIGIT.findall(text)) >= _FEWEST_IBAN_DIGITS

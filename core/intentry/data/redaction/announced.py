"""Values that the message announces: "my PIN is 4821", but not "my PIN is blocked".

From each cue, a few words are read. The further a value is from its cue, the more it takes: a
link such as "is" before it, and a form that no ordinary word has.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property
from itertools import pairwise

from intentry.data.redaction import values, words
from intentry.data.redaction.cues import Cue, Form, find_cues
from intentry.data.redaction.normalise import UNSPACED
from intentry.data.redaction.numbers import without_ordinary_numbers
from intentry.data.redaction.spans import PersonalSpan

_KIND_OF_FORM: dict[Form, str] = {
    "password": "secret",
    "key": "secret",
    "weak_key": "secret",
    "code": "secret",
    "weak_code": "secret",
    "id": "id",
    "date": "birthdate",
    "phone": "phone",
    "account": "account",
    "bank": "account",
}
_LINKS_AND_FILLERS = words.LINKS | words.FILLERS | words.ADVERBS
_SMALL_WORDS = {  # what may part a cue from its value without loosening the tie
    "secret": _LINKS_AND_FILLERS | words.CHANGE_LINKS,
    "id": _LINKS_AND_FILLERS | words.CHANGE_LINKS | {"card"},
    "birthdate": _LINKS_AND_FILLERS | words.CHANGE_LINKS | words.PREPOSITIONS | words.WEEKDAYS,
    "phone": _LINKS_AND_FILLERS | words.CHANGE_LINKS | words.PREPOSITIONS,
    "account": _LINKS_AND_FILLERS,
}
_ALWAYS_DIGITS = {"weak_code", "id", "phone", "account", "bank"}
_NEED_NO_LINK = {"password", "code", "weak_code"}
_LABELLED_AFTER = {"password", "code", "id", "date"}  # as in "4821 (PIN)"
_NEED_SMALL_WORD_BEFORE = {"id", "pan", "sin", "tin", "social"}  # "my id", but not "order id"
_OWNING_PREPOSITIONS = words.PREPOSITIONS | {"for", "with", "of", "since", "after", "about"}
_WORDS_READ = 14
_NEARBY_WORDS = 7
_WORD = re.compile(
    rf"""(?: \s | -(?![\s>]) ){{0,8}}+ ( คือ | [-=]> | 's\b
    | [^\W_{UNSPACED}] (?: [^\s:=,;?!()"#{UNSPACED}]{{0,63}} (?<![.-]) )? | \S )""",
    re.VERBOSE,
)
_WORD_BEFORE = re.compile(r"([^\W\d_]+)[ _-]\Z")
_NAMED_AFTER = re.compile(
    r""",?[ ] (?: (?: (?:that[ ]|this[ ])?(?:is|was) | that's | es | ist | est | e ) [ ]
                (?: my | the | your | our | mi | tu | su | meine? | ihr | dein | mon | votre | meu
                  | minha ) [ ] (?: [a-z]{1,15}[ ] ){0,3}
              | as [ ] (?: (?:my|the|a)[ ] )? (?:new[ ])? ) \Z""",
    re.VERBOSE,
)
_HANDED_OVER = re.compile(
    r"""(?: (?: here'?s | here[ ]is | this[ ]is ) [ ]my
          | \b(?: user(?:[ ]?name)? | name[ ]is ) :?[ ] (?!and|or|&) \S++ (?:[ ]and)? ) [ ]\Z""",
    re.VERBOSE,
)
_BORN_AFTER = re.compile(r"(?: in \w{2,20})? \Z")
_LABEL_STARTS = re.compile(r" ?\(\Z|(?<=[/.-]\d{4}) \Z")
_LABEL_ENDS = re.compile(r"[).,]|\s*+\Z")
_WORD_START = re.compile(r"(?<![^\s,:(])\S")
_DELIVERY = re.compile(r"deliver|ship|courier|address|area|service|\bcod\b")


class _Tie(IntEnum):
    """How firmly a place in the text is tied to the cue."""

    NONE = 0
    NEARBY = 1  # "the PIN you gave me, _, is wrong"
    DISTANT = 2  # "my PIN won't work, I tried _"
    BESIDE = 3  # "PIN _"
    STATED = 4  # "the PIN of my card is _"


def find_announced(cased: str, lower: str) -> Iterator[PersonalSpan]:
    cues = list(find_cues(lower))
    if not cues:
        return
    message = _Message(cased, lower)
    has_digits = any(map(str.isdigit, lower))
    found: list[PersonalSpan] = []
    position = 0
    for cue in cues:
        if cue.start >= position and (has_digits or cue.form not in _ALWAYS_DIGITS):
            spans = message.announced_by(cue)
            found += spans
            if spans and spans[0].start - cue.end <= 2:  # cues inside a value announce nothing
                position = spans[0].end
    yield from reversed(found)  # of two cues for one value, the nearer gives its kind


class _Message:
    def __init__(self, cased: str, lower: str) -> None:
        self._cased, self._lower = cased, lower

    @cached_property
    def _without_dates(self) -> str:
        return without_ordinary_numbers(self._lower)

    def announced_by(self, cue: Cue) -> list[PersonalSpan]:
        before = _WORD_BEFORE.search(self._lower, max(0, cue.start - 16), cue.start)
        if cue.form in ("weak_key", "weak_code") and before and before[1] in words.OTHER_SUBJECTS:
            return []
        is_bare = self._lower[cue.start : cue.end] in _NEED_SMALL_WORD_BEFORE
        if is_bare and before and before[1] not in words.FUNCTION_WORDS:
            return []
        spans = (
            list(self._values_after(cue))
            or list(self._value_before(cue))
            or list(self._value_given_earlier(cue))
        )
        return [PersonalSpan(*span, _KIND_OF_FORM[cue.form]) for span in spans]

    def _values_after(self, cue: Cue) -> Iterator[tuple[int, int]]:
        between: list[str] = []
        position, is_first = cue.end, True
        for _ in range(_WORDS_READ):
            if not (word := _WORD.match(self._lower, position)):
                return
            tie = self._tie(cue, between) if is_first else _tie_of_another(cue, between)
            tie = tie or _nearness(cue, between)
            span = self._value_at(cue, word.start(1), tie) if tie else None
            if span and (tie > _Tie.NEARBY or values.is_unmistakable(self._lower[slice(*span)])):
                yield span
                between, position, is_first = [], span[1], False
            else:
                between.append(word[1])
                position = word.end()

    def _value_before(self, cue: Cue) -> Iterator[tuple[int, int]]:
        """As in "4821 is my PIN"."""
        lower = self._lower
        pattern = _BORN_AFTER if lower.startswith("geboren", cue.start) else _NAMED_AFTER
        end = cue.start + len("my ") * lower.startswith("my ", cue.start)
        link = pattern.search(lower, max(0, end - 80), end)
        if not link and cue.form in _LABELLED_AFTER and _LABEL_ENDS.match(lower, cue.end):
            link = _LABEL_STARTS.search(lower, max(0, cue.start - 2), cue.start)
        if not link:
            return
        for word in _WORD_START.finditer(lower, max(0, link.start() - 64), link.start()):
            span = self._value_at(cue, word.start(), _Tie.DISTANT)
            if span and 0 <= link.start() - span[1] <= 1:
                yield span
                return

    def _value_given_earlier(self, cue: Cue) -> Iterator[tuple[int, int]]:
        """As in "I typed tulip7 in the password field"."""
        if cue.form not in _NEED_NO_LINK:
            return
        earlier = [*_WORD.finditer(self._lower, max(0, cue.start - 120), cue.start)]
        for verb, word in reversed([*pairwise(earlier[-_NEARBY_WORDS - 1 :])]):
            if word[1] in ".?!" or word[1] in words.OTHER_SUBJECTS:
                return
            span = verb[1] in words.GIVING_AHEAD and self._value_at(cue, word.start(1), _Tie.NEARBY)
            if span and values.is_unmistakable(self._lower[slice(*span)]):
                yield span
                return

    def _tie(self, cue: Cue, between: list[str]) -> _Tie:
        said = [word for word in between if word in words.LINKS or any(map(str.isalnum, word))]
        small = _SMALL_WORDS[_KIND_OF_FORM[cue.form]]
        others = [word for word in said if word not in small]
        if cue.form == "id" and others and {*others} <= {"ends", "ending", "in", "with"}:
            return _Tie.BESIDE if others[0].startswith("end") else _Tie.NONE
        if others:
            return self._tie_across(cue, between, said, others[-1])
        is_polish = self._lower.startswith("haslo", cue.start)  # whose "to" means "is"
        if said in (["to"], ["as"]) and (is_polish or self._is_changed(cue)):
            return _Tie.STATED
        if not between and _HANDED_OVER.search(self._lower, max(0, cue.start - 80), cue.start):
            return _Tie.STATED
        said = [word for word in said if word not in words.ADVERBS]
        unpaused = " ".join(between).replace(". . .", "").split()  # "my password is... _"
        is_linked = said and said[-1] in words.LINKS and words.CLAUSE_BREAKS.isdisjoint(unpaused)
        return _Tie.STATED if is_linked else _Tie.BESIDE

    def _tie_across(self, cue: Cue, between: list[str], said: list[str], subject: str) -> _Tie:
        """The tie over words that may have changed the subject."""
        if between[-1] == "/" and "@" in subject:  # "login jo@example.com / _"
            return _Tie.DISTANT
        if cue.form in ("account", "bank", "weak_key"):
            return _Tie.NONE
        is_qualified = said[0] in words.QUALIFYING and words.CLAUSE_BREAKS.isdisjoint(between)
        if subject in words.OTHER_SUBJECTS and (cue.form == "phone" or not is_qualified):
            return _Tie.NONE
        if cue.form == "weak_code" and not words.OTHER_SUBJECTS.isdisjoint(said):
            return _Tie.NONE
        breaks = [at for at, word in enumerate(between) if word in words.CLAUSE_BREAKS]
        last, is_linked = said[-1], said[-1] in words.LINKS
        if cue.form == "phone":
            is_given = not breaks and (is_linked or last in words.PREPOSITIONS or last == "to")
        elif is_linked and not breaks:
            return _Tie.STATED if is_qualified else _Tie.DISTANT
        elif is_linked:
            clause = between[breaks[-1] + 1 :]
            is_given = len(clause) == 1 or not words.REFERRING.isdisjoint(clause)
        elif self._lower.startswith("born", cue.start):
            is_given = last in words.PREPOSITIONS or last.endswith("day")
        else:
            is_given = last in words.GIVING or (last == "to" and self._is_changed(cue))
        return _Tie.DISTANT if is_given else _Tie.NONE

    def _is_changed(self, cue: Cue) -> bool:
        before = self._lower[max(0, cue.start - 30) : cue.start]
        return not words.CHANGING.isdisjoint(before.split())

    def _value_at(self, cue: Cue, start: int, tie: _Tie) -> tuple[int, int] | None:
        lower, end = self._lower, None
        match cue.form:
            case "password" | "key" | "weak_key":
                return self._password_at(cue, start, tie)
            case "code" | "weak_code":
                is_weak = cue.form == "weak_code"
                text = lower if tie == _Tie.STATED else self._without_dates
                end = values.code_end(text, start, is_weak=is_weak)
                if not (end or is_weak) and tie == _Tie.STATED:
                    end = values.capitals_end(self._cased, start)
                if not (end or is_weak) and tie >= _Tie.BESIDE:
                    end = values.code_in_words_end(lower, start)
                if end and self._is_postal_code(cue, lower[start:end]):
                    return None
            case "id":
                end = values.id_end(self._without_dates, start)
            case "date":
                end = values.date_end(lower, start)
            case "bank":
                end = values.number_end(lower, start)
            case "phone" | "account":
                end = values.number_end(self._without_dates, start)
                if end and cue.form == "account" and values.is_price(lower[start:end]):
                    return None
        return (start, end) if end else None

    def _password_at(self, cue: Cue, start: int, tie: _Tie) -> tuple[int, int] | None:
        lower = self._lower
        if lower[start] in ":=,;.-?()" or (lower[start] == "_" and start == cue.end):
            return None
        if lower[start] in "\"'`":
            is_key_of_json = start == cue.end
            return None if is_key_of_json else values.quoted_span(lower, start)
        name = lower[cue.start : cue.end]
        is_password = cue.form == "password" or lower.startswith(("pass:", "pass="), cue.start)
        shortest = 4 if tie <= _Tie.DISTANT else 3
        if not is_password:
            shortest = 4 if name == "pass" and tie == _Tie.STATED else 6
        end = None
        if tie == _Tie.STATED or not is_password or self._without_dates[start] == lower[start]:
            end = values.token_end(lower, start, shortest=shortest)
        # A Latin word after a cue in another script stands out as much as one with digits does.
        stands_out = tie == _Tie.BESIDE and name[0] > "\u036f" and lower[start].isascii()
        is_plain = (tie == _Tie.STATED or stands_out) and (is_password or cue.form == "key")
        if is_plain and (phrase := values.phrase_end(self._cased, lower, start)):
            end = max(end or 0, phrase)
        if not end and tie >= _Tie.BESIDE:
            end = values.odd_word_end(self._cased, start, then_digits=is_password)
        if not end and is_plain and not lower[start].isascii():
            end = values.unspaced_end(lower, start)
        return (start, end) if end else None

    def _is_postal_code(self, cue: Cue, value: str) -> bool:
        """India's postal codes are "PIN codes" of six digits."""
        is_pin_code = self._lower[cue.start : cue.end] in ("pincode", "pin code")
        nearby = max(0, cue.start - 80), cue.end + 80
        return is_pin_code and len(value) == 6 and bool(_DELIVERY.search(self._lower, *nearby))


def _nearness(cue: Cue, between: list[str]) -> _Tie:
    """A secret needs no link within its cue's sentence, if nothing else there could own it."""
    is_near = (
        cue.form in _NEED_NO_LINK
        and 0 < len(between) <= _NEARBY_WORDS
        and {".", "?", "!"}.isdisjoint(between)
        and words.OTHER_SUBJECTS.isdisjoint(between)
        and between[-1] not in _OWNING_PREPOSITIONS
    )
    return _Tie.NEARBY if is_near else _Tie.NONE


def _tie_of_another(cue: Cue, between: list[str]) -> _Tie:
    """As in "from 1234 to 5678", or "... and the new one is 5678"."""
    if cue.form in ("account", "bank") or not between:
        return _Tie.NONE
    is_alternative = between in (["to"], ["or"], ["not"], [",", "not"], ["and", "not"])
    is_successor = between[-1] in words.LINKS and not {"new", "old"}.isdisjoint(between[-3:])
    return _Tie.DISTANT if is_alternative or is_successor else _Tie.NONE

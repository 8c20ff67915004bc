"""Applies a bot's rules to a message."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from intentry.data.redaction import PersonalSpan, find_personal_data
from intentry.entities.cues import Cues, cues_at, word_fit
from intentry.entities.numbers import NUMBER, value_of
from intentry.entities.patterns import PatternFinder
from intentry.entities.phrases import PhraseFinder, Tokens, key_of, tokens_of
from intentry.entities.rules import EntityRules

_BUILT_IN = {"email": "email", "phone": "phone-number"}  # Duckling's names, which Rasa's bots use
# What each character of a message has been taken for. Listed digits are still a number.
_FREE, _WORDS, _DIGITS = b"\0", b"\1", b"\2"
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True, slots=True)
class Entity:
    """`text[start:end]` of the caller's own text, counted in code points, stands for `value`."""

    entity: str
    value: Any
    start: int
    end: int
    role: str | None = None


class EntityExtractor:
    """Safe to share between threads."""

    def __init__(self, rules: EntityRules) -> None:
        self._rules = rules
        self._entities_of: dict[str, tuple[str, ...]] = {}
        for entity in sorted(rules.phrases):
            alone = (entity,)
            for key in rules.phrases[entity]:
                self._entities_of[key] = self._entities_of.get(key, ()) + alone
        self._phrases = PhraseFinder(self._entities_of)
        self._patterns = PatternFinder(rules.patterns)

    def extract(
        self, text: str, intent: str | None = None, personal: Sequence[PersonalSpan] | None = None
    ) -> list[Entity]:
        """The entities in an unmasked text, in order. The message's intent settles close calls.

        `personal` is the text's `find_personal_data`, if the caller has it. The values are not
        masked, so they go back to the caller and nowhere else.
        """
        spans = find_personal_data(text) if personal is None else personal
        matches = list(self._patterns.find(text))
        if not (spans or matches or _DIGIT.search(text) or self._phrases.may_find(text)):
            return []  # as most messages do
        tokens = tokens_of(text if self._entities_of or self._rules.cues else "")
        found = [*self._personal(text, tokens, intent, spans)]
        found += self._matches(text, tokens, intent, matches)
        taken = bytearray(len(text))
        for start, end in [span[:2] for span in spans] + [(one.start, one.end) for one in found]:
            taken[start:end] = _WORDS * (end - start)

        for start, end, key in self._phrases.find(tokens):
            if _FREE in taken[start:end] and intent in self._rules.only_in.get(key, (intent,)):
                cues = cues_at(tokens, start, end, intent)
                found += self._listed(key, text[start:end], start, cues)
                taken[start:end] = (_DIGITS if NUMBER.fullmatch(key) else _WORDS) * (end - start)
        for number in NUMBER.finditer(text):
            start, end = number.span()
            if _WORDS not in taken[start:end]:
                cues = cues_at(tokens, start, end, intent)
                found += (
                    self._entity(one, number[0], start, end, cues) for one in self._counted(cues)
                )
                found.append(Entity("number", value_of(number), start, end))
        distinct = {(one.start, one.end, one.entity): one for one in reversed(found)}
        return [distinct[place] for place in sorted(distinct)]

    def _personal(
        self, text: str, tokens: Tokens, intent: str | None, spans: Iterable[PersonalSpan]
    ) -> Iterator[Entity]:
        for start, end, kind in spans:
            value, cues = text[start:end], cues_at(tokens, start, end, intent)
            if kind == "email":
                value = "".join(unicodedata.normalize("NFKC", value).split())
            for entity in self._best(self._rules.shapes.get(kind, ()), cues):
                yield self._entity(entity, value, start, end, cues)
            if kind in _BUILT_IN:
                yield Entity(_BUILT_IN[kind], value, start, end)

    def _matches(
        self, text: str, tokens: Tokens, intent: str | None, matches: list[tuple[int, int, str]]
    ) -> Iterator[Entity]:
        """Five digits out of seven are no postcode, so a match has to be of whole words."""
        reached: dict[str, int] = {}
        for start, end, entity in sorted(matches, key=lambda one: (one[0], -one[1])):
            tokens = tokens if tokens.words else tokens_of(text)
            if start >= reached.get(entity, 0) and not (
                _splits(tokens, start) or _splits(tokens, end)
            ):
                reached[entity] = end
                value = self._rules.synonyms.get(key_of(text[start:end]), text[start:end])
                yield self._entity(entity, value, start, end, cues_at(tokens, start, end, intent))

    def _listed(self, key: str, words: str, start: int, cues: Cues) -> Iterator[Entity]:
        """A city that examples mark only as a to_city is still a from_city after "from"."""
        own = self._entities_of[key]
        siblings = (one for entity in own for one in self._rules.siblings.get(entity, ()))
        cued = [
            one
            for one in siblings
            if self._fit(one, cues)[0] > max(self._fit(entity, cues)[0] for entity in own)
        ]
        for entity in self._best(cued or own, cues):
            value = self._rules.phrases[entity if entity in own else own[0]][key]
            yield self._entity(entity, value or words, start, start + len(words), cues)

    def _counted(self, cues: Cues) -> Sequence[str]:
        """The bot's entities that a number is: by the words beside it, or as its intent's one."""
        entities = self._rules.shapes.get("number", ())
        in_intent = [one for one in entities if self._fit(one, cues)[1]]
        cued = [one for one in in_intent or entities if self._fit(one, cues)[0]]
        return self._best(cued, cues) or (in_intent if len(in_intent) == 1 else ())

    def _best(self, entities: Sequence[str], cues: Cues) -> Sequence[str]:
        """Those that fit best. Examples may well mark the same words as two entities."""
        if len(entities) < 2:
            return entities
        fits = [
            (in_intent, by_words)
            for by_words, in_intent in (self._fit(one, cues) for one in entities)
        ]
        return [one for one, fit in zip(entities, fits, strict=True) if fit == max(fits)]

    def _fit(self, entity: str, cues: Cues) -> tuple[float, bool]:
        """How well the words around suit an entity, and whether the intent has it."""
        roles = self._rules.cues.get(entity, {}).values()
        return (
            max((word_fit(shares, cues) for shares in roles), default=0),
            any(cues.intent in shares for shares in roles),
        )

    def _entity(self, entity: str, value: str, start: int, end: int, cues: Cues) -> Entity:
        """The role is the one that the words around suggest, or the intent's only one."""
        roles = self._rules.cues.get(entity, {})
        in_intent = [role for role, shares in roles.items() if cues.intent in shares]
        fit, role = max(
            ((word_fit(roles[role], cues), role) for role in in_intent or roles), default=(0, "")
        )
        return Entity(
            entity, value, start, end, (role or None) if fit or len(in_intent) == 1 else None
        )


def _splits(tokens: Tokens, place: int) -> bool:
    index = bisect_right(tokens.ends, place)
    return index < len(tokens.starts) and tokens.starts[index] < place

"""A bot's rules for entities, as plain data."""

import json
from dataclasses import dataclass, field, fields

from intentry.errors import BundleError


@dataclass(frozen=True)
class EntityRules:
    """Phrases are keys as `phrases.key_of` makes them. With no rules, built-in entities remain."""

    # entity -> phrase -> its value, or "" for the words as typed
    phrases: dict[str, dict[str, str]] = field(default_factory=dict)
    # phrase -> the intents in which it is an entity, for one that is mostly an ordinary word
    only_in: dict[str, list[str]] = field(default_factory=dict)
    # phrase -> value, for what a pattern matches
    synonyms: dict[str, str] = field(default_factory=dict)
    # entity -> regular expressions for RE2
    patterns: dict[str, list[str]] = field(default_factory=dict)
    # "number" or a kind of personal data -> the entities that examples mark on one
    shapes: dict[str, list[str]] = field(default_factory=dict)
    # entity -> role or "" -> cue -> the share of that role's mentions that have the cue
    cues: dict[str, dict[str, dict[str, float]]] = field(default_factory=dict)
    # entity -> those that take the same values, as from_city and to_city do
    siblings: dict[str, list[str]] = field(default_factory=dict)
    # sentences on the patterns that could not be used
    warnings: list[str] = field(default_factory=list)

    def to_json(self) -> str:
        parts = {part.name: getattr(self, part.name) for part in fields(self)}
        return json.dumps(parts, ensure_ascii=False, sort_keys=True)

    @classmethod
    def from_json(cls, text: str | bytes) -> EntityRules:
        try:
            return cls(**json.loads(text))
        except (TypeError, ValueError) as error:
            raise BundleError(f"The rules for entities are damaged ({error}).") from None

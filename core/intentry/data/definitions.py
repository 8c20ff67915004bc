"""What an export defines beside its examples."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from intentry.data.annotations import well_formed


@dataclass
class Definitions:
    """Plain data: `Definitions(**asdict(definitions))` is equal, also by way of JSON."""

    lookups: dict[str, dict[str, str]] = field(default_factory=dict)  # entity -> words -> value
    synonyms: dict[str, str] = field(default_factory=dict)  # words -> value, for any entity
    patterns: dict[str, list[str]] = field(default_factory=dict)  # entity -> regular expressions
    responses: dict[str, list[Any]] = field(default_factory=dict)  # retrieval intent -> variations

    def updated(self, later: Definitions) -> Definitions:
        """These, with all that `later` adds or changes."""
        return Definitions(
            self.lookups
            | {name: self.lookups.get(name, {}) | some for name, some in later.lookups.items()},
            self.synonyms | later.synonyms,
            self.patterns
            | {
                name: list(dict.fromkeys([*self.patterns.get(name, ()), *some]))
                for name, some in later.patterns.items()
            },
            self.responses | later.responses,
        )

    def add_value(self, entity: Any, value: Any, synonyms: Iterable[Any] = ()) -> None:
        if (entity := _text(entity)) and (value := _text(value)):
            lookup = self.lookups.setdefault(entity, {})
            lookup[value] = value
            for words in filter(None, map(_text, synonyms)):
                lookup.setdefault(words, value)

    def add_synonym(self, words: Any, value: Any) -> None:
        if (words := _text(words)) and (value := _text(value)):
            self.synonyms[words] = value

    def add_pattern(self, entity: Any, pattern: Any) -> None:
        if (entity := _text(entity)) and (pattern := _text(pattern)):
            patterns = self.patterns.setdefault(entity, [])
            if pattern not in patterns[-100:]:  # exports repeat one for each language
                patterns.append(pattern)


def _text(value: Any) -> str:
    return well_formed(value).strip() if isinstance(value, str) else ""

"""Turns a template such as "book a {RoomType} room" into a sentence."""

import re
from collections.abc import Iterator
from itertools import cycle, islice

from intentry.data.annotations import AnnotatedText, marked
from intentry.data.definitions import Definitions

_VALUES_USED = 100
_LONGEST_VALUE = 200  # characters; a longer one could multiply a file's size
_BETWEEN_WORDS = re.compile(r"[_.:-]+|(?<=[a-z])(?=[A-Z])")


class SlotFiller:
    """Gives a slot each of its entity's values in turn or, with none, the words of its name."""

    def __init__(self, definitions: Definitions) -> None:
        self._lookups = definitions.lookups
        self._values: dict[str, Iterator[tuple[str, str]]] = {}

    def fill(self, slot: str, entity: str) -> AnnotatedText:
        if entity not in self._values:
            first = islice(self._lookups.get(entity, {}).items(), _VALUES_USED)
            self._values[entity] = cycle([one for one in first if len(one[0]) <= _LONGEST_VALUE])
        words, value = next(self._values[entity], ("", ""))
        if not words:
            return AnnotatedText(_BETWEEN_WORDS.sub(" ", slot).strip().lower())
        return marked(words, entity, value, role=slot)

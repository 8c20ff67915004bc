"""Turns a template such as "book a {RoomType} room" into a sentence."""

import re
from collections import Counter
from itertools import islice

from intentry.data.annotations import AnnotatedText, marked
from intentry.data.definitions import Definitions

_VALUES_USED = 100
_BETWEEN_WORDS = re.compile(r"[_.:-]+|(?<=[a-z])(?=[A-Z])")


class SlotFiller:
    """Gives a slot each of its entity's values in turn or, with none, the words of its name."""

    def __init__(self, definitions: Definitions) -> None:
        self._lookups = definitions.lookups
        self._uses: Counter[str] = Counter()

    def fill(self, slot: str, entity: str) -> AnnotatedText:
        if not (lookup := self._lookups.get(entity)):
            return AnnotatedText(_BETWEEN_WORDS.sub(" ", slot).strip().lower())
        turn = self._uses[entity] % min(len(lookup), _VALUES_USED)
        self._uses[entity] += 1
        words, value = next(islice(lookup.items(), turn, None))
        return marked(words, entity, value, role=slot)

"""What an intent's name says about it."""

import re
from collections.abc import Iterable

from intentry.data.records import Example

_BETWEEN_WORDS = re.compile(r"[_./-]|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


def spoken(label: str) -> str:
    """A label as a model reads it: "getWeather" and "GET_WEATHER" are "get weather"."""
    return " ".join(_BETWEEN_WORDS.sub(" ", label).lower().split()) or label


def names_as_examples(intents: Iterable[str]) -> list[Example]:
    """A name such as "card_arrival" is one more example of its intent. A number is none."""
    named = (Example(spoken(intent), intent) for intent in intents)
    return [one for one in named if sum(map(str.isalpha, one.text)) > 1]

"""What a button of Rasa sends: /intent@confidence{"entity": "value"}."""

import json
import re
from collections.abc import Container
from dataclasses import dataclass

from intentry.entities.extractor import Entity

# As in Rasa 3.6's `unpack_regex_message`: whatever follows the entities is ignored.
_PAYLOAD = re.compile(
    r"\s*+/(?P<intent>[^{@]++)(?:@(?P<confidence>[0-9.]++))?(?P<entities>\{.+\})?"
)


@dataclass(frozen=True, slots=True)
class ButtonPayload:
    intent: str
    confidence: float
    entities: tuple[Entity, ...]


def parse_payload(text: str, intents: Container[str] | None = None) -> ButtonPayload | None:
    """None for ordinary text. As Rasa does with its domain, `intents` limits what is a payload."""
    found = _PAYLOAD.match(text)
    intent = found["intent"].strip() if found else ""
    if not (found and intent) or (intents is not None and intent not in intents):
        return None
    return ButtonPayload(intent, _confidence(found["confidence"]), _entities(found))


def _confidence(written: str | None) -> float:
    try:
        return 1.0 if written is None else min(1.0, float(written))
    except ValueError:
        return 0.0


def _entities(found: re.Match[str]) -> tuple[Entity, ...]:
    """Each spans the whole object, and a list gives one for each of its values."""
    try:
        values = json.loads(found["entities"] or "{}")
        json.dumps(values, allow_nan=False, ensure_ascii=False).encode()  # it has to go back out
    except ValueError, RecursionError:
        return ()
    return tuple(
        Entity(entity, one, *found.span("entities"))
        for entity, value in values.items()
        for one in (value if isinstance(value, list) else [value])
    )


def base_name(intent: str) -> str:
    """Rasa knows the retrieval intent `faq/hours` as `faq`. Any other name is its own base."""
    base, _, key = intent.partition("/")
    return base if base and key else intent

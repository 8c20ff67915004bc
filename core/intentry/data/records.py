"""The rows that every reader produces."""

from dataclasses import dataclass, field

OUT_OF_SCOPE = "out_of_scope"


@dataclass(frozen=True, slots=True)
class Annotation:
    """`text[start:end]` mentions an entity. `value` is what it stands for, if not those words."""

    start: int
    end: int
    entity: str
    value: str | None = None
    role: str | None = None
    group: str | None = None


@dataclass(frozen=True, slots=True)
class Example:
    """A labelled message. `intent` is None for an out-of-scope example."""

    text: str
    intent: str | None
    location: str = field(default="", compare=False)  # such as "nlu.csv, row 12"
    annotations: tuple[Annotation, ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class LogRecord:
    """A user's message, with what the bot's log knows about it."""

    text: str
    timestamp: str | None = None
    conversation_id: str | None = None
    predicted_intent: str | None = None
    confidence: float | None = None
    thumbs_up: bool | None = None

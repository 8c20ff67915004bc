"""The rows that every reader produces."""

from dataclasses import dataclass, field

OUT_OF_SCOPE = "out_of_scope"


@dataclass(frozen=True, slots=True)
class Example:
    """A labelled message. `intent` is None for an out-of-scope example."""

    text: str
    intent: str | None
    location: str = field(default="", compare=False)  # such as "nlu.csv, row 12"


@dataclass(frozen=True, slots=True)
class LogRecord:
    """A user's message, with what the bot's log knows about it."""

    text: str
    timestamp: str | None = None
    conversation_id: str | None = None
    predicted_intent: str | None = None
    confidence: float | None = None
    thumbs_up: bool | None = None

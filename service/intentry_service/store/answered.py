"""A live message with the answer that it got. /detect makes these, so no database is imported."""

from typing import NamedTuple

from intentry.detection.bundle import Bundle
from intentry.detection.results import Result


class Answered(NamedTuple):
    time: float
    text: str  # masked
    conversation: int | None  # a keyed hash of its id
    model: str | None
    intent: str | None  # for feedback, the one that it calls right
    entry: str | None  # that intent's id, which outlasts its name
    reason: str | None
    confidence: float
    score: float  # the result's `familiarity`

    @classmethod
    def of(cls, time: float, text: str, result: Result, model: Bundle) -> Answered:
        intent = result.intent, model.intent_ids.get(result.intent or "")
        reason = "candidate" if result.candidate else result.reason
        scores = result.confidence, result.familiarity
        return cls(time, text, None, model.version, *intent, reason, *scores)

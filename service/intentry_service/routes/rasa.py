"""The bodies of Rasa's HTTP API, as Rasa 3.6 has them."""

from typing import Any

from pydantic import BaseModel

from intentry.detection.results import Result

RANKED = 10
FALLBACK = "nlu_fallback"


class ParseRequest(BaseModel):
    text: str
    message_id: str | None = None
    token: str | None = None


class RasaIntent(BaseModel):
    name: str
    confidence: float


class ParseReply(BaseModel):
    """`entities` is always empty."""

    text: str
    intent: RasaIntent
    entities: list[dict[str, Any]] = []
    intent_ranking: list[RasaIntent]

    @classmethod
    def of(cls, text: str, result: Result, threshold: float) -> ParseReply:
        """Candidates fall back too: the bot has no answer for them."""
        ranking = [RasaIntent(name=it.intent, confidence=it.confidence) for it in result.ranking]
        if result.intent is None:
            ranking.insert(0, RasaIntent(name=FALLBACK, confidence=min(max(threshold, 0), 1)))
        return cls(text=text, intent=ranking[0], intent_ranking=ranking[:RANKED])


class StatusReply(BaseModel):
    model_file: str
    model_id: str
    num_active_training_jobs: int


class VersionReply(BaseModel):
    """Clients compare the first two with Rasa's own numbers."""

    version: str = "3.6.0"
    minimum_compatible_version: str = "3.0.0"
    intentry_version: str

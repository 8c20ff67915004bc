"""The bodies of Rasa's HTTP API, as Rasa 3.6 has them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, Field

from intentry.detection.results import Ranked, Result
from intentry.entities import Entity, base_name, parse_payload
from intentry_service.bots.served_bots import ServedModel

RANKED = 10
FALLBACK = "nlu_fallback"
_RANKED_WITH_RETRIEVAL = 50  # many of these may share one base name
_INTENT_NAME = re.compile(r"\w[\w./+-]*")


class ParseRequest(BaseModel):
    text: str
    message_id: str | None = None
    token: str | None = None


class RasaIntent(BaseModel):
    name: str
    confidence: float


class RasaEntity(BaseModel):
    entity: str
    value: Any
    start: int
    end: int
    # Rasa's policies would take a null for a role of that name.
    role: str | None = Field(None, exclude_if=lambda role: role is None)
    extractor: str = "Intentry"


class RankedResponse(BaseModel):
    intent_response_key: str
    confidence: float  # among the responses of its retrieval intent


class ChosenResponse(RankedResponse):
    utter_action: str
    responses: list[Any]


class ResponseSelection(BaseModel):
    response: ChosenResponse
    ranking: list[RankedResponse]

    @classmethod
    def of(cls, ranked: list[Ranked], responses: Mapping[str, list[Any]]) -> ResponseSelection:
        total = sum(one.confidence for one in ranked) or 1
        ranking = [
            RankedResponse(intent_response_key=one.intent, confidence=one.confidence / total)
            for one in ranked[:RANKED]
        ]
        key = ranked[0].intent
        response = ChosenResponse(
            intent_response_key=key,
            confidence=ranking[0].confidence,
            utter_action=f"utter_{key}",
            responses=responses.get(key) or [{"text": key}],  # as Rasa does
        )
        return cls(response=response, ranking=ranking)


class ParseReply(BaseModel):
    text: str
    intent: RasaIntent
    entities: list[RasaEntity]
    intent_ranking: list[RasaIntent]
    response_selector: dict[str, ResponseSelection | list[str]] = Field(
        description="`all_retrieval_intents`, and the response of each one that is ranked."
    )

    @classmethod
    def of(cls, text: str, result: Result, model: ServedModel) -> ParseReply:
        """Candidates fall back too: the bot has no answer for them."""
        ranking = result.ranking
        if result.intent is None:
            threshold = model.detector.calibration.threshold
            ranking = [Ranked(FALLBACK, min(max(threshold, 0), 1)), *ranking]
        return cls._of(text, ranking, result.entities, model)

    @classmethod
    def of_button(cls, text: str, model: ServedModel) -> ParseReply | None:
        """Any name counts: a domain also has intents with no examples, such as `restart`."""
        payload = parse_payload(text)
        if payload is None or not _INTENT_NAME.fullmatch(payload.intent):
            return None
        return cls._of(text, [Ranked(payload.intent, payload.confidence)], payload.entities, model)

    @classmethod
    def _of(
        cls, text: str, ranked: list[Ranked], entities: Sequence[Entity], model: ServedModel
    ) -> ParseReply:
        confidences: dict[str, float] = {}
        retrieved: dict[str, list[Ranked]] = {}
        for one in ranked:
            confidences.setdefault(base := base_name(one.intent), one.confidence)
            if base != one.intent:
                retrieved.setdefault(base, []).append(one)
        ranking = [
            RasaIntent(name=name, confidence=confidence)
            for name, confidence in list(confidences.items())[:RANKED]
        ]
        selector: dict[str, ResponseSelection | list[str]] = {
            base: ResponseSelection.of(own, model.responses) for base, own in retrieved.items()
        }
        return cls(
            text=text,
            intent=ranking[0],
            entities=[RasaEntity.model_validate(one, from_attributes=True) for one in entities],
            intent_ranking=ranking,
            response_selector=selector | {"all_retrieval_intents": model.retrieval_intents},
        )


def how_many_to_rank(model: ServedModel) -> int:
    return _RANKED_WITH_RETRIEVAL if model.retrieval_intents else RANKED


class StatusReply(BaseModel):
    model_file: str
    model_id: str
    num_active_training_jobs: int
    loaded_models: list[str]  # by all of this server's processes; two while they change over


class VersionReply(BaseModel):
    """Clients compare the first two with Rasa's own numbers."""

    version: str = "3.6.0"
    minimum_compatible_version: str = "3.0.0"
    intentry_version: str

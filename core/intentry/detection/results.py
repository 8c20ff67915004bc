"""What detection answers."""

from dataclasses import dataclass, field
from typing import Literal

from intentry.entities.extractor import Entity

Status = Literal["known", "candidate", "out_of_scope"]
# Runs store a reason as its place here, so a new one goes last.
Reason = Literal[
    "empty",
    "unreadable",
    "unfamiliar",
    "like_out_of_scope_example",
    "rejected",
    "chatter",
    "negated",
    "other_intent",
    "low_confidence",
]


@dataclass(slots=True)
class Ranked:
    intent: str
    confidence: float


@dataclass(slots=True)
class NearExample:
    text: str  # masked
    intent: str | None  # None is out of scope
    similarity: float


@dataclass(slots=True)
class IntentResult:
    """What a message means. `intent` is None unless `status` is "known"."""

    intent: str | None
    status: Status
    confidence: float  # how often an answer like this is right; 0 when out of scope
    cluster: str | None  # stable id of the cluster heads' argmax; None only for empty text
    ranking: list[Ranked] = field(default_factory=list)  # known intents, likeliest first
    candidate: str | None = None  # the proposed name, when `status` is "candidate"
    reason: Reason | None = None  # why, when `status` is "out_of_scope"
    familiarity: float = 0.0  # the likeliest known intent's score, which must reach a threshold
    truncated: bool = False  # only the start of the text was read
    examples: list[NearExample] | None = None  # the nearest, when an explanation was asked for


@dataclass(slots=True)
class Result(IntentResult):
    """One message's answer. The entities are the caller's own words, and must not be stored."""

    entities: list[Entity] = field(default_factory=list)

"""What discovery reports. Every text here is masked, and every class converts to JSON."""

from dataclasses import dataclass, field
from typing import Literal

from intentry.catalogue.snapshot import PastCandidate
from intentry.detection.results import IntentResult

Trend = Literal["new", "growing", "steady", "merged"]


@dataclass(frozen=True)
class Message:
    text: str
    count: int  # rows of the log that hold it


@dataclass(frozen=True)
class NearIntent:
    intent: str
    similarity: float  # cosine between the two centres


@dataclass(frozen=True)
class Candidate:
    """A group of messages that looks like an intent that the bot lacks."""

    id: str
    name: str
    alternatives: list[str]  # other names
    weak: bool  # the name is a poor one
    trend: Trend
    merged: list[str]  # ids of the other earlier candidates that it now covers
    size: int  # rows of the log
    share: float  # of the log's rows
    distinct: int  # distinct messages
    conversations: int | None  # distinct conversations; None when the log has no ids
    cohesion: float  # mean cosine between its messages and its centre
    usefulness: float  # what candidates are ranked by
    filler: bool  # greetings, thanks and the like: ranked last
    nearest_intents: list[NearIntent]
    unhandled: int  # rows that /detect gives no intent
    absorbed: dict[str, int]  # the other rows, by the intent that /detect gives them
    bot_intents: dict[str, int]  # rows by the logged bot's prediction
    bot_confidence: float | None  # the logged bot's mean confidence
    thumbs_down: int
    first_seen: str | None  # ISO 8601
    last_seen: str | None
    typical: list[Message]  # nearest the centre
    varied: list[Message]  # unlike the typical ones and each other
    sample: list[str]  # drawn evenly from its messages; see `remember`

    def remember(self, *, name: str | None = None, rejected: bool = False) -> PastCandidate:
        """An entry for later runs' `history`, with a reviewer's name or rejection if any."""
        weak = self.weak and name is None
        return PastCandidate(
            self.id, name or self.name, self.sample, self.share, weak, rejected, self.merged
        )


@dataclass(frozen=True)
class KnownIntent:
    id: str
    name: str
    size: int  # rows of the log


@dataclass(frozen=True)
class Coverage:
    """Where the log's rows went: `known`, `candidate` and `out_of_scope` add up to `rows`."""

    rows: int
    distinct: int
    known: int
    candidate: int
    out_of_scope: int
    reasons: dict[str, int]  # the out-of-scope rows, by reason


@dataclass(frozen=True)
class Findings:
    """A run's result, less the row-by-row part. This is clusters.json."""

    model: str
    coverage: Coverage
    clusters: list[Candidate]  # the most useful first
    intents: list[KnownIntent]  # in the bundle's order
    repeated: list[Message]  # the commonest out-of-scope messages
    notes: list[str]  # such as that there is too little data


@dataclass(slots=True)
class NearCluster:
    cluster: str  # id of a known intent or a candidate
    similarity: float


@dataclass(slots=True)
class Assignment(IntentResult):
    """A row's result. In a candidate, `cluster` is its id and `confidence` the cosine to it."""

    nearest: list[NearCluster] = field(default_factory=list)

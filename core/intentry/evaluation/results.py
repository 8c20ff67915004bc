"""What an evaluation reports. `Evaluation` is evaluation.json."""

from dataclasses import dataclass
from typing import Literal

Metric = Literal["accuracy", "macro_f1", "weighted_f1", "top_intent_accuracy"]


@dataclass(frozen=True)
class IntentScore:
    intent: str | None  # None is out of scope
    precision: float
    recall: float
    f1: float
    support: int  # test rows with this label


@dataclass(frozen=True)
class Confusion:
    expected: str | None
    predicted: str | None
    count: int


@dataclass(frozen=True)
class Mistake:
    text: str  # masked
    expected: str | None
    predicted: str | None
    status: str
    confidence: float
    location: str


@dataclass(frozen=True)
class CalibrationBin:
    confidence: float  # mean, of the answers in the bin
    accuracy: float
    count: int


@dataclass(frozen=True)
class TradeOff:
    """What a bot gets if it acts only on intents with at least this confidence."""

    threshold: float
    coverage: float  # share of all rows that it acts on
    error: float  # share of those that are wrong


@dataclass(frozen=True)
class Evaluation:
    """Scores are from 0 to 1. An answer with no intent is right only for an out-of-scope row."""

    method: str
    rows: int
    accuracy: float  # overall: on in-scope and out-of-scope rows together
    precision: float | None  # the share of the intents given that are right
    coverage: float  # the share of rows that got an intent
    mean_confidence: float | None  # of those rows
    macro_f1: float
    weighted_f1: float
    top_intent_accuracy: float | None  # the ranking's first intent, on in-scope rows
    in_scope_rejected: float | None
    out_of_scope_recall: float | None
    calibration_error: float | None  # expected calibration error of the answers with an intent
    intents: list[IntentScore]  # the weakest first
    not_evaluated: list[str]  # intents that had no test row
    confusions: list[Confusion]  # the commonest first
    errors: list[Mistake]  # the most confident first
    calibration: list[CalibrationBin]
    trade_off: list[TradeOff]
    notes: list[str]

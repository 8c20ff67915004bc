"""What a bundle's JSON files hold."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

FORMAT_VERSION = 2


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Training(_Frozen):
    """What a quick update keeps of the full training that its encoder came from."""

    version: str
    heads: list[str]  # the cluster of each of the encoder's heads, by id
    thresholds: dict[str, float]  # by the intent's id
    even_score: float
    slope: float


class Manifest(_Frozen):
    format_version: int = FORMAT_VERSION
    model_version: str
    created: datetime
    encoder: str
    encoder_revision: str | None = None  # its commit on the hub, and its delta's checksum if tuned
    encoder_reason: str | None = None  # why it was chosen, unless the user chose it
    settings: dict[str, Any]
    libraries: dict[str, str]
    data_fingerprint: str
    scores: dict[str, float]
    warnings: list[str]
    files: dict[str, str]  # path in the bundle -> SHA-256
    training: Training | None = None  # only a quick update has it


class Cluster(_Frozen):
    """A cluster head, or an intent that a quick update added. Known intents come first.

    A rejected or background cluster has no name, and is never given as a candidate.
    """

    id: str
    name: str
    status: Literal["known", "candidate", "rejected", "background"]
    size: int  # training messages that it took
    weak: bool = False  # the proposed name is a poor one


class Calibration(_Frozen):
    """What the head's scores mean; see `intentry.detection.calibration`."""

    thresholds: list[float]  # for each intent, the least score of a known message
    even_score: float  # where a right answer is as likely as an out-of-scope message
    slope: float  # of the log-odds between those two
    candidate_threshold: float  # the least similarity of a message to its candidate's centre

    @property
    def threshold(self) -> float:
        """The threshold of every intent but the varied ones, whose own is lower."""
        return max(self.thresholds, default=0.0)

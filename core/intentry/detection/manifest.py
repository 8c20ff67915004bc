"""What a bundle's JSON files hold."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

FORMAT_VERSION = 1


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Manifest(_Frozen):
    format_version: int = FORMAT_VERSION
    model_version: str
    created: datetime
    encoder: str
    settings: dict[str, Any]
    libraries: dict[str, str]
    data_fingerprint: str
    scores: dict[str, float]
    warnings: list[str]
    files: dict[str, str]  # path in the bundle -> SHA-256


class Cluster(_Frozen):
    """One cluster head. Known intents come first in a bundle's table."""

    id: str
    name: str
    status: Literal["known", "candidate"]
    size: int  # training messages that it took
    weak: bool = False  # the proposed name is a poor one


class Calibration(_Frozen):
    """Fitted on labelled rows that the encoder had not seen; see `intentry.detection.scoring`."""

    temperature: float  # divides the logits, so that confidence matches accuracy
    threshold: float  # the least familiarity of a known message
    junk_margin: float  # how much nearer than its intent junk must be, to reject a message
    candidate_margin: float  # how far a candidate's logit must lead every known intent's
    candidate_threshold: float  # the least similarity of a message to its candidate's centre

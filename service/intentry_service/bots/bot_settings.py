"""What can be set for one bot. It is kept in storage, so /detect reads it with no database."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator

from intentry.data.redaction.own_patterns import overlaid
from intentry.errors import InputError

# Never a folder: an admin of one bot must not make the worker read its own files.
_HUB_NAME = r"^(auto|[A-Za-z0-9][A-Za-z0-9_.-]*/[A-Za-z0-9][A-Za-z0-9_.-]*)$"
EncoderName = Annotated[str, StringConstraints(max_length=200, pattern=_HUB_NAME)]
NamerName = Literal["default", "small", "base", "none"]


class BotSettings(BaseModel):
    """null leaves a setting to the server, or to the model that is being served."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    retention_days: float | None = Field(
        default=None, gt=0, le=100_000, description="How long runs and unused models are kept."
    )
    capture: bool | None = Field(
        default=None, description="Keep /detect's messages, masked, with their answers."
    )
    capture_rate: float | None = Field(
        default=None, gt=0, le=1, description="The share of the messages to keep. By default, all."
    )
    capture_days: float | None = Field(
        default=None,
        gt=0,
        le=100_000,
        description="How long captured messages and feedback are kept. By default, as runs are.",
    )
    discover_every_days: float | None = Field(
        default=None,
        gt=0,
        le=100_000,
        description="Run discovery this often, on what has been captured since.",
    )
    encoder: EncoderName | None = Field(
        default=None,
        description="For the next training: auto, or an encoder's name on the hub.",
    )
    namer: NamerName | None = Field(
        default=None, description="For the next training: the naming model."
    )
    reject_share: float | None = Field(
        default=None,
        ge=0,
        lt=1,
        description="For the next training: the share of in-scope messages to give no intent.",
    )
    calibration_folds: int | None = Field(
        default=None,
        ge=1,
        le=5,
        description="For the next training: fewer are faster for a small bot, and less exact.",
    )
    mask_patterns: dict[str, str] | None = Field(
        default=None,
        description="Regular expressions by name, whose matches are masked too. They add to the "
        'served model\'s own, and "" removes one of those.',
    )

    @field_validator("mask_patterns")
    @classmethod
    def _check_patterns(cls, patterns: dict[str, str] | None) -> dict[str, str] | None:
        try:
            overlaid({}, patterns or {})
        except InputError as error:
            raise ValueError(str(error).removesuffix(".")) from None
        return patterns

    @property
    def captured_share(self) -> float:
        return (self.capture_rate or 1) if self.capture else 0

    def for_training(self) -> dict[str, object]:
        names = {"encoder", "namer", "reject_share", "calibration_folds"}
        options = self.model_dump(include=names, exclude_none=True)
        if self.mask_patterns:
            options["mask"] = [f"{name}={one}" for name, one in self.mask_patterns.items()]
        return options

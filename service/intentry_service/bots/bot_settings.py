"""What can be set for one bot. It is kept in storage, so /detect reads it with no database."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class BotSettings(BaseModel):
    """null leaves a setting to the server, or to the model that is being served."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    retention_days: float | None = Field(
        default=None, gt=0, le=100_000, description="How long runs and unused models are kept."
    )
    encoder: str | None = Field(
        default=None,
        max_length=200,
        pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*/[A-Za-z0-9][A-Za-z0-9_.-]*$",
        description="For the next training: a sentence-transformers model's name on the hub.",
    )
    namer: Literal["default", "small", "base", "none"] | None = Field(
        default=None, description="For the next training: the naming model."
    )
    reject_share: float | None = Field(
        default=None,
        ge=0,
        lt=1,
        description="For the next training: the share of in-scope messages to give no intent.",
    )

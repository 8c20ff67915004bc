"""Listing models, promoting one, and rolling back."""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import Path
from pydantic import BaseModel, ConfigDict, Field

from intentry.live.quick_update import why_train_fully
from intentry.review.comparison import Comparison
from intentry_service.routes.dependencies import CurrentBot
from intentry_service.routes.table import RouteTable

router = RouteTable("Models")


class ModelSummary(BaseModel):
    version: str
    created: datetime
    intents: list[str]
    comparison: Comparison | None  # with the model that was current when it was trained
    revision: int | None  # of the catalogue that it was built from
    quick: bool


class ModelList(BaseModel):
    current: str | None
    previous: str | None  # what a rollback would serve
    refused: str | None  # why the model that was promoted last is not the current one
    pending: int  # changes to the catalogue that the current model has not learnt
    full_training: str | None  # why one would pay, after quick updates
    models: list[ModelSummary]


class RollbackRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    current: str | None = Field(
        default=None, description="Refuse, unless this version is being served."
    )


class PromoteRequest(RollbackRequest):
    force: bool = Field(default=False, description="Promote it even if it is held back.")


@router.get("/models")
def list_models(bot: CurrentBot) -> ModelList:
    """The newest first."""
    current, refused, learnt = bot.models.served(), bot.registry.refused, bot.models.learnt()
    with bot.catalogue.reading() as catalogue:
        pending = catalogue.pending_count(learnt)
        examples = catalogue.example_counts()[0].total()
    served = bot.models.served_bundle()
    summaries = [
        ModelSummary(
            version=record.version,
            created=datetime.fromtimestamp(record.created, UTC),
            intents=record.intents,
            comparison=record.comparison,
            revision=record.revision,
            quick=record.quick,
        )
        for record in bot.models.all()
    ]
    return ModelList(
        current=current,
        previous=bot.models.previous(),
        refused=refused,
        pending=pending,
        full_training=why_train_fully(served, examples) if served else None,
        models=summaries,
    )


@router.post("/models/{version}/promote")
def promote(
    version: Annotated[str, Path(max_length=100)],
    bot: CurrentBot,
    body: PromoteRequest | None = None,
) -> ModelList:
    """Every replica loads it beside the current model, and swaps once it is warm."""
    bot.models.promote(version, **(body or PromoteRequest()).model_dump())
    return list_models(bot)


@router.post("/models/rollback")
def roll_back(bot: CurrentBot, body: RollbackRequest | None = None) -> ModelList:
    """Take back the latest promotion that stands."""
    bot.models.roll_back(current=body.current if body else None)
    return list_models(bot)

"""Listing models, promoting one, and rolling back."""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import Path
from pydantic import BaseModel, ConfigDict, Field

from intentry.review.comparison import Comparison
from intentry_service.routes.dependencies import StartedServices
from intentry_service.routes.table import RouteTable

router = RouteTable("Models")


class ModelSummary(BaseModel):
    version: str
    created: datetime
    intents: list[str]
    comparison: Comparison | None  # with the model that was current when it was trained


class ModelList(BaseModel):
    current: str
    previous: str | None  # what a rollback would serve
    models: list[ModelSummary]


class RollbackRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    current: str | None = Field(
        default=None, description="Refuse, unless this version is being served."
    )


class PromoteRequest(RollbackRequest):
    force: bool = Field(default=False, description="Promote it even if it is held back.")


@router.get("/models")
def list_models(services: StartedServices) -> ModelList:
    """The newest first."""
    current, records = services.runner.models.served(), services.runner.models.all()
    previous = next((one.replaced for one in records if one.version == current), None)
    summaries = [
        ModelSummary(
            version=record.version,
            created=datetime.fromtimestamp(record.created, UTC),
            intents=record.intents,
            comparison=record.comparison,
        )
        for record in records
    ]
    return ModelList(current=current, previous=previous, models=summaries)


@router.post("/models/{version}/promote")
def promote(
    version: Annotated[str, Path(max_length=100)],
    services: StartedServices,
    body: PromoteRequest | None = None,
) -> ModelList:
    """Every replica loads it beside the current model, and swaps once it is warm."""
    services.runner.models.promote(version, **(body or PromoteRequest()).model_dump())
    return list_models(services)


@router.post("/models/rollback")
def roll_back(services: StartedServices, body: RollbackRequest | None = None) -> ModelList:
    """Serve the model that the current one replaced."""
    services.runner.models.roll_back(current=body.current if body else None)
    return list_models(services)

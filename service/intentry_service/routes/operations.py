"""The probes and the metrics, which every process answers."""

import asyncio
from typing import Literal

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import PlainTextResponse

from intentry_service import metrics
from intentry_service.errors import ApiError
from intentry_service.routes.table import RouteTable

router = RouteTable("Operations", belongs_to="server", frequent=True)


class Health(BaseModel):
    status: Literal["alive", "ready"]
    model: str | None = Field(None, exclude_if=lambda version: version is None)


@router.get("/livez", role="anyone", probe=True)
async def livez(request: Request) -> Health:
    """The process answers."""
    return Health(status="alive", model=None)


@router.get("/readyz", role="anyone", probe=True)
async def readyz(request: Request) -> Health:
    """The process can serve, and is not shutting down; otherwise 503."""
    if request.app.state.lifecycle.draining:
        raise ApiError(503, "not_ready", "The server is shutting down.")
    return Health(status="ready", model=request.app.state.process.ready_model())


@router.get("/metrics", role="metrics", response_class=PlainTextResponse)
async def scrape(request: Request) -> PlainTextResponse:
    """Prometheus metrics, added up over the server's processes."""
    page = await asyncio.to_thread(metrics.scrape)
    return PlainTextResponse(page, media_type=CONTENT_TYPE_PLAIN_0_0_4)

"""Gathers the worker's routes, and starts and stops what they need."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

from fastapi import FastAPI
from fastapi.responses import HTMLResponse

from intentry.review.report import review_page
from intentry_service.bots.context import Context
from intentry_service.jobs.job_runner import JobRunner
from intentry_service.jobs.maintenance import Maintenance
from intentry_service.jobs.queue import Queue
from intentry_service.middleware.lifecycle import in_background
from intentry_service.routes import (
    analysis,
    bots,
    changes,
    examples,
    inbox,
    intents,
    jobs,
    models,
    runs,
    traffic,
)
from intentry_service.routes.dependencies import JobServices
from intentry_service.routes.table import RouteTable


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    context = app.state.context = Context(app.state.settings)
    await asyncio.to_thread(context.try_refresh)
    runner = JobRunner(context)
    queue = Queue(runner)
    app.state.services = JobServices(runner, queue)
    maintenance = Maintenance(runner, queue)
    await asyncio.to_thread(maintenance.start)
    try:
        async with in_background(context.follow()):
            yield
    finally:
        await asyncio.to_thread(maintenance.stop)


def has_bot(app: FastAPI, name: str) -> bool:
    return app.state.context.has_bot(name)


def default_model(app: FastAPI) -> str | None:
    return app.state.context.default_version


router = RouteTable()
router.include(analysis.router)
router.include(jobs.router)
router.include(runs.router)
router.include(intents.router)
router.include(examples.router)
router.include(changes.router)
router.include(traffic.router)
router.include(inbox.router)
router.include(models.router)
router.include(bots.router)
_page = cache(review_page)


@router.get("/", role="anyone", include_in_schema=False)  # the page holds no data
def page() -> HTMLResponse:
    policy = f"{_page().policy}; frame-ancestors 'none'"
    return HTMLResponse(_page().html, headers={"Content-Security-Policy": policy})

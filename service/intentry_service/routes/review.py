"""Gathers the review loop's routes, and starts and stops its jobs with the worker."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

from fastapi import APIRouter, FastAPI
from fastapi.responses import HTMLResponse

from intentry.review.report import review_page
from intentry_service.jobs.job_runner import JobRunner
from intentry_service.jobs.maintenance import Maintenance
from intentry_service.jobs.queue import Queue
from intentry_service.routes import jobs, models, runs
from intentry_service.routes.dependencies import JobServices


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    runner = JobRunner(app.state.context)
    queue = Queue(runner)
    app.state.services = JobServices(runner, queue)
    maintenance = Maintenance(runner, queue)
    await asyncio.to_thread(maintenance.start)
    try:
        yield
    finally:
        await asyncio.to_thread(maintenance.stop)


router = APIRouter(lifespan=_lifespan)
router.include_router(jobs.router, tags=["Jobs"])
router.include_router(runs.router, tags=["Review"])
router.include_router(models.router, tags=["Models"])
_page = cache(review_page)


@router.get("/", include_in_schema=False)
def page() -> HTMLResponse:
    policy = f"{_page().policy}; frame-ancestors 'none'"
    return HTMLResponse(_page().html, headers={"Content-Security-Policy": policy})

"""Gathers the review loop's routes, and starts and stops its jobs with the worker."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

from fastapi import APIRouter, FastAPI
from fastapi.responses import HTMLResponse

from intentry.review.report import review_page
from intentry_service.jobs.job_runner import Workshop
from intentry_service.jobs.maintenance import Keeper
from intentry_service.jobs.queue import Queue
from intentry_service.routes import jobs as job_routes
from intentry_service.routes import models as model_routes
from intentry_service.routes import runs as run_routes
from intentry_service.routes.dependencies import Desk


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    workshop = Workshop(app.state.context)
    queue = Queue(workshop)
    app.state.desk = Desk(workshop, queue)
    keeper = Keeper(workshop, queue)
    await asyncio.to_thread(keeper.start)
    try:
        yield
    finally:
        await asyncio.to_thread(keeper.stop)


router = APIRouter(lifespan=_lifespan)
router.include_router(job_routes.router, tags=["Jobs"])
router.include_router(run_routes.router, tags=["Review"])
router.include_router(model_routes.router, tags=["Models"])
_page = cache(review_page)


@router.get("/", include_in_schema=False)
def page() -> HTMLResponse:
    policy = f"{_page().policy}; frame-ancestors 'none'"
    return HTMLResponse(_page().html, headers={"Content-Security-Policy": policy})

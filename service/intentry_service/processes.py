"""Builds each kind of process. Imports are late, so that neither loads the other's libraries."""

import os

from starlette.applications import Starlette

from intentry_service import logs
from intentry_service.middleware.lifecycle import Lifecycle
from intentry_service.routes.application import build
from intentry_service.settings import Settings

_WORKER_OUTLASTS_FRONT_SECONDS = 0.5  # to take what the front processes have just accepted


def front_application(settings: Settings, worker_url: str | None) -> Starlette:
    from intentry_service.routes.detection import FrontProcess

    logs.configure(settings, "detect")
    lifecycle = Lifecycle("detect", settings.drain_seconds)
    return build(FrontProcess(settings, worker_url), settings, lifecycle)


def worker_application(settings: Settings) -> Starlette:
    drain_seconds = settings.drain_seconds
    if settings.role == "all":
        os.nice(settings.worker_niceness)  # /detect comes first; threads and children inherit it
        drain_seconds += _WORKER_OUTLASTS_FRONT_SECONDS
    lifecycle = Lifecycle("worker", drain_seconds)

    from intentry_service.routes.worker import WorkerProcess

    logs.configure(settings, "worker")
    return build(WorkerProcess(settings), settings, lifecycle)

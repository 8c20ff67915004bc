"""Builds each kind of process. Imports are late, so that neither loads the other's libraries."""

import os
import time
from contextlib import suppress
from pathlib import Path

from starlette.applications import Starlette
from threadpoolctl import threadpool_limits

from intentry_service import logs
from intentry_service.middleware import protocol
from intentry_service.middleware.lifecycle import Lifecycle, starting
from intentry_service.routes.application import build
from intentry_service.settings import Settings

_WORKER_OUTLASTS_FRONT_SECONDS = 0.5  # to take what the front processes have just accepted
_AUTOGROUP_TRIES = 10  # Linux takes one such change in 0.1 s, from all programs together


def front_application(settings: Settings, worker_url: str | None) -> Starlette:
    _set_up("detect", settings)
    lifecycle = Lifecycle("detect", settings.drain_seconds)
    with starting("detect"):
        from intentry_service.routes.detection import FrontProcess

        threadpool_limits(1, "blas")  # once numpy is loaded; there is a process for each core
        return build(FrontProcess(settings, worker_url), settings, lifecycle)


def worker_application(settings: Settings) -> Starlette:
    _set_up("worker", settings)
    drain_seconds = settings.drain_seconds
    if settings.role == "all":
        _lower_priority(settings.worker_niceness)
        drain_seconds += _WORKER_OUTLASTS_FRONT_SECONDS
    lifecycle = Lifecycle("worker", drain_seconds)
    with starting("worker"):
        from intentry_service.routes.worker import WorkerProcess

        logs.configure(settings, "worker")  # again: some libraries set logging up on import
        return build(WorkerProcess(settings), settings, lifecycle)


def _set_up(kind: str, settings: Settings) -> None:
    os.umask(0o077)  # files hold users' text, whichever library or child writes them
    logs.configure(settings, kind)
    protocol.install(settings)


def _lower_priority(niceness: int) -> None:
    """/detect comes first. Threads and children inherit this.

    The supervisor gives each process a session of its own. Where Linux's autogroup is on, sessions
    share the CPU by the niceness of their groups, and that of their processes does not count.
    """
    os.nice(niceness)
    if niceness and os.getsid(0) == os.getpid():  # or the group would be someone else's too
        with suppress(OSError):  # no autogroup here
            for _ in range(_AUTOGROUP_TRIES):
                with suppress(BlockingIOError):
                    Path("/proc/self/autogroup").write_text(str(niceness))
                    return
                time.sleep(0.1)

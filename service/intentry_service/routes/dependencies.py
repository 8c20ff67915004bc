"""What the routes depend on."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Path, Request

from intentry_service.jobs.job_runner import JOB_ID, JobRunner
from intentry_service.jobs.queue import Queue
from intentry_service.middleware.caller import Caller


@dataclass(frozen=True)
class JobServices:
    runner: JobRunner
    queue: Queue


async def _services(request: Request) -> JobServices:
    services: JobServices = request.app.state.services
    services.queue.check_started()
    return services


async def _caller(request: Request) -> Caller:
    return Caller.of(request)


CurrentCaller = Annotated[Caller, Depends(_caller)]
StartedServices = Annotated[JobServices, Depends(_services)]
JobId = Annotated[str, Path(pattern=JOB_ID)]
ONE_LINE = r"^[^\x00-\x1f]*$"

"""What the routes depend on."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Path, Query, Request
from pydantic import StringConstraints

from intentry_service.bots.context import Context
from intentry_service.bots.managed_bot import ManagedBot
from intentry_service.jobs.job_runner import JOB_ID, JobRunner
from intentry_service.jobs.queue import Queue
from intentry_service.middleware.caller import Caller

ONE_LINE = r"^[^\x00-\x1f]*$"
LARGEST_NUMBER = 2**31 - 1  # that the database holds


@dataclass(frozen=True)
class JobServices:
    runner: JobRunner
    queue: Queue


async def _context(request: Request) -> Context:
    return request.app.state.context


async def _services(request: Request) -> JobServices:
    services: JobServices = request.app.state.services
    services.queue.check_started()
    return services


async def _caller(request: Request) -> Caller:
    return Caller.of(request)


WorkerContext = Annotated[Context, Depends(_context)]
CurrentCaller = Annotated[Caller, Depends(_caller)]
StartedServices = Annotated[JobServices, Depends(_services)]


def _bot(caller: CurrentCaller, services: StartedServices) -> ManagedBot:
    return services.runner.bot(caller.bot)


CurrentBot = Annotated[ManagedBot, Depends(_bot)]
JobId = Annotated[str, Path(pattern=JOB_ID)]
Number = Annotated[int, Path(ge=1, le=LARGEST_NUMBER)]
Limit = Annotated[int, Query(ge=1, le=1000)]
Reviewer = Annotated[str, StringConstraints(max_length=100, pattern=ONE_LINE)] | None
Label = Annotated[str, StringConstraints(min_length=1, max_length=200, pattern=ONE_LINE)]

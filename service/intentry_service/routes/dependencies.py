"""What the routes depend on."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Path, Request

from intentry_service.jobs.job_runner import JOB_ID, Workshop
from intentry_service.jobs.queue import Queue


@dataclass(frozen=True)
class Desk:
    workshop: Workshop
    queue: Queue


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    desk.queue.check_started()
    return desk


OpenDesk = Annotated[Desk, Depends(_desk)]
JobId = Annotated[str, Path(pattern=JOB_ID)]
ONE_LINE = r"^[^\x00-\x1f]*$"

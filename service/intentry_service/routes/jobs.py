"""Submitting, watching and cancelling jobs."""

from contextlib import ExitStack
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import Header, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict

from intentry.errors import InputError
from intentry_service.errors import ApiError
from intentry_service.jobs.job_runner import new_job_id
from intentry_service.jobs.retraining import check_worth_training, retraining_job
from intentry_service.middleware.caller import Caller
from intentry_service.routes import files
from intentry_service.routes.dependencies import (
    ONE_LINE,
    CurrentBot,
    CurrentCaller,
    JobId,
    JobServices,
    Label,
    Limit,
    StartedServices,
)
from intentry_service.routes.table import RouteTable
from intentry_service.store.jobs import Job, Kind, State
from intentry_service.store.runs import ASSIGNMENTS, CLUSTERS

router = RouteTable("Jobs")
IdempotencyKey = Annotated[
    str | None,
    Header(
        min_length=1,
        max_length=200,
        pattern=ONE_LINE,
        description="Sent again with the same content, it gives the same job.",
    ),
]


class JobProgress(BaseModel):
    stage: str
    done: int
    total: int  # 0 when it is not known


class JobProblem(BaseModel):
    """Send the file again with one of `choices`, as the option that `code` stands for."""

    code: str
    choices: list[str]


class JobReply(BaseModel):
    id: str
    name: str
    quick: bool  # it is a quick update
    state: State
    progress: JobProgress
    created: datetime
    ended: datetime | None
    error: str | None
    problem: JobProblem | None
    summary: dict[str, Any] | None
    results: dict[str, str] | None  # the paths to get them from

    @classmethod
    def of(cls, job: Job, prefix: str) -> JobReply:
        run = f"{prefix}/runs/{job.id}"
        results = {"models": f"{prefix}/models"}
        if job.kind == "discover":
            names = {"clusters": CLUSTERS, "assignments": ASSIGNMENTS, "report": "report.html"}
            results = {"run": run, **{name: f"{run}/{file}" for name, file in names.items()}}
        return cls(
            id=job.id,
            name=job.name,
            quick=job.quick,
            state=job.state,
            progress=JobProgress(stage=job.stage, done=job.done, total=job.total),
            created=datetime.fromtimestamp(job.created, UTC),
            ended=datetime.fromtimestamp(job.ended, UTC) if job.ended else None,
            error=job.error,
            problem=JobProblem(**job.problem) if job.problem else None,
            summary=job.result,
            results=results if job.state == "done" else None,
        )


class JobList(BaseModel):
    jobs: list[JobReply]


class RetrainRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    promote: bool = False  # at once, unless it is held back
    quick: bool = False  # in seconds, with the served model's encoder as it is


@router.post(
    "/discover/jobs",
    limits="upload",
    status_code=202,
    openapi_extra={"requestBody": {"content": files.FILE}},
)
async def submit_log(
    request: Request,
    response: Response,
    services: StartedServices,
    bot: CurrentBot,
    caller: CurrentCaller,
    options: files.ReadingOptions,
    name: Label = "log",
    idempotency_key: IdempotencyKey = None,
) -> JobReply:
    """Start discovery in a log file, which is the body. A bot with no model gets its first one."""
    runner, id = services.runner, new_job_id()
    await run_in_threadpool(runner.jobs.check_room, bot.name, idempotency_key)
    if not (checksum := await files.receive(request, runner, id)):
        raise InputError("The body is empty. Send a log file: curl --data-binary @FILE.")
    job = await run_in_threadpool(
        submit_upload, services, id, bot.name, name, options.for_logs(), checksum, idempotency_key
    )
    response.headers["Location"] = f"{caller.prefix}/discover/jobs/{job.id}"
    return JobReply.of(job, caller.prefix)


@router.get("/discover/jobs")
def list_discovery_jobs(
    services: StartedServices, caller: CurrentCaller, limit: Limit = 100
) -> JobList:
    """The newest first."""
    return _list(services, caller, "discover", limit)


@router.get("/discover/jobs/{id}")
def get_discovery_job(id: JobId, services: StartedServices, caller: CurrentCaller) -> JobReply:
    return _get(services, caller, "discover", id)


@router.delete("/discover/jobs/{id}")
def cancel_discovery_job(id: JobId, services: StartedServices, caller: CurrentCaller) -> JobReply:
    """A job that has ended stays as it is. To delete its results, use DELETE /runs/{id}."""
    return _cancel(services, caller, "discover", id)


@router.post("/models/jobs", status_code=202)
def retrain(
    response: Response,
    services: StartedServices,
    bot: CurrentBot,
    caller: CurrentCaller,
    body: RetrainRequest | None = None,
    idempotency_key: IdempotencyKey = None,
) -> JobReply:
    """Train a model from the catalogue, and compare it with the current one."""
    body = body or RetrainRequest()
    check_worth_training(bot, quick=body.quick)
    job = retraining_job(bot.name, body.promote, idempotency_key, quick=body.quick)
    job = services.queue.submit(job)
    response.headers["Location"] = f"{caller.prefix}/models/jobs/{job.id}"
    return JobReply.of(job, caller.prefix)


@router.get("/models/jobs")
def list_retraining_jobs(
    services: StartedServices, caller: CurrentCaller, limit: Limit = 100
) -> JobList:
    """The newest first."""
    return _list(services, caller, "retrain", limit)


@router.get("/models/jobs/{id}")
def get_retraining_job(id: JobId, services: StartedServices, caller: CurrentCaller) -> JobReply:
    return _get(services, caller, "retrain", id)


@router.delete("/models/jobs/{id}")
def cancel_retraining_job(id: JobId, services: StartedServices, caller: CurrentCaller) -> JobReply:
    return _cancel(services, caller, "retrain", id)


def submit_upload(
    services: JobServices,
    id: str,
    bot: str,
    name: str,
    options: dict[str, Any],
    checksum: str,
    idempotency_key: str | None = None,
) -> Job:
    """`options` are those of `read_logs`."""
    fingerprint = " ".join(map(str, [checksum, *options.values()]))
    with ExitStack() as unless_accepted:
        unless_accepted.callback(services.runner.delete_upload, id)
        name = services.runner.bot(bot).mask(name)
        job = Job(id, "discover", name, options, fingerprint, idempotency_key, bot=bot)
        submitted = services.queue.submit(job)
        if submitted.id == id:
            unless_accepted.pop_all()
        return submitted


def _list(services: JobServices, caller: Caller, kind: Kind, limit: int) -> JobList:
    jobs = services.runner.jobs.find(caller.bot, kind, limit=limit)
    return JobList(jobs=[JobReply.of(job, caller.prefix) for job in jobs])


def _get(services: JobServices, caller: Caller, kind: Kind, id: str) -> JobReply:
    job = services.runner.jobs.get(id)
    if job is None or (job.bot, job.kind) != (caller.bot, kind):
        raise ApiError(404, "not_found", f"There is no job {id}. It may be past its retention.")
    return JobReply.of(job, caller.prefix)


def _cancel(services: JobServices, caller: Caller, kind: Kind, id: str) -> JobReply:
    if not _get(services, caller, kind, id).ended:
        services.queue.cancel(id)
    return _get(services, caller, kind, id)

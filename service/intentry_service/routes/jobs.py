"""Submitting, watching and cancelling jobs."""

import hashlib
from contextlib import ExitStack
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import Header, Query, Request, Response
from fastapi.concurrency import contextmanager_in_threadpool, run_in_threadpool
from pydantic import BaseModel, ConfigDict

from intentry.data.redaction import mask
from intentry.errors import InputError
from intentry_service.errors import ApiError
from intentry_service.jobs.discovering import upload_key
from intentry_service.jobs.job_runner import new_job_id
from intentry_service.routes.dependencies import ONE_LINE, JobId, JobServices, StartedServices
from intentry_service.routes.table import RouteTable
from intentry_service.store.jobs import Job, Kind, State
from intentry_service.store.runs import ASSIGNMENTS, CLUSTERS
from intentry_service.store.storage import Storage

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
Limit = Annotated[int, Query(ge=1, le=1000)]
_LOG_FILE = {"schema": {"type": "string", "format": "binary"}}


class JobProgress(BaseModel):
    stage: str
    done: int
    total: int  # 0 when it is not known


class JobReply(BaseModel):
    id: str
    name: str
    state: State
    progress: JobProgress
    created: datetime
    ended: datetime | None
    error: str | None
    summary: dict[str, Any] | None
    results: dict[str, str] | None  # the paths to get them from

    @classmethod
    def of(cls, job: Job) -> JobReply:
        run = f"/runs/{job.id}"
        results = {"models": "/models"}
        if job.kind == "discover":
            files = {"clusters": CLUSTERS, "assignments": ASSIGNMENTS, "report": "report.html"}
            results = {"run": run, **{name: f"{run}/{file}" for name, file in files.items()}}
        return cls(
            id=job.id,
            name=job.name,
            state=job.state,
            progress=JobProgress(stage=job.stage, done=job.done, total=job.total),
            created=datetime.fromtimestamp(job.created, UTC),
            ended=datetime.fromtimestamp(job.ended, UTC) if job.ended else None,
            error=job.error,
            summary=job.result,
            results=results if job.state == "done" else None,
        )


class JobList(BaseModel):
    jobs: list[JobReply]


class RetrainRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    promote: bool = False  # at once, unless it is held back


@router.post(
    "/discover/jobs",
    limits="upload",
    status_code=202,
    openapi_extra={"requestBody": {"content": {"application/octet-stream": _LOG_FILE}}},
)
async def submit_log(
    request: Request,
    response: Response,
    services: StartedServices,
    name: Annotated[str, Query(min_length=1, max_length=200, pattern=ONE_LINE)] = "log",
    text_column: Annotated[str | None, Query(max_length=200, pattern=ONE_LINE)] = None,
    idempotency_key: IdempotencyKey = None,
) -> JobReply:
    """Start discovery in a log file, which is the body."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise InputError("Send the file itself as the body, not a form: curl --data-binary @FILE.")
    runner, id = services.runner, new_job_id()
    await run_in_threadpool(runner.jobs.check_room, idempotency_key)
    try:
        checksum = await _receive(request, runner.storage, upload_key(id))
    except BaseException:
        runner.delete_upload(id)
        raise
    options, fingerprint = {"text_column": text_column}, f"{checksum} {text_column}"
    job = Job(id, "discover", mask(name), options, fingerprint, idempotency_key)
    job = await run_in_threadpool(_submit_upload, services, job)
    response.headers["Location"] = f"/discover/jobs/{job.id}"
    return JobReply.of(job)


@router.get("/discover/jobs")
def list_discovery_jobs(services: StartedServices, limit: Limit = 100) -> JobList:
    """The newest first."""
    return JobList(jobs=list(map(JobReply.of, services.runner.jobs.find("discover", limit=limit))))


@router.get("/discover/jobs/{id}")
def get_discovery_job(id: JobId, services: StartedServices) -> JobReply:
    return JobReply.of(_find(services, "discover", id))


@router.delete("/discover/jobs/{id}")
def cancel_discovery_job(id: JobId, services: StartedServices) -> JobReply:
    """A job that has ended stays as it is. To delete its results, use DELETE /runs/{id}."""
    return _cancel(services, "discover", id)


@router.post("/models/jobs", status_code=202)
def retrain(
    response: Response,
    services: StartedServices,
    body: RetrainRequest | None = None,
    idempotency_key: IdempotencyKey = None,
) -> JobReply:
    """Train a model with what has been accepted, and compare it with the current one."""
    if not services.runner.runs.accepted():
        message = "There is nothing new to learn. Accept a candidate, or add one to an intent."
        raise ApiError(409, "nothing_accepted", message)
    options = (body or RetrainRequest()).model_dump()
    job = Job(new_job_id(), "retrain", "Retraining", options, str(options), idempotency_key)
    job = services.queue.submit(job)
    response.headers["Location"] = f"/models/jobs/{job.id}"
    return JobReply.of(job)


@router.get("/models/jobs")
def list_retraining_jobs(services: StartedServices, limit: Limit = 100) -> JobList:
    """The newest first."""
    return JobList(jobs=list(map(JobReply.of, services.runner.jobs.find("retrain", limit=limit))))


@router.get("/models/jobs/{id}")
def get_retraining_job(id: JobId, services: StartedServices) -> JobReply:
    return JobReply.of(_find(services, "retrain", id))


@router.delete("/models/jobs/{id}")
def cancel_retraining_job(id: JobId, services: StartedServices) -> JobReply:
    return _cancel(services, "retrain", id)


async def _receive(request: Request, storage: Storage, key: str) -> str:
    """Stream the body to storage. Returns its SHA-256."""
    checksum, size = hashlib.sha256(), 0
    async with contextmanager_in_threadpool(storage.create(key)) as file:
        async for chunk in request.stream():
            checksum.update(chunk)
            size += await run_in_threadpool(file.write, chunk)
    if not size:
        raise InputError("The body is empty. Send a log file: curl --data-binary @FILE.")
    return checksum.hexdigest()


def _submit_upload(services: JobServices, job: Job) -> Job:
    with ExitStack() as unless_accepted:
        unless_accepted.callback(services.runner.delete_upload, job.id)
        submitted = services.queue.submit(job)
        if submitted.id == job.id:
            unless_accepted.pop_all()
        return submitted


def _find(services: JobServices, kind: Kind, id: str) -> Job:
    job = services.runner.jobs.get(id)
    if job is None or job.kind != kind:
        raise ApiError(404, "not_found", f"There is no job {id}. It may be past its retention.")
    return job


def _cancel(services: JobServices, kind: Kind, id: str) -> JobReply:
    if _find(services, kind, id).active:
        services.queue.cancel(id)
    return JobReply.of(_find(services, kind, id))

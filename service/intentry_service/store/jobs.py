"""Jobs as callers see them. Their steps and checkpoints are DBOS's."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import sqlalchemy as sa

from intentry_service import metrics
from intentry_service.errors import ApiError
from intentry_service.store.database import Database
from intentry_service.store.tables import jobs

Kind = Literal["discover", "retrain"]
State = Literal["queued", "running", "done", "failed", "cancelled"]
ACTIVE = ("queued", "running")


@dataclass(frozen=True)
class Job:
    id: str
    kind: Kind
    name: str
    options: dict[str, Any]
    fingerprint: str
    idempotency_key: str | None = None
    state: State = "queued"
    stage: str = "Queued"
    done: int = 0
    total: int = 0
    result: dict[str, Any] | None = None
    error: str | None = None
    created: float = field(default_factory=time.time)
    ended: float | None = None

    @property
    def active(self) -> bool:
        return self.state in ACTIVE


class Jobs:
    def __init__(self, database: Database, capacity: int) -> None:
        self._database = database
        self._capacity = capacity

    def submit(self, job: Job, enqueue: Callable[[sa.Connection], object]) -> Job:
        """Record and enqueue `job` in one transaction, or return the earlier one with its key."""
        with self._database.writing() as connection:
            if earlier := self._admit(connection, job.idempotency_key):
                if (earlier.kind, earlier.fingerprint) != (job.kind, job.fingerprint):
                    message = (
                        f"This Idempotency-Key belongs to job {earlier.id}, which was sent other "
                        "content. Use a new key for a new job."
                    )
                    raise ApiError(409, "idempotency_key_reused", message)
                return earlier
            connection.execute(jobs.insert().values(asdict(job)))
            enqueue(connection)
        return job

    def check_room(self, idempotency_key: str | None) -> None:
        """Refuse now what `submit` would refuse after a long upload."""
        with self._database.reading() as connection:
            self._admit(connection, idempotency_key)

    def get(self, id: str) -> Job | None:
        with self._database.reading() as connection:
            return _one(connection, jobs.c.id == id)

    def find(
        self,
        kind: Kind | None = None,
        states: Sequence[str] | None = None,
        ended_before: float | None = None,
        limit: int | None = None,
    ) -> list[Job]:
        """The newest first."""
        query = jobs.select().order_by(jobs.c.created.desc()).limit(limit)
        if kind:
            query = query.where(jobs.c.kind == kind)
        if states:
            query = query.where(jobs.c.state.in_(states))
        if ended_before:
            query = query.where(jobs.c.ended < ended_before)
        with self._database.reading() as connection:
            return [Job(**row) for row in connection.execute(query).mappings()]

    def report(self, id: str, stage: str, done: int, total: int) -> bool:
        """Record progress. False when the job has ended, and its work should stop."""
        change = jobs.update().values(state="running", stage=stage, done=done, total=total)
        with self._database.writing() as connection:
            return connection.execute(change.where(_is_active(id))).rowcount > 0

    def end(
        self,
        id: str,
        state: State,
        *,
        result: dict[str, Any] | None = None,
        error: str | None = None,
        along: Callable[[sa.Connection], object] = lambda connection: None,
    ) -> None:
        """A job ends once: if it already has, nothing happens, and `along` does not run."""
        values = {"state": state, "stage": state.title(), "result": result, "error": error}
        with self._database.writing() as connection:
            job = _one(connection, _is_active(id))
            if job is None:
                return
            connection.execute(
                jobs.update().where(jobs.c.id == id).values(ended=time.time(), **values)
            )
            if state != "done":  # so that the same request can be sent again
                connection.execute(
                    jobs.update().where(jobs.c.id == id).values(idempotency_key=None)
                )
            along(connection)
        metrics.JOBS.labels(job.kind, state).inc()
        metrics.JOB_SECONDS.labels(job.kind).observe(time.time() - job.created)

    def _admit(self, connection: sa.Connection, key: str | None) -> Job | None:
        if key and (earlier := _one(connection, jobs.c.idempotency_key == key)):
            return earlier
        active = connection.scalar(sa.select(sa.func.count()).where(jobs.c.state.in_(ACTIVE)))
        if active and active >= self._capacity:
            metrics.SHED.labels("jobs").inc()
            message = f"{active} jobs are queued or running. Wait for one, or cancel one."
            raise ApiError(429, "overloaded", message, {"Retry-After": "30"})
        return None


def _is_active(id: str) -> sa.ColumnElement[bool]:
    return (jobs.c.id == id) & jobs.c.state.in_(ACTIVE)


def _one(connection: sa.Connection, condition: sa.ColumnElement[bool]) -> Job | None:
    row = connection.execute(jobs.select().where(condition)).mappings().first()
    return Job(**row) if row else None

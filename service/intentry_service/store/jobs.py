"""Jobs as callers see them. Their steps and checkpoints are DBOS's."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

import sqlalchemy as sa

from intentry_service import metrics
from intentry_service.errors import ApiError
from intentry_service.settings import DEFAULT_BOT
from intentry_service.store.database import Database
from intentry_service.store.tables import jobs

Kind = Literal["discover", "retrain"]
State = Literal["queued", "running", "done", "failed", "cancelled"]
KINDS: tuple[Kind, ...] = ("discover", "retrain")
# How many bots' jobs of a kind run side by side. A discovery holds its whole log in memory, and
# a training takes every core.
LANES: dict[Kind, int] = {"discover": 2, "retrain": 1}
QUICK_LANE = LANES["retrain"]  # quick updates wait for no training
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
    bot: str = DEFAULT_BOT
    lane: int = 0
    turn: int = 0  # in its lane, the lowest goes first
    start: int | None = None
    problem: dict[str, Any] | None = None

    @property
    def active(self) -> bool:
        return self.state in ACTIVE

    @property
    def quick(self) -> bool:
        return bool(self.options.get("quick"))


class Jobs:
    """The capacity is each bot's, and so are idempotency keys."""

    def __init__(self, database: Database, capacity: int) -> None:
        self._database = database
        self._capacity = capacity

    def submit(self, job: Job, enqueue: Callable[[sa.Connection, Job], object]) -> Job:
        """Record and enqueue `job` in one transaction, or return the earlier one with its key."""
        with self._database.writing() as connection:
            if earlier := self._admit(connection, job.bot, job.idempotency_key):
                if (earlier.kind, earlier.fingerprint) != (job.kind, job.fingerprint):
                    message = (
                        f"This Idempotency-Key belongs to job {earlier.id}, which was sent other "
                        "content. Use a new key for a new job."
                    )
                    raise ApiError(409, "idempotency_key_reused", message)
                return earlier
            others = jobs.select().where(jobs.c.kind == job.kind, jobs.c.state.in_(ACTIVE))
            job = scheduled(job, [Job(**row) for row in connection.execute(others).mappings()])
            job = replace(job, idempotency_key=_own_key(job.bot, job.idempotency_key))
            connection.execute(jobs.insert().values(asdict(job)))
            enqueue(connection, job)
        return job

    def check_room(self, bot: str, idempotency_key: str | None) -> None:
        """Refuse now what `submit` would refuse after a long upload."""
        with self._database.reading() as connection:
            self._admit(connection, bot, idempotency_key)

    def get(self, id: str) -> Job | None:
        with self._database.reading() as connection:
            return _one(connection, jobs.c.id == id)

    def find(
        self,
        bot: str | None,
        kind: Kind | None = None,
        states: Sequence[str] | None = None,
        ended_before: float | None = None,
        limit: int | None = None,
    ) -> list[Job]:
        """One bot's or, with None, every bot's. The newest first."""
        query = jobs.select().order_by(jobs.c.created.desc()).limit(limit)
        if bot:
            query = query.where(jobs.c.bot == bot)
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
        problem: dict[str, Any] | None = None,
        along: Callable[[sa.Connection], object] = lambda connection: None,
    ) -> None:
        """A job ends once: if it already has, nothing happens, and `along` does not run."""
        values = {"state": state, "stage": state.title(), "result": result, "error": error}
        with self._database.writing() as connection:
            job = _one(connection, _is_active(id))
            if job is None:
                return
            connection.execute(
                jobs.update()
                .where(jobs.c.id == id)
                .values(ended=time.time(), problem=problem, **values)
            )
            if state != "done":  # so that the same request can be sent again
                connection.execute(
                    jobs.update().where(jobs.c.id == id).values(idempotency_key=None)
                )
            along(connection)
        metrics.JOBS.labels(job.bot, job.kind, state).inc()
        metrics.JOB_SECONDS.labels(job.bot, job.kind).observe(time.time() - job.created)

    def _admit(self, connection: sa.Connection, bot: str, key: str | None) -> Job | None:
        if key and (earlier := _one(connection, jobs.c.idempotency_key == _own_key(bot, key))):
            return earlier
        own = sa.select(sa.func.count()).where(jobs.c.bot == bot, jobs.c.state.in_(ACTIVE))
        active = connection.scalar(own)
        if active and active >= self._capacity:
            metrics.SHED.labels("jobs").inc()
            message = f"{active} jobs are queued or running. Wait for one, or cancel one."
            raise ApiError(429, "overloaded", message, {"Retry-After": "30"})
        return None


def scheduled(job: Job, active: Sequence[Job]) -> Job:
    """Start-time fair queuing: a bot's job comes a turn after its last, or else has the next turn.

    A bot keeps to one lane, so neither its longest job nor a burst holds up the other lane.
    """
    numbers = [QUICK_LANE] if job.quick else range(LANES[job.kind])
    lanes = {lane: [one for one in active if one.lane == lane] for lane in numbers}
    own = [one for one in active if one.bot == job.bot and one.lane in lanes]
    lane = own[0].lane if own else min(lanes, key=lambda lane: len(lanes[lane]))
    now = min((one.turn for one in lanes[lane]), default=1)
    return replace(job, lane=lane, turn=max([1, now, *(one.turn + 1 for one in own)]))


def _own_key(bot: str, key: str | None) -> str | None:
    """A key has no line break, so no bot can spell another's."""
    return f"{bot}\n{key}" if key and bot != DEFAULT_BOT else key


def _is_active(id: str) -> sa.ColumnElement[bool]:
    return (jobs.c.id == id) & jobs.c.state.in_(ACTIVE)


def _one(connection: sa.Connection, condition: sa.ColumnElement[bool]) -> Job | None:
    row = connection.execute(jobs.select().where(condition)).mappings().first()
    return Job(**row) if row else None

"""The jobs as DBOS workflows. A checkpoint holds ids, versions and counts, never a message."""

import hashlib
import itertools
import socket
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path

import sqlalchemy as sa
from dbos import (
    DBOS,
    DBOSClient,
    DBOSPortableJSONSerializer,
    EnqueueOptions,
    SetEnqueueOptions,
    SetWorkflowID,
)
from filelock import BaseFileLock, FileLock, Timeout

from intentry_service.jobs.discovering import Discovering
from intentry_service.jobs.job_runner import JobRunner
from intentry_service.jobs.retraining import Retraining
from intentry_service.store.database import DatabaseDown, outages_reported
from intentry_service.store.jobs import LANES, QUICK_LANE, Job, Kind

_APPLICATION = "intentry"
# DBOS resumes a job only under the version that began it. Raise it when the steps change.
WORKFLOWS_VERSION = "1"
_MAX_RESTARTS = 5  # a job that keeps killing its worker is given up
_POLL_SECONDS = 0.5


def worker_id(data_dir: Path) -> str:
    """The same after a restart, so that a worker takes its own jobs up again at once."""
    return f"{socket.gethostname()}-{hashlib.sha256(bytes(data_dir.absolute())).hexdigest()[:8]}"


def _claim_worker_id(data_dir: Path) -> tuple[str, BaseFileLock]:
    """Further servers on one data folder number theirs. An id is held for as long as its lock."""
    folder, first = data_dir.absolute() / "locks", worker_id(data_dir)
    folder.mkdir(0o700, parents=True, exist_ok=True)
    for number in itertools.count(1):
        id = first if number == 1 else f"{first}-{number}"
        lock = FileLock(folder / id, mode=0o600, blocking=False, thread_local=False)
        with suppress(Timeout):
            lock.acquire()
            break
    return id, lock


class Queue:
    def __init__(self, runner: JobRunner) -> None:
        self._runner = runner
        self.worker_id, self._id_lock = _claim_worker_id(runner.settings.data_dir)
        self.started = False
        # Unlike DBOS's own calls, a client's fail at once when the database is down.
        self._client = DBOSClient(
            system_database_engine=runner.database.engine,
            application_name=_APPLICATION,
            serializer=DBOSPortableJSONSerializer(),
            lazy=True,
            retry_connection_errors=False,
        )

    def start(self) -> None:
        database = self._runner.database
        self._runner.prepare()
        DBOS(
            config={
                "name": _APPLICATION,
                "system_database_url": database.url.render_as_string(hide_password=False),
                "application_version": WORKFLOWS_VERSION,
                "executor_id": self.worker_id,
                "serializer": DBOSPortableJSONSerializer(),  # not pickle
                "sys_db_pool_size": 8,
                "use_listen_notify": False,
                "log_level": "WARNING",
            }
        )
        DBOS.logger.handlers.clear()
        DBOS.logger.propagate = True
        try:
            _register_workflows(self._runner)
            with outages_reported():
                DBOS.launch()
                register = partial(DBOS.register_queue, polling_interval_sec=_POLL_SECONDS)
                for lane in range(LANES["discover"]):
                    register(_queue_name("discover", lane), worker_concurrency=1)
                register("shards", worker_concurrency=2)  # the second fills the gap between polls
                register("retrain", global_concurrency=1)
                # One at a time, so that each builds on the model that the last has promoted.
                register(_queue_name("retrain", QUICK_LANE), global_concurrency=1)
        except BaseException:
            DBOS.destroy(destroy_registry=True)
            raise
        self.started = True

    def stop(self) -> None:
        if self.started:
            DBOS.destroy(destroy_registry=True)
        self._runner.database.close()

    def check_started(self) -> None:
        if not self.started:
            raise DatabaseDown("The database has not answered since this worker started.")

    def submit(self, job: Job) -> Job:
        def enqueue(connection: sa.Connection, job: Job) -> None:
            options: EnqueueOptions = {
                "workflow_name": job.kind,
                "queue_name": _queue_name(job.kind, job.lane),
                "priority": job.turn,
                "workflow_id": job.id,
                "app_version": WORKFLOWS_VERSION,
            }
            self._client.enqueue_in_transaction(connection, options, job.id)

        submitted = self._runner.jobs.submit(job, enqueue)
        DBOS.wake_queue(_queue_name(submitted.kind, submitted.lane))
        return submitted

    def cancel(self, id: str) -> None:
        """Steps that are running stop at their next progress report."""
        self._runner.jobs.end(id, "cancelled")
        self._runner.clear(id)
        with outages_reported():
            self._client.cancel_workflow(id, cancel_children=True)

    def forget(self, id: str) -> None:
        """Delete an ended job's checkpoints."""
        with outages_reported():
            self._client.delete_workflow(id, delete_children=True)

    def busy_workers(self) -> set[str]:
        with outages_reported():
            running = self._client.list_workflows(
                status="PENDING", load_input=False, load_output=False
            )
        return {workflow.executor_id for workflow in running if workflow.executor_id}

    def of_other_versions(self) -> dict[str, list[str]]:
        """The workflows that have not ended and that this worker cannot run, by their version."""
        with outages_reported():
            unfinished = self._client.list_workflows(
                status=["ENQUEUED", "PENDING"], load_input=False, load_output=False
            )
        found = defaultdict(list)
        for workflow in unfinished:
            if workflow.app_version and workflow.app_version != WORKFLOWS_VERSION:
                found[workflow.app_version].append(workflow.workflow_id)
        return found

    def abandon(self, id: str, error: str) -> None:
        """Fail a job, and free its place in the queue."""
        self._runner.jobs.end(id, "failed", error=error)
        self.cancel(id)

    def take_over(self, worker: str) -> None:
        DBOS.recover_workflows([worker])

    def gave_up(self, id: str) -> bool:
        """Whether DBOS will no longer run the job, or one of its shards."""
        states = ["ERROR", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
        with outages_reported():
            return bool(
                self._client.list_workflows(
                    workflow_id_prefix=id, status=states, load_input=False, load_output=False
                )
            )


def _queue_name(kind: Kind, lane: int) -> str:
    return f"{kind}-{lane + 1}" if lane else kind


def _register_workflows(runner: JobRunner) -> None:
    retraining = Retraining(runner)
    discovering = Discovering(runner, retraining)
    workflow = partial(DBOS.workflow, max_recovery_attempts=_MAX_RESTARTS)
    step = DBOS.step(name="step")(lambda id, work: runner.attempt(id, work))

    @workflow(name="embed")
    def embed(id: str, version: str, number: int) -> None:
        step(id, partial(discovering.embed, version, number))

    @workflow(name="discover")
    def discover(id: str) -> None:
        shards = step(id, discovering.mask) or 0
        version = shards and step(id, discovering.pin_model)
        if not version:
            return
        for number in range(shards):
            # Logs take turns, so a small one does not wait for all of a large one's shards.
            with SetWorkflowID(f"{id}-{number}"), SetEnqueueOptions(priority=number + 1):
                DBOS.enqueue_workflow("shards", embed, id, version, number)
        if step(id, discovering.await_shards):
            step(id, partial(discovering.finish, version))

    @workflow(name="retrain")
    def retrain(id: str) -> None:
        version = step(id, runner.pin_model)
        if trained := version and step(id, partial(retraining.train, version)):
            step(id, partial(retraining.finish, version, *trained))

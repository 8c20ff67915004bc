"""What jobs and review routes work with, and how a job's step meets faults and cancellation."""

import os
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from intentry.data.redaction import MaskPatterns, mask, masking_with
from intentry.errors import IntentryError, UnclearInputError
from intentry.progress import Progress
from intentry_service.bots.context import Context
from intentry_service.bots.managed_bot import ManagedBot
from intentry_service.bots.upgrade import upgrade
from intentry_service.logs import log
from intentry_service.settings import DEFAULT_BOT
from intentry_service.store.database import Database, DatabaseDown
from intentry_service.store.jobs import Job, Jobs
from intentry_service.store.secret import Secret
from intentry_service.store.storage import Storage

JOB_ID = r"^[0-9]{8}-[0-9]{6}-[0-9a-f]{10}$"
UPLOADS, WORK, SCRATCH = "uploads", "work", "scratch"  # each holds a folder for each job
NO_MODEL = "none"  # stands for a version in a job's checkpoints
_ID_TIME = "%Y%m%d-%H%M%S"
_SECONDS_BETWEEN_REPORTS = 0.5
_SECONDS_BETWEEN_TRIES = 2


class _JobEnded(BaseException):
    """The job was cancelled, or failed in another step."""


class WorkerStopping(BaseException):
    """Not an Exception, so DBOS records nothing and the step runs again on the next worker."""


class JobRunner:
    secret: Secret  # once it is prepared

    def __init__(self, context: Context) -> None:
        self.context = context
        self.settings = context.settings
        self.database = Database(self.settings)
        self.storage = Storage(self.settings.storage)
        self.jobs = Jobs(self.database, self.settings.max_queued_jobs)
        self.stopping = threading.Event()
        self._bots: dict[str, ManagedBot] = {}

    def prepare(self) -> None:
        """Bring what is stored up to date. It comes before any job or request that uses it."""
        self.database.migrate()
        with self.database.writing():
            self.secret = Secret.read_or_make(self.storage)
        upgrade(self.database, self.bot(DEFAULT_BOT))
        for name in self.settings.base_models:
            self.context.bots.keep(name)

    def bot(self, name: str) -> ManagedBot:
        registry = self.context.bots.registry(name)
        if name not in self._bots or self._bots[name].registry is not registry:
            self._bots[name] = ManagedBot(self.database, self.storage, registry)
        return self._bots[name]

    def attempt[Outcome](self, id: str, work: Callable[[Job, Progress], Outcome]) -> Outcome | None:
        """Run one step of a job. None means that the job has ended.

        It waits out a database or storage fault. Any other error fails the job here, so that no
        error, which might quote a message, reaches DBOS's checkpoints.
        """
        self._yield_to_detection()
        failure, patterns = None, None
        while not self.stopping.is_set():
            try:
                if failure:
                    self.jobs.end(id, "failed", **failure)
                job = self.jobs.get(id)
                if job is None or not job.active:
                    self.clear(id)
                    return None
                patterns = self.bot(job.bot).registry.mask_patterns()
                with masking_with(patterns):
                    return work(job, _Reporter(self, id))
            except _JobEnded:
                continue
            except Exception as error:
                if not (failure or _may_pass(error)):
                    failure = _describe(id, error, patterns)
                    continue
                log.warning("Job %s waits for the database or storage", id, exc_info=True)
                if isinstance(error, OSError):
                    with suppress(DatabaseDown):
                        self.jobs.report(id, f"Waiting for storage: {error.strerror}", 0, 0)
                self.stopping.wait(_SECONDS_BETWEEN_TRIES)
        raise WorkerStopping

    def _yield_to_detection(self) -> None:
        """For this thread and those it starts. A nice one would still finish its time slice."""
        shares_cores = self.settings.role == "all" and self.settings.worker_niceness
        if shares_cores and hasattr(os, "SCHED_IDLE"):
            with suppress(OSError):  # some sandboxes forbid it
                os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))

    def pin_model(self, job: Job, progress: Progress) -> str:
        """A job keeps the model that it began with, through promotions and restarts."""
        progress("Starting", 0, 0)
        bot = self.bot(job.bot)
        if bot.models.served() is None:
            return NO_MODEL
        bundle = self.context.model(bot.name).bundle
        bot.models.share(bundle)
        return bundle.version

    @contextmanager
    def scratch(self, id: str) -> Iterator[Path]:
        """A private local folder. If the process is killed, `clear` removes it later."""
        parent = self.settings.data_dir.absolute() / SCRATCH / id
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
            yield Path(folder)

    def delete_upload(self, id: str) -> None:
        self.storage.delete(f"{UPLOADS}/{id}")
        shutil.rmtree(self.settings.data_dir / SCRATCH / id, ignore_errors=True)

    def clear(self, id: str) -> None:
        """Delete all of a job's files but its results."""
        self.delete_upload(id)
        self.storage.delete(f"{WORK}/{id}")


class _Reporter:
    """A `Progress` that writes to the job's row now and then, and stops work that is not wanted."""

    def __init__(self, runner: JobRunner, id: str) -> None:
        self._runner = runner
        self._id = id
        self._stage = ""
        self._next_report = 0.0

    def __call__(self, stage: str, done: int, total: int) -> None:
        if self._runner.stopping.is_set():
            raise WorkerStopping
        if stage != self._stage or time.monotonic() >= self._next_report:
            with suppress(DatabaseDown):  # the work itself can go on
                if not self._runner.jobs.report(self._id, stage, done, total):
                    raise _JobEnded
            self._stage, self._next_report = stage, time.monotonic() + _SECONDS_BETWEEN_REPORTS


def new_job_id() -> str:
    return f"{datetime.now(UTC):{_ID_TIME}}-{os.urandom(5).hex()}"


def time_of(id: str) -> float:
    return datetime.strptime(id.rpartition("-")[0], _ID_TIME).replace(tzinfo=UTC).timestamp()


def _may_pass(error: Exception) -> bool:
    if isinstance(error, OSError) and not isinstance(error, FileNotFoundError):
        return error.errno is not None or isinstance(error, ConnectionError | TimeoutError)
    return isinstance(error, DatabaseDown)


def _describe(id: str, error: Exception, patterns: MaskPatterns | None) -> dict[str, Any]:
    """A reader's message may quote a row, and a choice may be a customer's address."""
    if not isinstance(error, IntentryError):
        log.error("Job %s failed", id, exc_info=error)
        name = type(error).__name__
        return {"error": f"The job failed with {name}. The worker's log has more, under its id."}
    failure: dict[str, Any] = {"error": mask(str(error), patterns).replace("\0", "")}
    if isinstance(error, UnclearInputError):
        choices = [one for one in error.choices if mask(one, patterns) == one]
        failure["problem"] = {"code": error.code, "choices": choices}
    return failure

"""Each worker's background chores: starting the queue, taking over from the dead, and retention."""

import re
import threading
import time
from collections.abc import Callable

from intentry.errors import IntentryError
from intentry_service import metrics
from intentry_service.bots.live_metrics import report_quality
from intentry_service.bots.managed_bot import ManagedBot
from intentry_service.jobs.discovering import traffic_job
from intentry_service.jobs.job_runner import JOB_ID, SCRATCH, UPLOADS, WORK, JobRunner, time_of
from intentry_service.jobs.queue import WORKFLOWS_VERSION, Queue
from intentry_service.logs import log
from intentry_service.store.database import DatabaseDown
from intentry_service.store.inbox import StoredInbox
from intentry_service.store.jobs import ACTIVE, KINDS
from intentry_service.store.storage import Storage
from intentry_service.store.tables import workers

_DAY = 24 * 3600
_BEATS_IN_A_LEASE = 6
_MAX_SECONDS_BETWEEN_ROUNDS = 5
_BOTS_A_ROUND = 10  # so that a round costs the same however many bots there are
_GAVE_UP = (
    "The job's worker ended in mid-job again and again, which is often for lack of memory. "
    "Give the worker more, or send a smaller log."
)
_OTHER_VERSION = "Another version of Intentry began this job, and no longer runs. Send it again."


def _version_beat(version: str) -> str:
    return f"workflows {version}"


class Maintenance:
    def __init__(self, runner: JobRunner, queue: Queue) -> None:
        self._runner = runner
        self._queue = queue
        self._lease = runner.settings.worker_lease_seconds
        self._pause = min(self._lease / _BEATS_IN_A_LEASE, _MAX_SECONDS_BETWEEN_ROUNDS)
        self._next_bot = 0
        self._silent_since: dict[tuple[str, float | None], float] = {}
        # Apart, so that slow storage cannot make a live worker look dead.
        self._threads = [
            threading.Thread(target=self._repeat, args=[chore], name="maintenance", daemon=True)
            for chore in (self._watch_workers, self._tidy)
        ]

    def start(self) -> None:
        try:
            self._queue.start()
        except (
            DatabaseDown,
            OSError,
        ) as error:  # naming needs no database, so the worker starts anyway
            log.warning("%s", error)
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._runner.stopping.set()
        for thread in self._threads:
            thread.join(_MAX_SECONDS_BETWEEN_ROUNDS)
        self._queue.stop()

    def _repeat(self, chore: Callable[[], None]) -> None:
        complaint = ""
        while True:
            try:
                chore()
                complaint = ""
            except Exception as error:
                known = isinstance(error, IntentryError)
                cause = str(error) if known else type(error).__name__
                if cause != complaint:
                    log.warning("Housekeeping failed: %s", cause, exc_info=not known)
                complaint = cause
            if self._runner.stopping.wait(self._pause):
                return

    def _watch_workers(self) -> None:
        """Re-queue the work of a worker whose beat has not changed for a whole lease.

        Each version of the workflows has a beat too, and its jobs fail once that has stopped.
        Only this machine's clock is read, and an outage of the database restarts the count.
        """
        earlier, self._silent_since = self._silent_since, {}
        if not self._queue.started:
            self._queue.start()
        me, now = self._queue.worker_id, time.monotonic()
        own = [me, _version_beat(WORKFLOWS_VERSION)]
        with self._runner.database.writing() as connection:
            gone = workers.c.beat < time.time() - _DAY
            connection.execute(workers.delete().where(workers.c.id.in_(own) | gone))
            connection.execute(workers.insert(), [{"id": id, "beat": time.time()} for id in own])
            beats = {row.id: row.beat for row in connection.execute(workers.select())}

        def is_silent(id: str) -> bool:
            beat = (id, beats.get(id))
            self._silent_since[beat] = earlier.get(beat, now)
            return now - self._silent_since[beat] >= self._lease

        for version, ids in self._queue.of_other_versions().items():
            if is_silent(_version_beat(version)):
                for id in ids:
                    self._queue.abandon(id, _OTHER_VERSION)
        for worker in self._queue.busy_workers() - {me}:
            if is_silent(worker):
                log.warning("Taking over the jobs of worker %s, which has gone silent", worker)
                self._queue.take_over(worker)

    def _tidy(self) -> None:
        if not self._queue.started:
            return
        runner = self._runner
        active, names = runner.jobs.find(None, states=ACTIVE), runner.context.bots.names()
        for job in active:
            if self._queue.gave_up(job.id):
                runner.jobs.end(job.id, "failed", error=_GAVE_UP)
        for name in names:
            for kind in KINDS:
                count = sum((job.bot, job.kind) == (name, kind) for job in active)
                metrics.ACTIVE_JOBS.labels(name, kind).set(count)
        self._sweep()
        start = self._next_bot if self._next_bot < len(names) else 0
        self._next_bot, faults = start + _BOTS_A_ROUND, []
        for name in names[start : self._next_bot]:
            try:
                self._tidy_bot(runner.bot(name))
            except Exception as error:  # one bot's fault must not stop another's retention
                faults.append(error)
        if faults:
            raise faults[0]

    def _tidy_bot(self, bot: ManagedBot) -> None:
        runner = self._runner
        bot.catalogue.follow_base()
        latest = next(iter(runner.jobs.find(bot.name, "discover", ["done"], limit=1)), None)
        metrics.LAST_DISCOVERY.labels(bot.name).set((latest.ended or 0) if latest else 0)
        # An earlier run's open candidates come back in the latest, if they still matter.
        backlog = bot.runs.undecided().get(latest.id, 0) if latest else 0
        metrics.REVIEW_BACKLOG.labels(bot.name).set(backlog)
        settings = bot.registry.settings()
        days = settings.retention_days or runner.settings.retention_days
        before = time.time() - days * _DAY
        for job in runner.jobs.find(bot.name, ended_before=before):
            self._queue.forget(job.id)
            bot.runs.delete(job.id)
        bot.models.expire(before)
        bot.traffic.expire(time.time() - (settings.capture_days or days) * _DAY)
        if every := settings.discover_every_days:
            self._discover_if_due(bot, every * _DAY)
        learnt = bot.models.learnt()
        with bot.catalogue.reading() as catalogue:
            metrics.PENDING_CHANGES.labels(bot.name).set(catalogue.pending_count(learnt))
            report_quality(bot.name, StoredInbox(catalogue).drawn_answers())

    def _discover_if_due(self, bot: ManagedBot, seconds: float) -> None:
        self._runner.jobs.check_room(bot.name, None)  # or the span would be claimed in vain
        span = bot.traffic.claim_due_span(seconds)
        if span and bot.traffic.earliest(span):
            self._queue.submit(traffic_job(bot.name, span))

    def _sweep(self) -> None:
        """Delete what killed processes left behind."""
        runner, storage = self._runner, self._runner.storage
        scratch = Storage(runner.settings.data_dir.absolute()).names(SCRATCH)
        for id in {*storage.names(UPLOADS), *storage.names(WORK), *scratch}:
            if re.match(JOB_ID, id):
                job = runner.jobs.get(id)
                # With no row yet, it is an upload on its way, unless its time is long up.
                abandoned = time.time() - time_of(id) > 2 * runner.settings.upload_seconds
                if not job.active if job else abandoned:
                    runner.clear(id)

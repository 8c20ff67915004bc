"""Deleting for good: a run with all that was learnt from it, or a whole bot."""

from collections.abc import Collection
from contextlib import suppress

from intentry.errors import IntentryError
from intentry_service import metrics
from intentry_service.bots.live_metrics import report_quality
from intentry_service.bots.managed_bot import ManagedBot
from intentry_service.bots.registry import Registry
from intentry_service.errors import ApiError
from intentry_service.jobs.job_runner import JobRunner
from intentry_service.jobs.queue import Queue
from intentry_service.jobs.retraining import check_worth_training, retraining_job
from intentry_service.store import erasure
from intentry_service.store.catalogue import SqlRecords
from intentry_service.store.jobs import ACTIVE, KINDS
from intentry_service.store.storage import bot_prefix


def erase_run(
    runner: JobRunner, queue: Queue, bot: ManagedBot, run: str, reviewer: str | None
) -> None:
    """If this is cut short, what is left still counts as the run, so it can be asked for again."""
    job = runner.jobs.get(run)
    job = job if job and (job.bot, job.kind) == (bot.name, "discover") else None
    if job and job.active:
        raise ApiError(409, "conflict", f"The job {run} has not ended. Cancel it first.")
    with bot.catalogue.reading() as catalogue:
        traced = erasure.has_trace_of(catalogue.records, run)
    if not (job or traced or bot.models.holding(run) or runner.storage.exists(bot.runs.key(run))):
        raise ApiError(404, "not_found", f"There is no run {run}, and nothing is left of one.")
    if job:
        queue.forget(run)
    bot.runs.delete(run)
    with bot.catalogue.editing() as catalogue:
        erasure.erase_run(catalogue.records, run, reviewer)
    withdraw_models(runner, queue, bot, bot.models.holding(run))


def withdraw_models(
    runner: JobRunner, queue: Queue, bot: ManagedBot, holding: Collection[str]
) -> None:
    """After an erasure: remove the models that hold its text, and build again what was wanted."""
    training = runner.jobs.find(bot.name, "retrain", ACTIVE)
    for stale in training:
        queue.cancel(stale.id)
    wanted = {(job.quick, job.options["promote"]) for job in training}
    if bot.models.served() in holding:
        wanted.add((all(one.quick for one in bot.models.all() if one.version in holding), True))
    bot.models.remove(holding)
    runner.database.compact()
    if wanted:
        quick, promote = all(quick for quick, _ in wanted), any(promote for _, promote in wanted)
        with suppress(IntentryError):  # nothing may be left to learn
            check_worth_training(bot, quick=quick)
            queue.submit(retraining_job(bot.name, promote, quick=quick))


def delete_bot(runner: JobRunner, queue: Queue, name: str) -> None:
    runner.context.bots.unlist(name)
    clear_bot(runner, queue, name)


def clear_bot(runner: JobRunner, queue: Queue, name: str) -> None:
    """Delete the rows and files of a bot that is not listed."""
    for job in runner.jobs.find(name):
        if job.active:
            queue.cancel(job.id)
        queue.forget(job.id)
    with runner.database.writing() as connection:
        records = SqlRecords(connection, name)
        held_text = records.revision() or records.sightings()
        erasure.erase_bot(records)
    store = Registry(runner.settings, name).store
    for version in store.versions():
        store.remove(version)
    runner.storage.delete(bot_prefix(name).removesuffix("/"))
    if held_text:
        runner.database.compact()
    for kind in KINDS:
        metrics.ACTIVE_JOBS.labels(name, kind).set(0)
    metrics.LAST_DISCOVERY.labels(name).set(0)
    metrics.REVIEW_BACKLOG.labels(name).set(0)
    metrics.PENDING_CHANGES.labels(name).set(0)
    report_quality(name, [])

"""Erases a conversation or a text from a bot's live traffic, and from all that came of that."""

import csv
import io
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import sqlalchemy as sa

from intentry.catalogue.sameness import masked_key
from intentry.discovery.carried import snapshot_in
from intentry.errors import BundleError
from intentry_service.bots.managed_bot import ManagedBot
from intentry_service.jobs.deletion import withdraw_models
from intentry_service.jobs.discovering import span_of, traffic_job
from intentry_service.jobs.job_runner import JobRunner
from intentry_service.jobs.queue import Queue
from intentry_service.store import erasure
from intentry_service.store.catalogue import digest
from intentry_service.store.jobs import Job
from intentry_service.store.runs import ASSIGNMENTS
from intentry_service.store.traffic import SOURCES


@dataclass(frozen=True)
class Erased:
    messages: int
    examples: int
    runs: int  # the latest is started again
    models: int  # a new one is built, if the served one was among them


class TrafficEraser:
    """The messages go last, so an erasure that is cut short can be asked for again."""

    def __init__(
        self, runner: JobRunner, queue: Queue, bot: ManagedBot, reviewer: str | None
    ) -> None:
        self._runner, self._queue, self._bot, self._reviewer = runner, queue, bot, reviewer
        self._key = cache(masked_key)

    def erase_conversation(self, conversation: int) -> Erased:
        """A text that others have sent too, such as "hello", stays as theirs."""
        self._bot.traffic.bar(conversation)
        own, others = {}, set()
        for row in self._messages():
            if row.conversation == conversation:
                own[row.id] = self._key(row.text)
            elif row.source != "feedback":  # which may be about this very conversation
                others.add(self._key(row.text))
        keys = set(own.values()) - others
        return self._erase({*own, *self._ids_with(keys, ["feedback"])}, keys)

    def erase_text(self, key: str) -> Erased:
        self._bot.traffic.bar(digest(key))
        return self._erase(self._ids_with({key}, SOURCES), {key})

    def _erase(self, ids: Collection[int], keys: set[str]) -> Erased:
        bot, queue = self._bot, self._queue
        runs = [job for job in self._traffic_jobs() if keys and self._may_hold(job, keys)]
        for job in runs:
            if job.active:
                queue.cancel(job.id)
            queue.forget(job.id)
            bot.runs.delete(job.id)
        with bot.catalogue.editing() as catalogue:
            examples, keys = erasure.erase_texts(catalogue.records, keys, self._reviewer)
        holding = [one.version for one in bot.models.all() if self._holds(one.version, keys)]
        bot.traffic.delete(ids)
        if examples or holding:
            withdraw_models(self._runner, queue, bot, holding)
        elif ids or runs:
            self._runner.database.compact()
        if runs and (span := span_of(runs[0])) and bot.traffic.earliest(span):
            queue.submit(traffic_job(bot.name, span))
        return Erased(len(ids), examples, len(runs), len(holding))

    def _messages(self, sources: Iterable = SOURCES) -> Iterator[sa.Row]:
        return (row for source in sources for row in self._bot.traffic.read(source))

    def _ids_with(self, keys: set[str], sources: Iterable) -> set[int]:
        return {row.id for row in self._messages(sources) if self._key(row.text) in keys}

    def _traffic_jobs(self) -> list[Job]:
        """The newest first. An uploaded log is erased by its run."""
        return [job for job in self._runner.jobs.find(self._bot.name, "discover") if span_of(job)]

    def _may_hold(self, job: Job, keys: set[str]) -> bool:
        if job.state != "done":
            return job.active
        with self._runner.storage.open(self._bot.runs.key(job.id, ASSIGNMENTS)) as file:
            rows = csv.reader(io.TextIOWrapper(file, encoding="utf-8", newline=""))
            return any(self._key(text) in keys for text, *_ in rows)

    def _holds(self, version: str, keys: set[str]) -> bool:
        registry = self._bot.registry
        if not keys or (registry.has_base and registry.base().version == version):
            return False
        with suppress(BundleError):
            snapshot = snapshot_in(registry.open(version))
            texts = [one.text for one in snapshot.examples] + snapshot.unwanted
            texts += (text for one in snapshot.candidates for text in one.texts)
            return any(self._key(text) in keys for text in texts)
        return True  # a damaged one cannot be checked, nor served

"""One bot's live messages, in the database."""

import random
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any, Literal, get_args

import sqlalchemy as sa

from intentry.catalogue.sameness import masked_key
from intentry.data.records import LogRecord
from intentry_service.store.answered import Answered
from intentry_service.store.catalogue import SqlRecords, digest
from intentry_service.store.database import Database
from intentry_service.store.tables import messages, recent_erasures, schedules

MessageSource = Literal["captured", "feedback", "log"]
SOURCES: tuple[MessageSource, ...] = get_args(MessageSource)
MOST_KEPT: dict[MessageSource, int] = {"captured": 1_000_000, "feedback": 100_000}
_IDS_A_SECOND = 1_000_000
_SECONDS_ON_THE_WAY = 600  # far more than a captured message can take to arrive
_AT_ONCE = 5000  # rows, so that no reader or writer holds the database for long


@dataclass(frozen=True)
class Span:
    """In Unix seconds: from `since`, and before `until`."""

    since: float
    until: float


class Traffic:
    """A message's id is the microsecond of its arrival here, so no id is ever used again."""

    def __init__(self, database: Database, bot: str) -> None:
        self._database = database
        self._bot = bot

    def add_captured(self, rows: Sequence[Answered]) -> None:
        with self._database.writing() as connection:
            records = SqlRecords(connection, self._bot)
            query = records.select(
                recent_erasures, recent_erasures.c.digest, recent_erasures.c.time
            )
            if erased := {
                row.digest: row.time for row in connection.execute(query.order_by("time"))
            }:
                rows = [row for row in rows if not _was_erased(row, erased)]
            add_messages(records, "captured", rows)

    def page(
        self, words: str, before: int | None, limit: int, *conditions: sa.ColumnElement[bool]
    ) -> Sequence[sa.Row]:
        """Captured messages that have each of the words, the newest first."""
        found = [messages.c.text.icontains(word, autoescape=True) for word in words.split()]
        found += [messages.c.id < before] if before else []
        with self._database.reading() as connection:
            query = self._select("captured").where(*found, *conditions)
            return connection.execute(query.order_by(messages.c.id.desc()).limit(limit)).all()

    def read(self, source: MessageSource, span: Span | None = None) -> Iterator[sa.Row]:
        """The earliest first."""
        query, last = self._select(source).order_by(messages.c.id).limit(_AT_ONCE), 0
        if span:
            query = query.where(messages.c.time >= span.since, messages.c.time < span.until)
        while True:
            with self._database.reading() as connection:
                rows = connection.execute(query.where(messages.c.id > last)).all()
            if not rows:
                return
            yield from rows
            last = rows[-1].id

    def as_log(self, span: Span) -> Iterator[LogRecord]:
        for row in self.read("captured", span):
            conversation = str(row.conversation) if row.conversation else None
            confidence = row.confidence if row.intent else None
            yield LogRecord(row.text, str(row.time), conversation, row.intent, confidence)

    def earliest(self, span: Span) -> float | None:
        """The time of the first captured message in a span."""
        query = self._select("captured", messages.c.time).order_by(messages.c.id).limit(1)
        with self._database.reading() as connection:
            within = messages.c.time >= span.since, messages.c.time < span.until
            return connection.scalar(query.where(*within))

    def claim_due_span(self, seconds: float) -> Span | None:
        """The traffic since the last scheduled discovery, if that was so long ago."""
        now, last = time.time(), sa.select(schedules.c.discovered_until)
        last = last.where(schedules.c.bot == self._bot)
        with self._database.reading() as connection:
            until = connection.scalar(last)
        since = until or self.earliest(Span(0, now))
        if since is None or now - since < seconds:
            return None
        with self._database.writing() as connection:
            if connection.scalar(last) != until:  # another worker was first
                return None
            records = SqlRecords(connection, self._bot)
            records.delete(schedules)
            records.insert(schedules, [{"discovered_until": now}])
        return Span(since, now)

    def expire(self, before: float) -> None:
        """Those of an uploaded log go with its run."""
        for source, most in MOST_KEPT.items():
            ids = self._select(source, messages.c.id)
            with self._database.reading() as connection:
                surplus = connection.scalar(
                    ids.order_by(messages.c.id.desc()).offset(most).limit(1)
                )
            old = ids.where(messages.c.id <= max(int(before * _IDS_A_SECOND), surplus or 0))
            while True:
                with self._database.reading() as connection:
                    some = connection.scalars(old.order_by(messages.c.id).limit(_AT_ONCE)).all()
                if not some:
                    break
                self.delete(some)
        with self._database.writing() as connection:
            stale = recent_erasures.c.time < time.time() - _SECONDS_ON_THE_WAY
            SqlRecords(connection, self._bot).delete(recent_erasures, stale)

    def bar(self, erased: int) -> None:
        """Keep out what is on its way of a conversation, or of the text with this digest."""
        with self._database.writing() as connection:
            row = {"digest": erased, "time": time.time()}
            SqlRecords(connection, self._bot).insert(recent_erasures, [row])

    def delete(self, ids: Collection[int]) -> None:
        for some in batched(ids, _AT_ONCE, strict=False):
            with self._database.writing() as connection:
                SqlRecords(connection, self._bot).delete(messages, with_ids(some))

    def _select(self, source: MessageSource, *what: Any) -> sa.Select:
        query = sa.select(*what or [messages])
        return query.where(messages.c.bot == self._bot, messages.c.source == source)


def with_ids(ids: Collection[int]) -> sa.ColumnElement[bool]:
    return messages.c.source.in_(SOURCES) & messages.c.id.in_(ids)  # so that the key is used


def add_messages(
    records: SqlRecords, source: MessageSource, rows: Sequence[Answered], **shared: object
) -> None:
    """shared: other columns' values."""
    latest = (
        records.select(messages, sa.func.max(messages.c.id)).where(messages.c.source == one)
        for one in SOURCES
    )
    taken = [records.connection.scalar(query) or 0 for query in latest]
    first = max(int(time.time() * _IDS_A_SECOND), *taken) + 1
    records.insert(
        messages,
        (
            row._asdict() | {"source": source, "id": id, "draw": 1 - random.random(), **shared}
            for id, row in enumerate(rows, first)
        ),
    )


def _was_erased(row: Answered, erased: dict[int, float]) -> bool:
    digests = row.conversation or 0, digest(masked_key(row.text))
    return any(row.time <= erased.get(one, 0) for one in digests)

"""One bot's finished discovery runs: their files, and the decisions that were made on them."""

from collections import defaultdict
from functools import lru_cache
from typing import IO

import sqlalchemy as sa

from intentry.catalogue.items import Change
from intentry.review.actions import ACTION, Action, Undo
from intentry.review.decisions import Decision, Review
from intentry.review.review_set import Contents, ReviewSet
from intentry.review.standing import sightings_of
from intentry_service.errors import ApiError
from intentry_service.store.browsing import StoredCatalogue
from intentry_service.store.catalogue import SqlRecords
from intentry_service.store.database import Database
from intentry_service.store.storage import Storage, bot_prefix
from intentry_service.store.tables import changes, decisions, jobs, sightings, utterances

REVIEW_SET = "sheet.npz"
CLUSTERS = "clusters.json"
ASSIGNMENTS = "assignments.csv"
SAMPLE = "sample.json"


class Runs:
    def __init__(self, database: Database, storage: Storage, bot: str) -> None:
        self._database = database
        self._storage = storage
        self._bot = bot

    def key(self, run: str, name: str = "") -> str:
        """In storage: of one of a run's files, or of its folder."""
        return f"{bot_prefix(self._bot)}runs/{run}/{name}".removesuffix("/")

    def check_exists(self, run: str) -> None:
        with self._database.reading() as connection:
            _start_of(SqlRecords(connection, self._bot), run)

    def file(self, run: str, name: str) -> IO[bytes]:
        self.check_exists(run)
        return _open(self._storage, self.key(run, name))

    def review_set(self, run: str) -> ReviewSet:
        return _review_set(self._storage, self.key(run, REVIEW_SET))

    def open(self, run: str) -> tuple[ReviewSet, Review]:
        """The review reads no more from the database, unless it is asked to decide."""
        self.check_exists(run)
        review_set = self.review_set(run)
        with self._database.snapshot() as connection:
            return review_set, self._review(connection, run, review_set.contents).read_now()

    def check_unchanged(self, run: str, action: Action, seen: int) -> None:
        with self._database.snapshot() as connection:
            _start_of(SqlRecords(connection, self._bot), run)
            self._review(connection, run, self.review_set(run).contents).check_unchanged(
                action, seen
            )

    def decide(
        self, run: str, action: Action, seen: int, reviewer: str | None
    ) -> tuple[ReviewSet, Review]:
        self.check_exists(run)
        review_set = self.review_set(run)  # now, so that it is not fetched under the lock
        with self._database.writing() as connection:
            review = self._review(connection, run, review_set.contents)
            _record(connection, run, review.decide(action, seen, reviewer))
            return review_set, review.read_now()

    def undecided(self) -> dict[str, int]:
        """The number of open candidates, by run."""
        with self._database.snapshot() as connection:
            catalogue = StoredCatalogue(SqlRecords(connection, self._bot))
            found = defaultdict(set)
            for table in (sightings, utterances):
                query = catalogue.records.select(table, table.c.run, table.c.entry).distinct()
                for run, id in connection.execute(query.where(table.c.run > "")):
                    if id and catalogue.entry(id).status == "candidate":
                        found[run].add(id)
        return {run: len(ids) for run, ids in found.items()}

    def begin(self, connection: sa.Connection, run: str, contents: Contents) -> None:
        """In the transaction that ends its job: propose a run's candidates."""
        catalogue = StoredCatalogue(SqlRecords(connection, self._bot))
        catalogue.records.propose(run, sightings_of(contents, catalogue, run))
        catalogue.records.update(jobs, jobs.c.id == run, start=catalogue.revision)

    def delete(self, run: str) -> None:
        """Delete a job of any kind. What was decided in it stays in the catalogue."""
        with self._database.writing() as connection:
            records = SqlRecords(connection, self._bot)
            records.delete(sightings, sightings.c.run == run)
            records.delete(jobs, jobs.c.id == run)
        self._storage.delete(self.key(run))
        _review_set.cache_clear()

    def _review(self, connection: sa.Connection, run: str, contents: Contents) -> Review:
        records = SqlRecords(connection, self._bot)
        start = _start_of(records, run)
        own = {change.id: change for change in records.find_changes(changes.c.run == run)}
        rows = connection.execute(
            decisions.select().where(decisions.c.run == run).order_by("number")
        )
        made = [
            Decision(row.number, ACTION.validate_python(row.action), own[row.change])
            for row in rows
        ]
        return Review(contents, StoredCatalogue(records), made, run, start)


def record_undo(records: SqlRecords, undo: Change) -> None:
    """An undo of a decision is part of its run's history, through whichever route it came."""
    query = records.select(jobs, decisions.c.number, jobs.c.start).join(decisions)
    query = query.where(jobs.c.id == undo.run, decisions.c.change == undo.undoes)
    if undo.run and (found := records.connection.execute(query).first()):
        decision = Decision(undo.id - found.start, Undo(decision=found.number), undo)
        _record(records.connection, undo.run, decision)


def _record(connection: sa.Connection, run: str, decision: Decision) -> None:
    change = decision.change
    row = {"action": decision.action.model_dump(), "reviewer": change.reviewer, "change": change.id}
    connection.execute(
        decisions.insert().values(run=run, number=decision.number, created=change.time, **row)
    )


@lru_cache(maxsize=8)  # it never changes
def _review_set(storage: Storage, key: str) -> ReviewSet:
    with _open(storage, key) as file:
        return ReviewSet.load(file)


def _open(storage: Storage, key: str) -> IO[bytes]:
    try:
        return storage.open(key)
    except FileNotFoundError:
        message = f"The storage has lost {key}. Restore it from a backup, or delete the run."
        raise ApiError(404, "not_found", message) from None


def _start_of(records: SqlRecords, run: str) -> int:
    """The catalogue's revision at which the run's was 0."""
    query = records.select(jobs, jobs.c.start).where(jobs.c.id == run)
    start = records.connection.scalar(query)
    if start is None:
        message = (
            f"There is no run {run}: it has not finished, or was deleted. GET /runs lists them."
        )
        raise ApiError(404, "not_found", message)
    return start

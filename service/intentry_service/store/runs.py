"""Finished discovery runs: their files, their decisions, and the lessons that outlive them."""

import time
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

import sqlalchemy as sa
from pydantic import TypeAdapter

from intentry.data.records import Example
from intentry.discovery.results import PastCandidate
from intentry.review.actions import ACTION, Action
from intentry.review.decisions import Review
from intentry.review.lessons import Lesson, accepted_examples, lesson_of
from intentry.review.review_set import Contents, ReviewSet
from intentry_service.errors import ApiError
from intentry_service.store.database import Database
from intentry_service.store.storage import Storage
from intentry_service.store.tables import decisions, jobs, lessons

REVIEW_SET = "sheet.npz"
CLUSTERS = "clusters.json"
ASSIGNMENTS = "assignments.csv"
SAMPLE = "sample.json"
_LESSON = TypeAdapter(Lesson)


def run_key(run: str, name: str) -> str:
    return f"runs/{run}/{name}"


class Runs:
    def __init__(self, database: Database, storage: Storage) -> None:
        self._database = database
        self._storage = storage
        self._review_set = lru_cache(maxsize=4)(self._load_review_set)  # it never changes

    def check_exists(self, run: str) -> None:
        with self._database.reading() as connection:
            _check_exists(connection, run)

    def open(self, run: str) -> tuple[ReviewSet, Review]:
        with self._database.reading() as connection:
            return self._open(connection, run)

    def decide(
        self, run: str, action: Action, seen: int, reviewer: str | None
    ) -> tuple[ReviewSet, Review]:
        self.open(run)  # so that the review set is not fetched while the lock is held
        with self._database.writing() as connection:
            review_set, review = self._open(connection, run)
            decision = review.decide(action, seen)
            row = {"action": action.model_dump(), "reviewer": reviewer, "created": time.time()}
            connection.execute(decisions.insert().values(run=run, number=decision.number, **row))
            followers = [  # a merged candidate shares its holder's rejection
                id for id, one in review.groups.items() if review.holder(one).id in decision.before
            ]
            record_lessons(
                connection, run, review_set.contents, review, {*decision.before, *followers}
            )
        return review_set, review

    def signatures(self, run: str) -> dict[int, tuple[str | None, float]]:
        """Who made each decision, and when, by its number."""
        with self._database.reading() as connection:
            rows = connection.execute(decisions.select().where(decisions.c.run == run))
            return {row.number: (row.reviewer, row.created) for row in rows}

    def undecided(self) -> dict[str, int]:
        """The number of open candidates, by run."""
        query = sa.select(lessons.c.run, sa.func.count()).where(lessons.c.verdict == "open")
        with self._database.reading() as connection:
            return {row[0]: row[1] for row in connection.execute(query.group_by(lessons.c.run))}

    def history(self) -> list[PastCandidate]:
        """Each earlier candidate as last seen, with the name and verdict last given to it."""
        latest: dict[str, PastCandidate] = {}
        decided: dict[str, PastCandidate] = {}
        for was_decided, lesson in self._lessons(sa.true()):
            latest[lesson.memory.id] = lesson.memory
            if was_decided:
                decided[lesson.memory.id] = lesson.memory
        for id, one in decided.items():  # a later run may have been under way by then
            latest[id] = replace(latest[id], name=one.name, weak=one.weak, rejected=one.rejected)
        return list(latest.values())

    def accepted(self) -> list[Example]:
        found = self._lessons(lessons.c.verdict.in_(("accepted", "added")))
        return accepted_examples(lesson for _, lesson in found)

    def delete(self, run: str, *, forget: bool) -> None:
        """Delete a job of any kind. What was decided in it stays, unless `forget`."""
        doomed = lessons.c.run == run
        if not forget:
            doomed &= ~lessons.c.decided
        with self._database.writing() as connection:
            connection.execute(lessons.delete().where(doomed))
            connection.execute(jobs.delete().where(jobs.c.id == run))
        self._storage.delete(f"runs/{run}")
        self._review_set.cache_clear()

    def _open(self, connection: sa.Connection, run: str) -> tuple[ReviewSet, Review]:
        _check_exists(connection, run)
        made = sa.select(decisions.c.action).where(decisions.c.run == run).order_by("number")
        review_set = self._review_set(run)
        return review_set, Review(
            review_set.contents, map(ACTION.validate_python, connection.scalars(made))
        )

    def _load_review_set(self, run: str) -> ReviewSet:
        with self._storage.open(run_key(run, REVIEW_SET)) as file:
            return ReviewSet.load(file)

    def _lessons(self, condition: sa.ColumnElement[bool]) -> list[tuple[bool, Lesson]]:
        query = lessons.select().where(condition).order_by("updated", "run", "candidate")
        with self._database.reading() as connection:
            rows = connection.execute(query)
            return [(row.decided, _LESSON.validate_python(row.lesson)) for row in rows]


def record_lessons(
    connection: sa.Connection, run: str, contents: Contents, review: Review, ids: Iterable[str]
) -> None:
    ids, now = list(ids), time.time()
    connection.execute(lessons.delete().where(lessons.c.run == run, lessons.c.candidate.in_(ids)))
    rows = [
        {
            "run": run,
            "candidate": group.id,
            "verdict": group.verdict,
            "decided": group.verdict != "open" or group.renamed,
            "lesson": _LESSON.dump_python(lesson_of(contents, review, group)),
            "updated": now,
        }
        for group in map(review.groups.get, ids)
        if group  # an undone split's new side is gone
    ]
    if rows:
        connection.execute(lessons.insert(), rows)


def _check_exists(connection: sa.Connection, run: str) -> None:
    found = jobs.select().where(jobs.c.id == run, jobs.c.kind == "discover", jobs.c.state == "done")
    if connection.execute(found).first() is None:
        message = (
            f"There is no run {run}: it has not finished, or was deleted. GET /runs lists them."
        )
        raise ApiError(404, "not_found", message)

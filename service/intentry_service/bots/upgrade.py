"""Takes over what release 0.1.0 stored, all of which belongs to the bot `default`.

It kept, for each run, the decisions and what they came to ("lessons"). A run's decisions are
played again on their own, as they were made, and each then becomes a change to the catalogue,
oldest first. Of a run that is gone, the lessons do. Every step can be done twice.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from zipfile import BadZipFile

import sqlalchemy as sa

from intentry.catalogue.edits import new_entry_id
from intentry.catalogue.items import Change, Entry, Items, Utterance
from intentry.catalogue.records import MemoryRecords
from intentry.catalogue.sameness import tidy
from intentry.catalogue.state import Catalogue, Edit
from intentry.errors import IntentryError
from intentry.review.actions import ACTION
from intentry.review.decisions import Review, records_for
from intentry.review.review_set import Contents
from intentry.review.standing import sightings_of
from intentry_service.bots.managed_bot import ManagedBot
from intentry_service.errors import ApiError
from intentry_service.logs import log
from intentry_service.store.catalogue import SqlRecords
from intentry_service.store.database import Database
from intentry_service.store.tables import catalogues, decisions, jobs, lessons, models

_IS_OLD_RUN = (jobs.c.kind == "discover") & (jobs.c.state == "done") & jobs.c.start.is_(None)


@dataclass
class _Step:
    """A decision or a lesson, in the ids of its own run."""

    run: str
    time: float
    summary: str
    entries: list[tuple[Entry, Entry]] = field(default_factory=list)  # before and after
    utterances: list[Utterance] = field(default_factory=list)
    intents: dict[str, str] = field(default_factory=dict)  # the run's model's: id -> name
    reviewer: str | None = None
    number: int | None = None
    undoes: int | None = None  # a number


def upgrade(database: Database, bot: ManagedBot) -> None:
    with database.reading() as connection:
        records = SqlRecords(connection, bot.name)
        is_first_start = not connection.execute(records.select(catalogues)).first()
        old_runs = list(connection.scalars(records.select(jobs, jobs.c.id).where(_IS_OLD_RUN)))
    if is_first_start:
        bot.registry.store.unshare()
    _upgrade_models(database, bot)
    bot.catalogue.follow_base()
    contents = {}
    for run in old_runs:
        try:
            contents[run] = bot.runs.review_set(run).contents
        except ApiError, ValueError, BadZipFile:
            log.warning("The run %s has lost its files. What was decided in it is kept", run)
    with database.writing() as connection:
        _upgrade_decisions(SqlRecords(connection, bot.name), contents)


def _upgrade_models(database: Database, bot: ManagedBot) -> None:
    """Promotions become a stack, and a retrained model may hold text of any decided run."""
    with database.writing() as connection:
        records = SqlRecords(connection, bot.name)
        rows = connection.execute(records.select(models)).all()
        if old := [row.version for row in rows if row.comparison and row.revision is None]:
            replaced, line = {row.version: row.replaced for row in rows}, bot.registry.promoted()
            while line and (earlier := replaced.get(line[-1])) and earlier not in line:
                line.append(earlier)
            bot.registry.set_promoted(line)
            runs = connection.scalars(sa.select(lessons.c.run).distinct()).all()
            records.update(models, models.c.version.in_(old), revision=0, runs=sorted(runs))


def _upgrade_decisions(records: SqlRecords, contents: dict[str, Contents]) -> None:
    connection, steps = records.connection, list[_Step]()
    runs = connection.execute(records.select(jobs).where(_IS_OLD_RUN).order_by("ended")).all()
    played = {}
    for run in runs:
        if run.id not in contents:
            continue
        found = contents[run.id]
        records.propose(run.id, sightings_of(found, Catalogue(records), run.id), run.ended)
        made = decisions.select().where(decisions.c.run == run.id).order_by("number")
        try:
            played[run.id] = _play(run.id, found, connection.execute(made).all())
        except IntentryError as error:
            log.warning("The run %s keeps what was decided, but not its history: %s", run.id, error)
    steps += (step for own in played.values() for step in own)
    learnt = connection.execute(lessons.select().where(lessons.c.decided))
    steps += (_from_lesson(row) for row in learnt if row.run not in played)

    transplant = _Transplant(Catalogue(records))
    for step in sorted(steps, key=lambda step: step.time):
        change = transplant.apply(step)
        this = (decisions.c.run == step.run) & (decisions.c.number == step.number)
        connection.execute(decisions.update().where(this).values(change=change.id))
    connection.execute(decisions.delete().where(decisions.c.change.is_(None)))
    for run in runs:
        start = records.revision() - len(played.get(run.id, ()))
        records.update(jobs, jobs.c.id == run.id, start=start)
    connection.execute(lessons.delete())


class _AsItWas(Catalogue):
    """In 0.1.0, two spellings of a text were two texts."""

    key_of = staticmethod(tidy)


class _Recording(MemoryRecords):
    written = Items()

    def commit(self, change: Change, before: Items, after: Items, needs: Collection[int]) -> None:
        self.written = after
        super().commit(change, before, after, needs)


def _play(run: str, contents: Contents, rows: Collection[sa.Row]) -> list[_Step]:
    fresh = records_for(contents)
    records = _Recording(fresh.entries(), fresh.sightings())
    review = Review(contents, _AsItWas(records), run=run)
    intents = {one.id: one.name for one in contents.findings.intents}
    steps: list[_Step] = []
    for row in rows:
        before = review.catalogue.entries
        change = review.decide(ACTION.validate_python(row.action)).change
        time = max(row.created, steps[-1].time) if steps else row.created
        step = _Step(run, time, change.summary, [], [], intents, row.reviewer, row.number)
        if change.undoes:
            step.undoes, undone = change.undoes, steps[change.undoes - 1]
            undone.entries, undone.utterances = [], []
        else:
            step.entries = [
                (before.get(id) or Entry(id, ""), after)
                for id, after in records.written.entries.items()
                if after
            ]
            step.utterances = list(filter(None, records.written.utterances.values()))
        steps.append(step)
    return steps


def _from_lesson(row: sa.Row) -> _Step:
    lesson, memory = row.lesson, row.lesson["memory"]
    id, name, intent = memory["id"], memory["name"], lesson["intent"]
    entry, summary = Entry(id, name, parent=id.rpartition("-")[0] or None), f"Named {name}"
    if memory["rejected"]:
        entry, summary = replace(entry, status="rejected"), f"Rejected {name}"
    elif lesson["verdict"] == "accepted":
        entry, summary = replace(entry, name=intent, status="intent"), f"Accepted {intent}"
    elif lesson["verdict"] == "added":
        entry, summary = replace(entry, status="merged", into="?"), f"Added {name} to {intent}"
    elif lesson["verdict"] == "merged":  # its messages are in the lesson of the one that took it
        return _Step(row.run, row.updated, f"Merged {name}")
    utterances = [
        Utterance(0, tidy(text), "", id, "example" if intent else "member", "run")
        for text in lesson["examples"] or memory["texts"]
    ]
    return _Step(row.run, row.updated, summary, [(Entry(id, ""), entry)], utterances, {"?": intent})


class _Transplant:
    """Makes each step's change in the real catalogue. Where runs disagree, the latest wins."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._ids: dict[str, dict[str, str]] = defaultdict(dict)  # by run: a split's id today
        self._changes: dict[tuple[str, int | None], int] = {}

    def apply(self, step: _Step) -> Change:
        catalogue = self._catalogue
        if step.undoes:
            return catalogue.undo(self._changes[step.run, step.undoes], step.reviewer, step.time)
        edit, ids = Edit(catalogue), self._ids[step.run]
        for before, after in step.entries:
            if not before.name and after.parent:
                other = catalogue.stored.get(after.id)
                collides = other and (step.number or other.name != after.name)
                ids[after.id] = new_entry_id() if collides else after.id
        for before, after in sorted(step.entries, key=lambda pair: bool(pair[1].into)):
            self._put(edit, step, before, after)
        edit.load(catalogue.key_of(one.text) for one in step.utterances)
        for one in step.utterances:
            self._place(edit, step, one)
        change = catalogue.commit(
            edit, "decision", step.summary, step.reviewer, step.run, step.time
        )
        self._changes[step.run, step.number] = change.id
        return change

    def _put(self, edit: Edit, step: _Step, before: Entry, after: Entry) -> None:
        """Only what the step changed: it saw nothing of other runs' decisions."""
        ids = self._ids[step.run]
        id = ids.get(after.id, after.id)
        parent = after.parent and ids.get(after.parent, after.parent)
        entry = self._catalogue.entries.get(id) or Entry(id, after.name, parent=parent)
        if after.name != before.name and after.name != entry.name:
            entry = replace(entry, name=after.name, proposed=entry.proposed or entry.name)
        if (after.status, after.into) != (before.status, before.into):
            into = after.into and ids.get(after.into, after.into)
            if into in step.intents:
                into = self._intent(edit, step.intents[into]).id
            if not into or id not in self._line(edit, into):
                entry = replace(entry, status=after.status, into=into)
        namesake = self._catalogue.intents.get(entry.name)
        if entry.status == "intent" and namesake and namesake.id != id:  # they were pooled
            entry = replace(entry, status="merged", into=namesake.id)
        edit.put(entry)

    def _line(self, edit: Edit, id: str | None) -> list[str]:
        return [id, *self._line(edit, edit.entry(id).into)] if id else []

    def _intent(self, edit: Edit, name: str) -> Entry:
        """What was added to an intent that the base model no longer has is set aside."""
        entries = [*self._catalogue.stored.values(), *filter(None, edit.after.entries.values())]
        gone = next((one for one in entries if one.name == name and one.withdrawn), None)
        found = self._catalogue.intents.get(name) or gone
        return found or edit.put(Entry(new_entry_id(), name, "rejected", withdrawn=True))

    def _place(self, edit: Edit, step: _Step, one: Utterance) -> None:
        key, ids = self._catalogue.key_of(one.text), self._ids[step.run]
        entry = one.entry and ids.get(one.entry, one.entry)
        held = next((other for other in edit.same(key) if other.text == one.text), None)
        if held is None:
            edit.add(replace(one, key=key, entry=entry, run=step.run))
            return
        moves = one.role != "member" or held.run == step.run or one.entry in ids
        if moves and held.source == "run":  # 0.1.0 let no decision relabel the base's examples
            edit.update(replace(held, entry=entry, role=one.role, run=step.run))

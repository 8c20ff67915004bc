"""One bot's catalogue, in the database."""

import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import fields
from hashlib import blake2b
from itertools import batched, starmap
from typing import Any

import sqlalchemy as sa

from intentry.catalogue.items import Change, Entry, Items, Sighting, Utterance
from intentry.data.definitions import Definitions
from intentry_service.store import tables

_AT_ONCE = 5000  # values in one statement
_FEW = 1024  # utterances, which any query reads quickly
_FIELDS: dict[type, list[str]] = {
    kind: [one.name for one in fields(kind)] for kind in (Change, Entry, Sighting, Utterance)
}


def columns(table: sa.Table, kind: type) -> list[sa.Column]:
    """Those that make a `kind`, in the order of its fields."""
    return [table.c[name] for name in _FIELDS[kind]]


def digest(key: str) -> int:
    """Stands for a key in the index, since PostgreSQL indexes no long text."""
    return int.from_bytes(blake2b(key.encode(), digest_size=8).digest(), signed=True)


class SqlRecords:
    """Every statement is limited to the bot, through `select`, `delete`, `update` and `insert`."""

    def __init__(self, connection: sa.Connection, bot: str) -> None:
        self.connection = connection
        self.bot = bot

    def select(self, table: sa.Table, *what: Any) -> sa.Select:
        return sa.select(*what or [table]).select_from(table).where(table.c.bot == self.bot)

    def delete(self, table: sa.Table, *conditions: sa.ColumnElement[bool]) -> int:
        deletion = table.delete().where(table.c.bot == self.bot, *conditions)
        return self.connection.execute(deletion).rowcount

    def update(self, table: sa.Table, *conditions: sa.ColumnElement[bool], **values: Any) -> int:
        change = table.update().where(table.c.bot == self.bot, *conditions).values(**values)
        return self.connection.execute(change).rowcount

    def insert(self, table: sa.Table, rows: Iterable[dict[str, Any]]) -> None:
        for some in batched(rows, _AT_ONCE, strict=False):
            self.connection.execute(table.insert(), [row | {"bot": self.bot} for row in some])

    def revision(self) -> int:
        return self._own(tables.catalogues.c.revision) or 0

    def last_utterance_id(self) -> int:
        return self._own(tables.catalogues.c.last_utterance) or 0

    def base(self) -> str | None:
        """The version of the base model that was last imported."""
        return self._own(tables.catalogues.c.base)

    def note(self, **values: Any) -> None:
        if not self.update(tables.catalogues, **values):
            self.insert(tables.catalogues, [{"revision": 0, "last_utterance": 0} | values])

    def entries(self) -> list[Entry]:
        query = self.select(tables.entries, *columns(tables.entries, Entry))
        return list(starmap(Entry, self.connection.execute(query.order_by("since", "id"))))

    def sightings(self) -> list[Sighting]:
        table, other = tables.sightings, tables.sightings.alias()
        later = sa.exists().where(
            other.c.bot == table.c.bot, other.c.entry == table.c.entry, other.c.seen > table.c.seen
        )
        query = self.select(table, table.c.details).where(~later).order_by("seen", "entry")
        return [Sighting(**details) for details in self.connection.scalars(query)]

    def propose(self, run: str, sightings: Iterable[Sighting], seen: float | None = None) -> None:
        """Record the candidates that a run has found. It is no change: a run never decides."""
        seen = time.time() if seen is None else seen
        self.delete(tables.sightings, tables.sightings.c.run == run)
        rows = (
            {"entry": one.entry, "run": run, "seen": seen, "details": _as_dict(one)}
            for one in sightings
        )
        self.insert(tables.sightings, rows)

    def utterance(self, id: int) -> Utterance | None:
        return next(iter(self.find_utterances(tables.utterances.c.id == id)), None)

    def utterances(self, entries: Collection[str] | None = None) -> list[Utterance]:
        if entries is None:
            return self.find_utterances(sa.true())
        return self._any_of(tables.utterances.c.entry, entries)

    def with_keys(self, keys: Collection[str]) -> list[Utterance]:
        found = self._any_of(tables.utterances.c.digest, set(map(digest, keys)))
        return [one for one in found if one.key in keys]

    def find_utterances(self, condition: sa.ColumnElement[bool]) -> list[Utterance]:
        # Sorted here: asked to sort, SQLite would rather walk the whole table than use an index.
        query = self.select(tables.utterances, *columns(tables.utterances, Utterance))
        found = starmap(Utterance, self.connection.execute(query.where(condition)))
        return sorted(found, key=lambda one: one.id)

    def definitions(self) -> tuple[int, Definitions]:
        table = tables.definitions
        latest = self.select(table).order_by(table.c.change.desc()).limit(1)
        row = self.connection.execute(latest).first()
        return (row.change, Definitions(**row.content)) if row else (0, Definitions())

    def change(self, id: int) -> Change | None:
        return next(iter(self.find_changes(tables.changes.c.id == id)), None)

    def changes_after(self, id: int) -> list[Change]:
        return self.find_changes(tables.changes.c.id > id)

    def find_changes(self, *conditions: sa.ColumnElement[bool]) -> list[Change]:
        query = self.select(tables.changes, *columns(tables.changes, Change)).where(*conditions)
        return list(starmap(Change, self.connection.execute(query.order_by("id"))))

    def dependants(self, ids: Collection[int]) -> dict[int, int]:
        table = tables.change_needs
        query = self.select(table, table.c.needs, sa.func.max(table.c.change)).group_by("needs")
        return {
            row[0]: row[1]
            for some in batched(ids, _AT_ONCE, strict=False)
            for row in self.connection.execute(query.where(table.c.needs.in_(some)))
        }

    def commit(self, change: Change, before: Items, after: Items, needs: Collection[int]) -> None:
        own = {"change": change.id}
        self.insert(tables.change_needs, (own | {"needs": id} for id in needs))
        self.insert(
            tables.replaced_entries,
            (
                own | {"id": id, "before": one and _as_dict(one)}
                for id, one in before.entries.items()
            ),
        )
        earlier = list(filter(None, before.utterances.values()))
        self.insert(
            tables.replaced_utterances,
            (own | {"id": one.id, "run": one.run, "before": _as_dict(one)} for one in earlier),
        )
        self._remove_utterances([one.id for one in earlier])
        if after.definitions:
            self.insert(tables.definitions, [own | {"content": vars(after.definitions)}])
        self.write(change, after, redefines=after.definitions is not None)

    def before(self, id: int) -> Items:
        """An utterance that the change made has no row of what it replaced."""

        def replaced(table: sa.Table) -> Iterable[Any]:
            query = self.select(table, table.c.id, table.c.before).where(table.c.change == id)
            return self.connection.execute(query)

        table = tables.utterances
        written = self.connection.scalars(
            self.select(table, table.c.id).where(table.c.change == id)
        )
        return Items(
            {key: one and Entry(**one) for key, one in replaced(tables.replaced_entries)},
            dict.fromkeys(written)
            | {key: _utterance(one) for key, one in replaced(tables.replaced_utterances)},
        )

    def revert(self, undo: Change, before: Items) -> None:
        self.update(tables.changes, tables.changes.c.id == undo.undoes, undone_by=undo.id)
        for table in (tables.change_needs, tables.replaced_entries, tables.replaced_utterances):
            self.delete(table, table.c.change == undo.undoes)
        self._remove_utterances(before.utterances)
        dropped = self.delete(tables.definitions, tables.definitions.c.change == undo.undoes)
        self.write(undo, before, redefines=bool(dropped))

    def write(self, change: Change, items: Items, *, redefines: bool = False) -> None:
        """The utterances' earlier rows must be gone already."""
        for some in batched(items.entries, _AT_ONCE, strict=False):
            self.delete(tables.entries, tables.entries.c.id.in_(some))
        self.insert(tables.entries, map(_as_dict, filter(None, items.entries.values())))
        self.insert(
            tables.utterances,
            (
                _as_dict(one) | {"digest": digest(one.key)}
                for one in items.utterances.values()
                if one
            ),
        )
        effective = redefines or bool(change.entries)
        self.insert(tables.changes, [_as_dict(change) | {"effective": effective}])
        earlier = self.last_utterance_id()
        last = max([earlier, *items.utterances])
        self.note(revision=change.id, last_utterance=last)
        if last >= _FEW and last.bit_length() > earlier.bit_length():
            # Each time it has doubled. With no statistics, SQLite scans the table for a digest.
            self.connection.exec_driver_sql(f"ANALYZE {tables.utterances.name}")

    def _remove_utterances(self, ids: Iterable[int]) -> None:
        for some in batched(ids, _AT_ONCE, strict=False):
            self.delete(tables.utterances, tables.utterances.c.id.in_(some))

    def _any_of(self, column: sa.Column, values: Collection[Any]) -> list[Utterance]:
        parts: Iterable[Sequence[Any]] = batched(values, _AT_ONCE, strict=False)
        found = [one for some in parts for one in self.find_utterances(column.in_(some))]
        return sorted(found, key=lambda one: one.id)

    def _own(self, column: sa.Column) -> Any:
        return self.connection.scalar(self.select(tables.catalogues, column))


def _as_dict(item: Any) -> dict[str, Any]:
    row = {name: getattr(item, name) for name in _FIELDS[type(item)]}
    if isinstance(item, Utterance):
        row["annotations"] = tables.dump_annotations(item.annotations)
    return row


def _utterance(row: dict[str, Any]) -> Utterance:
    values: dict[str, Any] = row | {"annotations": tables.load_annotations(row["annotations"])}
    return Utterance(**values)

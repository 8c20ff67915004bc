"""Takes a run, some texts or a whole bot out of the database for good."""

import time

import sqlalchemy as sa

from intentry.catalogue.items import Change, Entry, Items
from intentry.data.records import OUT_OF_SCOPE
from intentry_service.store import tables
from intentry_service.store.catalogue import SqlRecords


def has_trace_of(records: SqlRecords, run: str) -> bool:
    queries = (
        records.select(table).where(table.c.run == run).limit(1)
        for table in (tables.changes, tables.utterances)
    )
    return any(records.connection.execute(query).first() for query in queries)


def erase_run(records: SqlRecords, run: str, reviewer: str | None) -> None:
    """Delete a run's texts, and take back its decisions where nothing else has built on them.

    A text that the team has since put in its own export is that export's, and stays.
    """
    utterances, replaced = tables.utterances, tables.replaced_utterances
    records.update(utterances, utterances.c.run == run, utterances.c.imported_as > "", run=None)
    doomed = records.select(utterances, utterances.c.id).where(utterances.c.run == run)
    records.delete(replaced, replaced.c.id.in_(doomed) | (replaced.c.run == run))
    records.delete(utterances, utterances.c.run == run)

    own = records.find_changes(tables.changes.c.run == run)
    replaced_by = {one.id: records.before(one.id).entries for one in own if not one.undone_by}
    ids = records.select(tables.changes, tables.changes.c.id).where(tables.changes.c.run == run)
    for table in (tables.change_needs, tables.replaced_entries, replaced):
        records.delete(table, table.c.change.in_(ids))
    records.delete(tables.changes, tables.changes.c.run == run)

    touched = list(dict.fromkeys(id for one in own for id in one.entries))
    summary = f"Erased the run {run}"
    erasure = Change(records.revision() + 1, "erasure", summary, time.time(), touched, reviewer)
    records.write(erasure, Items(_taken_back(records, replaced_by)))


def erase_texts(records: SqlRecords, keys: set[str], reviewer: str | None) -> tuple[int, set[str]]:
    """Delete the texts with these keys, and their past. One that an export holds stays.

    Returns how many examples went, and the keys of the texts that did not stay.
    """
    found = records.with_keys(keys)
    keys = keys - {one.key for one in found if one.imported_as or one.source == "import"}
    doomed = [one for one in found if one.key in keys]
    utterances, replaced = tables.utterances, tables.replaced_utterances
    past = records.connection.execute(records.select(replaced, replaced.c.id, replaced.c.before))
    ids = {one.id for one in doomed} | {row.id for row in past if row.before["key"] in keys}
    for table in (utterances, replaced):
        records.delete(table, table.c.id.in_(ids))
    if ids:
        touched = list(dict.fromkeys(one.entry or OUT_OF_SCOPE for one in doomed))
        number, summary = records.revision() + 1, "Erased messages of live traffic"
        records.write(Change(number, "erasure", summary, time.time(), touched, reviewer), Items())
    return sum(one.role == "example" for one in doomed), keys


def erased_since(records: SqlRecords, revision: int) -> bool:
    changes = tables.changes.c
    return bool(records.find_changes(changes.id > revision, changes.kind == "erasure"))


def erase_bot(records: SqlRecords) -> None:
    for table in tables.metadata.sorted_tables:
        if "bot" in table.c:
            records.delete(table)


def _taken_back(
    records: SqlRecords, replaced_by: dict[int, dict[str, Entry | None]]
) -> dict[str, Entry | None]:
    """The entries as they were before these changes, as far as that breaks nothing."""
    entries: dict[str, Entry | None] = {one.id: one for one in records.entries()}
    with_texts = set(_values(records, tables.utterances, tables.utterances.c.entry))
    # An undo of another change may bring back what refers to an entry.
    earlier = [
        *_values(records, tables.replaced_entries, tables.replaced_entries.c.before),
        *_values(records, tables.replaced_utterances, tables.replaced_utterances.c.before),
    ]
    referred_to = {one.get(name) for one in earlier if one for name in ("id", "into", "entry")}

    def fits(id: str, before: Entry | None, now: list[Entry]) -> bool:
        current = entries[id]
        assert current
        in_use = id in with_texts or any(one.into == id for one in now)
        if before is None:
            return not (in_use or id in referred_to)
        if in_use and (before.status, before.into) != (current.status, current.into):
            return False
        names = {one.name for one in now if one.status == "intent"}
        is_taken = before.status == "intent" and before.name in names
        return not is_taken and (before.into is None or bool(entries.get(before.into)))

    changed: dict[str, Entry | None] = {}
    for change, before in reversed(replaced_by.items()):
        latest = {id for id in before if (one := entries.get(id)) and one.change == change}
        others = [one for one in entries.values() if one and one.id not in latest]
        if all(fits(id, before[id], others) for id in latest):
            changed |= {id: before[id] for id in latest}
            entries |= changed
    return changed


def _values(records: SqlRecords, table: sa.Table, column: sa.Column) -> list:
    return list(records.connection.scalars(records.select(table, column)))

"""Lists, counts and searches in a catalogue, without reading it whole."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import Literal

import sqlalchemy as sa

from intentry.catalogue.items import Change, Origin, Utterance
from intentry.catalogue.state import Catalogue
from intentry_service.store.catalogue import SqlRecords, columns
from intentry_service.store.tables import changes, utterances

ExampleStatus = Literal["active", "set_aside"]


@dataclass(frozen=True)
class Learnt:
    """What the served model has learnt: a revision of the catalogue, or the base's examples."""

    revision: int = 0
    from_base: bool = False
    intents: Collection[str] = ()


class StoredCatalogue(Catalogue):
    records: SqlRecords

    def example_counts(self) -> tuple[Counter[str | None], Counter[str | None]]:
        """By the id of the entry that holds them: the active ones, and those set aside."""
        table = utterances.c
        query = self.records.select(utterances, table.entry, table.role, sa.func.count())
        active, set_aside = Counter[str | None](), Counter[str | None]()
        for entry, role, count in self._rows(query.group_by(table.entry, table.role)):
            holder = self.holder(entry) if entry else None
            if role in ("example", "set_aside"):
                in_use = role == "example" and (holder is None or holder.status == "intent")
                (active if in_use else set_aside)[holder.id if holder else None] += count
        return active, set_aside

    def search(
        self,
        entries: Collection[str | None] | None,
        words: str,
        status: ExampleStatus,
        source: Origin | None,
        conflicts_only: bool,
        offset: int,
        limit: int,
    ) -> tuple[list[Utterance], int]:
        """A page of examples, the newest first, and how many there are in all."""
        table = utterances.c
        conditions = [self._is_active if status == "active" else self._is_set_aside]
        if entries is not None:
            own = table.entry.in_([id for id in entries if id])
            conditions.append(own | table.entry.is_(None) if None in entries else own)
        conditions += [table.key.contains(word, autoescape=True) for word in words.split()]
        if source:
            conditions.append(table.source == source)
        if conflicts_only:
            conditions.append(table.digest.in_(self._conflicting_digests()))
        query = self.records.select(utterances, *columns(utterances, Utterance)).where(*conditions)
        query = query.order_by(table.id.desc()).offset(offset).limit(limit)
        page = list(starmap(Utterance, self._rows(query)))
        if len(page) < limit and (page or not offset):
            return page, offset + len(page)
        count = self.records.select(utterances, sa.func.count()).where(*conditions)
        return page, self._rows(count)[0][0]

    def in_conflict(self, examples: Collection[Utterance]) -> set[str]:
        """The keys, among theirs, of the texts that have two labels."""
        labels = defaultdict(set)
        for one in self.records.with_keys({one.key for one in examples}):
            labels[one.key].add(self.label(one))
        return {key for key, own in labels.items() if len(own - {None}) > 1}

    def from_runs(self) -> list[Utterance]:
        """In the order in which they were decided on."""
        found = self.records.find_utterances(utterances.c.run > "")
        return sorted(found, key=lambda one: one.change)

    def history(self, before: int | None, run: str | None, limit: int) -> list[Change]:
        """The newest first."""
        query = self.records.select(changes, *columns(changes, Change))
        if before:
            query = query.where(changes.c.id < before)
        if run:
            query = query.where(changes.c.run == run)
        return list(starmap(Change, self._rows(query.order_by(changes.c.id.desc()).limit(limit))))

    def pending(self, learnt: Learnt, among: Collection[int]) -> set[int]:
        """The ids of those changes that have yet to reach /detect."""
        query = self.records.select(changes, changes.c.id).where(changes.c.id.in_(list(among)))
        return {row[0] for row in self._rows(query.where(self._is_pending(learnt)))}

    def pending_entries(self, learnt: Learnt) -> set[str]:
        """The ids of the entries that such a change touched, or now hold one that it did."""
        # As text, since PostgreSQL cannot compare JSON. Most changes touch the same few entries.
        query = self.records.select(changes, sa.cast(changes.c.entries, sa.Text)).distinct()
        rows = self._rows(query.where(self._is_pending(learnt)))
        ids = {id for row in rows for id in json.loads(row[0])} & self.entries.keys()
        return ids | {self.holder(id).id for id in ids}

    def pending_count(self, learnt: Learnt) -> int:
        query = self.records.select(changes, sa.func.count()).where(self._is_pending(learnt))
        return self._rows(query)[0][0]

    def _is_pending(self, learnt: Learnt) -> sa.ColumnElement[bool]:
        """A change and its undo cancel out, unless the model has learnt the one alone."""
        base = changes.alias()
        from_base = sa.select(base.c.id).where(
            base.c.bot == self.records.bot, base.c.kind == "base_model"
        )

        def is_learnt(id: sa.Column) -> sa.ColumnElement[bool]:
            return id.in_(from_base) if learnt.from_base else id <= learnt.revision

        return sa.and_(
            ~is_learnt(changes.c.id),
            changes.c.effective,
            changes.c.kind != "erasure",
            changes.c.undone_by.is_(None),
            changes.c.undoes.is_(None) | is_learnt(changes.c.undoes),
        )

    @property
    def _unused(self) -> list[str]:
        """The entries whose examples teach nothing."""
        return [id for id in self.stored if self.holder(id).status != "intent"]

    @property
    def _is_active(self) -> sa.ColumnElement[bool]:
        in_use = utterances.c.entry.is_(None) | utterances.c.entry.not_in(self._unused)
        return (utterances.c.role == "example") & in_use

    @property
    def _is_set_aside(self) -> sa.ColumnElement[bool]:
        idle = (utterances.c.role == "example") & utterances.c.entry.in_(self._unused)
        return (utterances.c.role == "set_aside") | idle

    def _conflicting_digests(self) -> sa.Select:
        table = utterances.alias()
        merged = {id: self.holder(id).id for id, one in self.stored.items() if one.into}
        label = sa.func.coalesce(table.c.entry, "")
        holder = sa.case(merged, value=label, else_=label) if merged else label
        return (
            sa.select(table.c.digest)
            .where(table.c.bot == self.records.bot, table.c.role == "example")
            .where(label.not_in(self._unused))
            .group_by(table.c.digest)
            .having(sa.func.count() > 1, sa.func.min(holder) != sa.func.max(holder))
        )

    def _rows(self, query: sa.Select) -> Sequence[sa.Row]:
        return self.records.connection.execute(query).all()

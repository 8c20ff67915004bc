"""A catalogue as it stands, and the one way to change it: commit an edit, or undo one."""

import time
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from intentry.catalogue.items import (
    Change,
    ChangeKind,
    Entry,
    Items,
    Origin,
    Role,
    Sighting,
    Utterance,
)
from intentry.catalogue.records import Records
from intentry.catalogue.sameness import masked_key
from intentry.data.definitions import Definitions
from intentry.data.records import OUT_OF_SCOPE
from intentry.errors import ConflictError, InputError, NotFoundError


class Catalogue:
    """Reads its records as it needs them, so make one for each transaction."""

    key_of = staticmethod(masked_key)

    def __init__(self, records: Records) -> None:
        self.records = records
        self.revision = records.revision()

    @cached_property
    def sightings(self) -> dict[str, Sighting]:
        return {one.entry: one for one in self.records.sightings()}

    @cached_property
    def stored(self) -> dict[str, Entry]:
        """The entries that a change has touched."""
        return {entry.id: entry for entry in self.records.entries()}

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """Those, and the candidates that runs have only proposed."""
        entries = {id: Entry(id, one.name) for id, one in self.sightings.items()} | self.stored
        for id, one in self.sightings.items():
            if id not in self.stored and one.parent in entries:  # its split was undone
                entries[id] = Entry(id, one.name, "merged", one.parent, parent=one.parent)
        return entries

    @cached_property
    def intents(self) -> dict[str, Entry]:
        """By name."""
        return {one.name: one for one in self.stored.values() if one.status == "intent"}

    def entry(self, id: str) -> Entry:
        if id not in self.entries:
            raise NotFoundError(f"There is no intent or candidate with the id {id[:100]!r}.")
        return self.entries[id]

    def chain(self, id: str) -> Iterator[Entry]:
        """An entry, and then each one that it has gone into."""
        entry = self.entry(id)
        yield entry
        while entry.into:
            entry = self.entries[entry.into]
            yield entry

    def holder(self, id: str) -> Entry:
        """The entry that has this one's texts: itself, unless it was merged."""
        *_, last = self.chain(id)
        return last

    def family(self, id: str) -> list[str]:
        """An entry, and all that have gone into it."""
        return [one for one in self.entries if any(link.id == id for link in self.chain(one))]

    def standing_for(self, id: str, name: str) -> Entry | None:
        """The intent that a model's intent is today, through renames and merges."""
        if id in self.entries and (holder := self.holder(id)).status == "intent":
            return holder
        return self.intents.get(name)

    def label(self, utterance: Utterance) -> str | None:
        """The intent that it is an example of, or OUT_OF_SCOPE. None if it is no example."""
        if utterance.role != "example":
            return None
        if utterance.entry is None:
            return OUT_OF_SCOPE
        holder = self.holder(utterance.entry)
        return holder.name if holder.status == "intent" else None

    def commit(
        self,
        edit: Edit,
        kind: ChangeKind,
        summary: str,
        reviewer: str | None = None,
        run: str | None = None,
        at: float | None = None,
    ) -> Change:
        assert edit.number == self.revision + 1
        items = [*edit.before.entries.values(), *edit.before.utterances.values()]
        needs = (edit.needs | {item.change for item in items if item}) - {0, edit.number}
        utterances = [*edit.before.utterances.values(), *edit.after.utterances.values()]
        entries = [*edit.after.entries, *(one.entry or OUT_OF_SCOPE for one in utterances if one)]
        entries = list(dict.fromkeys(entries))
        change = Change(edit.number, kind, summary, at or time.time(), entries, reviewer, run)
        self.records.commit(change, edit.before, edit.after, needs)
        self._moved_on(change, edit.after)
        return change

    def can_undo(self, changes: Collection[Change]) -> set[int]:
        """The ids of those that no later change depends on."""
        ids = {
            one.id for one in changes if one.kind not in ("undo", "erasure") and not one.undone_by
        }
        return ids - self.records.dependants(ids).keys()

    def undo(self, id: int, reviewer: str | None = None, at: float | None = None) -> Change:
        change = self.records.change(id)
        if change is None:
            raise NotFoundError(f"There is no change {id}.")
        if cause := self._why_not_undo(change):
            raise ConflictError(f"Change {id} ({change.summary}) cannot be undone: {cause}")
        before = self.records.before(id)
        names = {one.name for one in self.intents.values() if one.id not in before.entries}
        for entry in before.entries.values():
            if entry and entry.status == "intent" and entry.name in names:
                raise ConflictError(
                    f"Change {id} ({change.summary}) cannot be undone: another intent has since "
                    f"been named {entry.name}. Rename that one first."
                )
        summary, now = f"Undid: {change.summary}", at or time.time()
        undo = Change(
            self.revision + 1, "undo", summary, now, change.entries, reviewer, change.run, id
        )
        self.records.revert(undo, before)
        self._moved_on(undo, before)
        return undo

    def _why_not_undo(self, change: Change) -> str | None:
        if change.kind == "erasure":
            return "what was erased is gone."
        if change.kind == "undo":
            return "it is an undo. Make the change again instead."
        if change.undone_by:
            return f"change {change.undone_by} has already undone it."
        if later := self.records.change(self.records.dependants([change.id]).get(change.id, 0)):
            return f"change {later.id} ({later.summary}) depends on it. Undo that first."
        return None

    def _moved_on(self, change: Change, written: Items) -> None:
        self.revision = change.id
        self.stored = {id: one for id, one in (self.stored | written.entries).items() if one}
        for derived in ("entries", "intents"):
            vars(self).pop(derived, None)


class Edit:
    """A change in the making. Nothing is written until the catalogue commits it."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.number = catalogue.revision + 1
        self.before, self.after = Items(), Items()
        self.needs: set[int] = set()  # earlier changes that must stand while this one does
        self._last_id = catalogue.records.last_utterance_id()
        self._by_key: dict[str, dict[int, Utterance]] = {}

    @property
    def is_empty(self) -> bool:
        return not (self.after.entries or self.after.utterances or self.after.definitions)

    def define(self, definitions: Definitions) -> None:
        """Replace the catalogue's definitions."""
        change, earlier = self.catalogue.records.definitions()
        if definitions != earlier:
            self.needs.add(change)
            self.after = replace(self.after, definitions=definitions)

    def entry(self, id: str) -> Entry:
        return self.after.entries.get(id) or self.catalogue.entry(id)

    def holder(self, id: str) -> Entry:
        entry = self.entry(id)
        return self.holder(entry.into) if entry.into else entry

    def put(self, entry: Entry) -> Entry:
        earlier = self.catalogue.stored.get(entry.id)
        self.before.entries[entry.id] = earlier
        same_status = earlier and (earlier.status, earlier.into) == (entry.status, entry.into)
        since = earlier.since if earlier and same_status else self.number
        self.after.entries[entry.id] = entry = replace(entry, since=since, change=self.number)
        if entry.into:
            self._rely_on(entry.into)
        return entry

    def named(self, entry: Entry, name: str) -> Entry:
        """The entry under a name that no other intent has."""
        if name.casefold() == OUT_OF_SCOPE:
            raise InputError(f"{OUT_OF_SCOPE} marks messages with no intent. Choose another name.")
        if (entry.name, entry.status) != (name, "intent"):
            for other in [*self.catalogue.intents.values(), *self.after.entries.values()]:
                is_intent = other and other.status == "intent" and other.id != entry.id
                if other and is_intent and other.name.casefold() == name.casefold():
                    raise InputError(
                        f"{other.name} is already an intent. Add to it, or choose another name."
                    )
        if name == entry.name:
            return entry
        return replace(entry, name=name, proposed=entry.proposed or entry.name)

    def load(self, keys: Iterable[str]) -> None:
        """Fetch at once what `same` will be asked for."""
        missing = {key for key in keys if key not in self._by_key}
        self.hold(self.catalogue.records.with_keys(missing) if missing else (), missing)

    def hold(self, utterances: Iterable[Utterance], keys: Iterable[str]) -> None:
        """Take it that these are all the utterances that have one of `keys`, or of their own."""
        for key in keys:
            self._by_key.setdefault(key, {})
        for one in utterances:
            self._by_key.setdefault(one.key, {})[one.id] = one

    def same(self, key: str) -> list[Utterance]:
        """The utterances that have the same text, as this edit leaves them."""
        if key not in self._by_key:
            self.load([key])
        return list(self._by_key[key].values())

    def add(self, utterance: Utterance) -> Utterance:
        """Its id is given here."""
        self.needs.update(one.change for one in self.same(utterance.key))
        self._last_id += 1
        self.before.utterances[self._last_id] = None
        return self._write(replace(utterance, id=self._last_id, change=self.number))

    def update(self, utterance: Utterance) -> Utterance:
        self.same(utterance.key)
        earlier = self._by_key[utterance.key][utterance.id]
        if utterance == earlier:
            return earlier
        self.before.utterances.setdefault(utterance.id, earlier)
        return self._write(replace(utterance, change=self.number))

    def place(
        self,
        text: str,
        entry: str | None,
        role: Role,
        source: Origin,
        run: str | None = None,
        unanswered: bool = False,
    ) -> Utterance:
        """Put a text, in all its spellings, in one place and no other."""
        key, placed = self.catalogue.key_of(text), dict[str, Utterance]()
        same = self.same(key)
        self.needs.update(one.change for one in same)
        for one in sorted(same, key=lambda one: (not one.live, one.entry != entry)):
            if one.text in placed:  # an import gave it two labels
                self.update(replace(one, role="removed") if one.live else one)
            elif one.live or one.text == text:
                if (one.entry, one.role) != (entry, role):
                    one = replace(one, entry=entry, role=role, source=source)
                    if run and one.text == text:
                        one = replace(one, run=run, unanswered=unanswered or one.unanswered)
                placed[one.text] = self.update(one)
        return placed.get(text) or self.add(
            Utterance(0, text, key, entry, role, source, run, unanswered)
        )

    def _write(self, utterance: Utterance) -> Utterance:
        self.after.utterances[utterance.id] = self._by_key[utterance.key][utterance.id] = utterance
        if utterance.entry:
            self._rely_on(utterance.entry)
        return utterance

    def _rely_on(self, id: str) -> None:
        """An entry that something is put in must keep its status, and outlive its run."""
        if id not in self.after.entries:
            if entry := self.catalogue.stored.get(id):
                self.needs.add(entry.since)
                if entry.into:
                    self._rely_on(entry.into)
            else:
                self.put(self.catalogue.entry(id))

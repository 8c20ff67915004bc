"""What a catalogue needs of its storage, and a storage in memory."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Protocol

from intentry.catalogue.items import Change, Entry, Items, Sighting, Utterance
from intentry.data.definitions import Definitions


class Records(Protocol):
    """Utterances come in the order of their ids, and changes oldest first."""

    def revision(self) -> int: ...

    def last_utterance_id(self) -> int:
        """The highest that was ever given."""

    def entries(self) -> list[Entry]: ...

    def sightings(self) -> list[Sighting]:
        """The latest of each entry."""

    def utterance(self, id: int) -> Utterance | None: ...

    def utterances(self, entries: Collection[str] | None = None) -> list[Utterance]:
        """All of them, or those of these entries."""

    def with_keys(self, keys: Collection[str]) -> list[Utterance]: ...

    def definitions(self) -> tuple[int, Definitions]:
        """The last standing change to them, or 0, and what it made of them."""

    def change(self, id: int) -> Change | None: ...

    def changes_after(self, id: int) -> list[Change]: ...

    def dependants(self, ids: Collection[int]) -> dict[int, int]:
        """For each of these changes that a standing one needs, the latest that does."""

    def commit(self, change: Change, before: Items, after: Items, needs: Collection[int]) -> None:
        """Write `after`, and keep what it takes to revert that."""

    def before(self, id: int) -> Items:
        """What a standing change replaced."""

    def revert(self, undo: Change, before: Items) -> None:
        """Write `before` back, and forget what the undone change replaced and needed."""


class MemoryRecords:
    """For a review that no service stores, such as a benchmark's."""

    def __init__(self, entries: Iterable[Entry] = (), sightings: Iterable[Sighting] = ()) -> None:
        self._entries = {entry.id: entry for entry in entries}
        self._sightings = {sighting.entry: sighting for sighting in sightings}
        self._utterances: dict[int, Utterance] = {}
        self._last_id = 0
        self._definitions = {0: Definitions()}  # by the change that made them
        self._changes: list[Change] = []
        self._standing: dict[int, tuple[Items, Collection[int]]] = {}
        self._by_key: dict[str, set[int]] = defaultdict(set)

    def revision(self) -> int:
        return len(self._changes)

    def last_utterance_id(self) -> int:
        return self._last_id

    def entries(self) -> list[Entry]:
        return list(self._entries.values())

    def sightings(self) -> list[Sighting]:
        return list(self._sightings.values())

    def utterance(self, id: int) -> Utterance | None:
        return self._utterances.get(id)

    def utterances(self, entries: Collection[str] | None = None) -> list[Utterance]:
        return [one for one in self._utterances.values() if entries is None or one.entry in entries]

    def with_keys(self, keys: Collection[str]) -> list[Utterance]:
        ids = {id for key in keys for id in self._by_key.get(key, ())}
        return [self._utterances[id] for id in sorted(ids & self._utterances.keys())]

    def definitions(self) -> tuple[int, Definitions]:
        return next(reversed(self._definitions.items()))

    def change(self, id: int) -> Change | None:
        return self._changes[id - 1] if 1 <= id <= len(self._changes) else None

    def changes_after(self, id: int) -> list[Change]:
        return self._changes[id:]

    def dependants(self, ids: Collection[int]) -> dict[int, int]:
        return {on: id for id, (_, needs) in self._standing.items() for on in needs if on in ids}

    def commit(self, change: Change, before: Items, after: Items, needs: Collection[int]) -> None:
        self._standing[change.id] = before, needs
        if after.definitions:
            self._definitions[change.id] = after.definitions
        self._write(change, after)

    def before(self, id: int) -> Items:
        return self._standing[id][0]

    def revert(self, undo: Change, before: Items) -> None:
        assert undo.undoes
        del self._standing[undo.undoes]
        self._definitions.pop(undo.undoes, None)
        self._changes[undo.undoes - 1] = replace(self._changes[undo.undoes - 1], undone_by=undo.id)
        self._write(undo, before)

    def _write(self, change: Change, items: Items) -> None:
        self._changes.append(change)
        for id, entry in items.entries.items():
            if entry:
                self._entries[id] = entry
            else:
                del self._entries[id]
        for number, utterance in items.utterances.items():
            if utterance:
                self._utterances[number] = utterance
                self._by_key[utterance.key].add(number)
                self._last_id = max(self._last_id, number)
            else:
                del self._utterances[number]

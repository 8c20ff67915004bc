"""A review of one run: each decision on its candidates is one change to the catalogue."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from intentry.catalogue.items import Change, Entry
from intentry.catalogue.records import MemoryRecords
from intentry.catalogue.state import Catalogue
from intentry.errors import ConflictError, InputError
from intentry.review import actions
from intentry.review.effects import Effects
from intentry.review.review_set import Contents
from intentry.review.standing import ReviewedCandidate, Standing, sightings_of


@dataclass(frozen=True)
class Decision:
    number: int  # the run's revision after it
    action: actions.Action
    change: Change

    @property
    def summary(self) -> str:
        return self.change.summary


def records_for(contents: Contents) -> MemoryRecords:
    """Of a catalogue that has only a run's intents and candidates."""
    intents = [Entry(one.id, one.name, "intent") for one in contents.findings.intents]
    return MemoryRecords(intents, sightings_of(contents, Catalogue(MemoryRecords()), ""))


class Review:
    """The run's revision counts the catalogue's changes since `start`, wherever they were made."""

    def __init__(
        self,
        contents: Contents,
        catalogue: Catalogue | None = None,
        made: Iterable[Decision] = (),
        run: str = "",
        start: int = 0,
    ) -> None:
        self.contents = contents
        self.catalogue = catalogue or Catalogue(records_for(contents))
        self.decisions = list(made)
        self.run = run
        self.keys = [self.catalogue.key_of(entry.text) for entry in contents.entries]
        self._start = start

    @property
    def revision(self) -> int:
        return self.catalogue.revision - self._start

    @cached_property
    def standing(self) -> Standing:
        return Standing(self.contents, self.keys, self.catalogue, self.run)

    @property
    def groups(self) -> dict[str, ReviewedCandidate]:
        return self.standing.groups

    @cached_property
    def intents(self) -> dict[str, str]:
        """The model's intents that still stand: each one's id in the run, and its name today."""
        return {
            one.id: entry.name
            for one in self.contents.findings.intents
            if (entry := self.catalogue.standing_for(one.id, one.name))
        }

    @cached_property
    def undoable(self) -> set[int]:
        """The ids of this run's changes that can be undone."""
        return self.catalogue.can_undo([one.change for one in self.decisions])

    def read_now(self) -> Review:
        """Read all that views need, so that the catalogue's transaction may end."""
        _ = self.standing, self.intents, self.undoable, self.catalogue.intents
        return self

    def decide(
        self,
        action: actions.Action,
        seen: int | None = None,
        reviewer: str | None = None,
    ) -> Decision:
        """Apply `action`, or raise and change nothing.

        `seen` is the revision that the reviewer was looking at. Changes made since then are
        a conflict only if they are about the same candidates.
        """
        if seen is not None:
            self.check_unchanged(action, seen)
        if isinstance(action, actions.Undo):
            undone = self._decision(action.decision)
            change = self.catalogue.undo(undone.change.id, reviewer)
            marked = replace(undone, change=replace(undone.change, undone_by=change.id))
            self.decisions[self.decisions.index(undone)] = marked
        else:
            effects = Effects(self.contents, self.standing, self.catalogue, self.run, self.intents)
            summary = effects.apply(action, self.revision + 1)
            change = self.catalogue.commit(effects.edit, "decision", summary, reviewer, self.run)
        self.decisions.append(Decision(self.revision, action, change))
        for derived in ("standing", "intents", "undoable"):
            vars(self).pop(derived, None)
        return self.decisions[-1]

    def group(self, id: str) -> ReviewedCandidate:
        return self.standing.group(id)

    def home(self, group: ReviewedCandidate) -> str:
        """The id of the cluster that its messages now count toward: its own, or an intent's."""
        known = (id for id, name in self.intents.items() if name == group.target)
        return next(known, group.id) if group.target else group.id

    def answers(self) -> list[actions.Answer]:
        """The guided merge's answers that stand."""
        standing = (one.action for one in self.decisions if not one.change.undone_by)
        return [action for action in standing if isinstance(action, actions.Answer)]

    def can_undo(self, decision: Decision) -> bool:
        return decision.change.id in self.undoable

    def check_unchanged(self, action: actions.Action, seen: int) -> None:
        if not 0 <= seen <= self.revision:
            raise InputError(f"The run is at revision {self.revision}, but {seen} was given.")
        match action:
            case actions.Undo():
                touched = set(self._decision(action.decision).change.entries)
            case actions.Merge(others=others):
                touched = {action.candidate, *others}
            case actions.Move(to=to):
                touched = {action.candidate, to} - self.intents.keys()
            case actions.Answer(chosen=chosen):
                touched = {action.candidate, *chosen} - self.intents.keys()
            case _:
                touched = {action.candidate}
        since = [one.change for one in self.decisions if one.number > seen]
        since += self.catalogue.records.changes_after(self._start + seen)
        for change in reversed(since):
            if not touched.isdisjoint(change.entries):
                raise ConflictError(
                    f"Another reviewer was first ({change.summary}). Nothing was changed. "
                    "Look at the candidate again, then decide."
                )

    def _decision(self, number: int) -> Decision:
        for decision in self.decisions:
            if decision.number == number:
                return decision
        raise InputError(f"This run has no decision {number}.")

"""What each decision on a run does to the catalogue."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from intentry.catalogue.items import Entry, Role, Status
from intentry.catalogue.sameness import tidy
from intentry.catalogue.state import Catalogue, Edit
from intentry.errors import InputError
from intentry.review import actions
from intentry.review.review_set import Contents
from intentry.review.standing import ReviewedCandidate, Standing


class Effects:
    """Builds one edit. A decision keeps the messages that it was about, to outlive the run."""

    def __init__(
        self,
        contents: Contents,
        standing: Standing,
        catalogue: Catalogue,
        run: str,
        intents: Mapping[str, str],
    ) -> None:
        self.edit = Edit(catalogue)
        self._entries, self._standing, self._run = contents.entries, standing, run
        self._catalogue, self._intents = catalogue, intents

    def apply(self, action: actions.Action, number: int) -> str:
        """Returns a summary."""
        assert not isinstance(action, actions.Undo)
        group = self._standing.group(action.candidate)
        match action:
            case actions.Accept(name=name):
                return f"Accepted {self._accept(group, name or group.name)}"
            case actions.Rename(name=name):
                self._keep(group, self.edit.named(self.edit.entry(group.id), name))
                return f"Renamed {group.name} to {name}"
            case actions.Add(intent=intent):
                self._add(group, intent)
                return f"Added {group.name} to {intent}"
            case actions.Reject():
                self._keep(group, self._with_status(group, "rejected"))
                return f"Rejected {group.name}"
            case actions.Merge(others=others):
                return f"Merged {_names(self._merge(group, others))} into {group.name}"
            case actions.Split(messages=messages, name=name):
                part = self._new_part(group, name, number)
                self._move(group, self._some_of(group, messages or (), "move"), part.id)
                return f"Split {part.name} from {group.name}"
            case actions.Drop(messages=messages):
                chosen = self._some_of(group, messages, "drop")
                self._keep(group)
                self._place(chosen, "removed")
                return f"Dropped {len(chosen)} of the examples of {group.name}"
            case actions.Restore(messages=messages):
                return f"Restored {self._restore(group, messages)} of the examples of {group.name}"
            case actions.Move(messages=messages, to=to):
                return self._give(group, self._some_of(group, messages, "move"), to, number)
            case actions.Answer():
                return self._answer(group, action, number)

    def _accept(self, group: ReviewedCandidate, name: str) -> str:
        named = self.edit.named(self.edit.entry(group.id), name)
        self.edit.put(replace(named, status="intent", into=None, withdrawn=False, successor=None))
        self._place(group.kept, "example")
        return name

    def _add(self, group: ReviewedCandidate, name: str) -> None:
        intent = self._intent(name)
        if intent.id == group.id:  # an earlier run's, with messages that are new in this one
            self._accept(group, name)
        else:
            self.edit.put(self._with_status(group, "merged", intent.id))
            self._place(group.kept, "example")

    def _intent(self, name: str) -> Entry:
        if name not in self._catalogue.intents:
            raise InputError(f"The bot has no intent {name!r}. Accept it as a new one instead.")
        return self._catalogue.intents[name]

    def _merge(self, group: ReviewedCandidate, ids: Sequence[str]) -> list[ReviewedCandidate]:
        """Returns the candidates that it took in."""
        others = list(map(self._standing.group, dict.fromkeys(ids)))
        self._keep(group)
        for other in others:
            if other.id == group.id:
                raise InputError(f"{group.name} cannot be merged into itself.")
            if other.verdict != "open":
                raise InputError(f"{other.name} is already {other.verdict}. Undo that first.")
            self._keep(other, self._with_status(other, "merged", group.id))
            if group.intent:
                self._place(other.kept, "example")
        return others

    def _answer(self, group: ReviewedCandidate, action: actions.Answer, number: int) -> str:
        for id in action.shown:
            if id not in self._catalogue.entries and id not in self._intents:
                raise InputError(f"This run has no candidate or intent {id!r}.")
        if not set(action.chosen) <= set(action.shown):
            raise InputError("Every id in `chosen` must be in `shown` too.")
        if action.messages:
            return self._answer_about_part(group, action.messages, action.chosen, number)
        if not action.chosen:
            return f"Kept {group.name} apart from its neighbours"
        ids = list(dict.fromkeys([group.id, *action.chosen]))
        intents = [self._intents[id] for id in ids if id in self._intents]
        groups = [self._standing.group(id) for id in ids if id not in self._intents]
        settled = [one for one in groups if one.intent]
        if len(intents) + len(settled) > 1:
            raise InputError("A candidate can join only one intent. Choose one of them.")
        survivor = settled[0] if settled else group
        others = self._merge(survivor, [one.id for one in groups if one is not survivor])
        if not intents:
            return f"Merged {_names(others)} into {survivor.name}"
        self._add(survivor, intents[0])
        self._place([message for other in others for message in other.kept], "example")
        return f"Added {_names([survivor, *others])} to {intents[0]}"

    def _answer_about_part(
        self, group: ReviewedCandidate, messages: list[int], chosen: list[str], number: int
    ) -> str:
        if len(chosen) > 1:
            raise InputError("These messages can go to only one cluster. Choose one of them.")
        moved = self._some_of(group, messages, "move")
        these = f"{len(moved)} of the examples of {group.name}"
        if not chosen:
            part = self._new_part(group, None, number)
            self._move(group, moved, part.id)
            return f"Split {these} off as {part.name}"
        intent = self._intents.get(chosen[0])
        if chosen[0] == group.id or (intent and intent == group.target):
            return f"Kept {these}"
        return self._give(group, moved, self._intent(intent).id if intent else chosen[0], number)

    def _give(self, group: ReviewedCandidate, moved: list[int], to: str, number: int) -> str:
        these = f"{len(moved)} of the examples of {group.name}"
        if to == group.id:
            raise InputError(f"These messages are already in {group.name}.")
        intent = self._catalogue.entries.get(to)
        if to not in self._standing.groups and intent and intent.status == "intent":
            part = self._new_part(group, None, number)
            self.edit.put(replace(part, status="merged", into=to))
            self._move(group, moved, part.id)
            return f"Added {these} to {intent.name}"
        target = self._standing.group(to)
        self._keep(target)
        self._move(group, moved, target.id)
        return f"Moved {these} to {target.name}"

    def _restore(self, group: ReviewedCandidate, messages: Sequence[int]) -> int:
        """With their other spellings. Returns how many that makes."""
        dropped = group.dropped - self._standing.labels.keys()
        if strangers := set(messages) - dropped:
            raise InputError(f"Message {min(strangers)} was not dropped from {group.name}.")
        chosen = self._spellings(messages, sorted(dropped))
        self._keep(group)
        self._place(chosen, "example" if group.intent else "member")
        return len(chosen)

    def _new_part(self, group: ReviewedCandidate, name: str | None, number: int) -> Entry:
        stem = f"{group.sources[0]}-{number}"
        ids = (f"{stem}-{n}" if n > 1 else stem for n in count(1))
        id = next(id for id in ids if id not in self._catalogue.entries)
        name = name or f"{group.name}_{number}"
        return self.edit.put(self.edit.named(Entry(id, name, parent=group.id), name))

    def _move(self, group: ReviewedCandidate, messages: Sequence[int], to: str) -> None:
        self._keep(group)
        self._place(
            messages, "example" if self.edit.holder(to).status == "intent" else "member", to
        )

    def _with_status(
        self, group: ReviewedCandidate, status: Status, into: str | None = None
    ) -> Entry:
        return replace(self.edit.entry(group.id), status=status, into=into)

    def _keep(self, group: ReviewedCandidate, changed: Entry | None = None) -> None:
        self.edit.put(changed or self.edit.entry(group.id))
        self._place([one for one in group.kept if one not in group.examples], "member")

    def _place(self, messages: Iterable[int], role: Role, entry: str | None = None) -> None:
        """In `entry`, or else where each one is."""
        listed = {message: self._entries[message] for message in messages}
        self.edit.load(self._catalogue.key_of(one.text) for one in listed.values())
        for message, one in listed.items():
            home = entry or self._standing.homes[message]
            self.edit.place(tidy(one.text), home, role, "run", self._run, not one.intent)

    def _some_of(self, group: ReviewedCandidate, messages: Sequence[int], verb: str) -> list[int]:
        """With the group's other spellings of the same texts."""
        if strangers := set(messages) - set(group.kept):
            raise InputError(
                f"Message {min(strangers)} is not one of the examples of {group.name}."
            )
        chosen = self._spellings(messages, group.kept)
        if not 0 < len(chosen) < len(group.kept):
            raise InputError(f"Choose some of the examples of {group.name} to {verb}, but not all.")
        return chosen

    def _spellings(self, messages: Sequence[int], among: Sequence[int]) -> list[int]:
        key = {one: self._catalogue.key_of(self._entries[one].text) for one in among}
        keys = {key[one] for one in messages}
        return [one for one in among if key[one] in keys]


def _names(groups: Sequence[ReviewedCandidate]) -> str:
    return ", ".join(group.name for group in groups)

"""A run's candidates as its reviewers' decisions leave them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from intentry.data.records import OUT_OF_SCOPE
from intentry.errors import InputError, IntentryError
from intentry.review import actions
from intentry.review.review_set import Contents

Verdict = Literal["open", "accepted", "added", "rejected", "merged"]


class ConflictError(IntentryError):
    """Someone else changed the same thing first."""

    code = "conflict"


@dataclass(frozen=True)
class ReviewedCandidate:
    """A candidate under review. Messages are places in the review set's entries."""

    id: str
    name: str
    messages: tuple[int, ...]
    sources: tuple[str, ...]  # the discovered candidates that its messages come from
    verdict: Verdict = "open"
    target: str | None = None  # the intent that it was added to, or the group that took it in
    renamed: bool = False
    dropped: frozenset[int] = frozenset()
    apart: frozenset[str] = frozenset()  # ids that a guided answer kept apart from it
    checked: frozenset[int] = frozenset()  # messages that a guided answer has placed
    decision: int = 0  # the number of the last decision about it that stands

    @property
    def kept(self) -> list[int]:
        return [message for message in self.messages if message not in self.dropped]

    @property
    def intent(self) -> str | None:
        """The intent that its messages will be examples of."""
        return {"accepted": self.name, "added": self.target}.get(self.verdict)


@dataclass(frozen=True)
class Decision:
    number: int  # from 1, in each run
    action: actions.Action
    summary: str
    before: dict[str, ReviewedCandidate | None]  # what it changed; None for a group that it made


class Review:
    """Decisions are only ever appended, an undo too, so replaying them gives the same state."""

    def __init__(self, contents: Contents, made: Iterable[actions.Action] = ()) -> None:
        self.intents = {intent.id: intent.name for intent in contents.findings.intents}
        self.groups = {
            one.id: ReviewedCandidate(one.id, one.name, tuple(contents.listed[one.id]), (one.id,))
            for one in contents.findings.clusters
        }
        self.decisions: list[Decision] = []
        for action in made:
            self.decide(action)

    @property
    def revision(self) -> int:
        return len(self.decisions)

    def decide(self, action: actions.Action, seen: int | None = None) -> Decision:
        """Apply `action`, or raise and change nothing.

        `seen` is the revision that the reviewer was looking at. Decisions made since then are
        a conflict only if they are about the same candidates.
        """
        if seen is not None:
            self.check_unchanged(action, seen)
        number = self.revision + 1
        if isinstance(action, actions.Undo):
            summary, after = self._undo(action.decision)
        else:
            summary, groups = self._apply(action, self.group(action.candidate))
            after = {group.id: replace(group, decision=number) for group in groups}
        decision = Decision(number, action, summary, {id: self.groups.get(id) for id in after})
        for id, group in after.items():
            if group is None:
                del self.groups[id]
            else:
                self.groups[id] = group
        self.decisions.append(decision)
        return decision

    def group(self, id: str) -> ReviewedCandidate:
        group = self.groups.get(id)
        if group is None:
            raise InputError(f"This run has no candidate {id!r}.")
        if group.verdict == "merged":
            raise InputError(f"{group.name} was merged into {self.holder(group).name}.")
        return group

    def holder(self, group: ReviewedCandidate) -> ReviewedCandidate:
        """The group that now has this one's messages."""
        while group.verdict == "merged" and group.target:
            group = self.groups[group.target]
        return group

    def home(self, group: ReviewedCandidate) -> str:
        """The id of the cluster that its messages now count toward: its own, or an intent's."""
        if group.verdict != "added":
            return group.id
        return next(id for id, name in self.intents.items() if name == group.target)

    def can_undo(self, decision: Decision) -> bool:
        return all(
            id in self.groups and self.groups[id].decision == decision.number
            for id in decision.before
        )

    def check_unchanged(self, action: actions.Action, seen: int) -> None:
        if not 0 <= seen <= self.revision:
            raise InputError(f"The run is at revision {self.revision}, but {seen} was given.")
        match action:
            case actions.Undo():
                touched = set(self._decision(action.decision).before)
            case actions.Merge(others=others) | actions.Answer(chosen=others):
                touched = {action.candidate, *others}
            case _:
                touched = {action.candidate}
        for decision in reversed(self.decisions[seen:]):
            if touched & decision.before.keys():
                raise ConflictError(
                    f"Another reviewer was first (decision {decision.number}: {decision.summary})."
                    " Nothing was changed. Look at the candidate again, then decide."
                )

    def _decision(self, number: int) -> Decision:
        if not 1 <= number <= self.revision:
            raise InputError(f"This run has no decision {number}.")
        return self.decisions[number - 1]

    def _undo(self, number: int) -> tuple[str, dict[str, ReviewedCandidate | None]]:
        decision = self._decision(number)
        if not self.can_undo(decision):
            raise ConflictError(
                f"Decision {number} ({decision.summary}) cannot be undone: only the latest "
                "decision that stands on a candidate can."
            )
        return f"Undid: {decision.summary}", decision.before

    def _apply(
        self, action: actions.Action, group: ReviewedCandidate
    ) -> tuple[str, list[ReviewedCandidate]]:
        match action:
            case actions.Accept(name=name):
                group = self._named(group, name or group.name)
                return f"Accepted {group.name}", [replace(group, verdict="accepted", target=None)]
            case actions.Rename(name=name):
                return f"Renamed {group.name} to {name}", [self._named(group, name)]
            case actions.Add(intent=intent):
                return f"Added {group.name} to {intent}", [self._added(group, intent)]
            case actions.Reject():
                return f"Rejected {group.name}", [replace(group, verdict="rejected", target=None)]
            case actions.Merge(others=others):
                merged = self._merged(group, others)
                return f"Merged {_names(merged[1:])} into {group.name}", merged
            case actions.Split():
                return self._split(group, action)
            case actions.Drop(messages=messages):
                chosen = _some_of(group, messages, "drop")
                summary = f"Dropped {len(chosen)} of the examples of {group.name}"
                return summary, [replace(group, dropped=group.dropped | chosen)]
            case actions.Answer():
                return self._answer(group, action)
        raise AssertionError(action)

    def _named(self, group: ReviewedCandidate, name: str) -> ReviewedCandidate:
        if name.casefold() == OUT_OF_SCOPE:
            raise InputError(f"{OUT_OF_SCOPE} marks messages with no intent. Choose another name.")
        if name in self.intents.values():
            raise InputError(f"{name} is already an intent. Add the candidate to it instead.")
        for other in self.groups.values():
            if other.name == name and other.id != group.id and other.verdict == "accepted":
                raise InputError(f"{name} was already accepted. Merge the candidate into it.")
        return replace(group, name=name, renamed=group.renamed or name != group.name)

    def _added(self, group: ReviewedCandidate, intent: str) -> ReviewedCandidate:
        if intent not in self.intents.values():
            raise InputError(f"The model has no intent {intent!r}. Accept it as a new one instead.")
        return replace(group, verdict="added", target=intent)

    def _merged(self, group: ReviewedCandidate, ids: Sequence[str]) -> list[ReviewedCandidate]:
        """The grown group, then the emptied ones."""
        emptied = []
        for other in map(self.group, dict.fromkeys(ids)):
            if other.id == group.id:
                raise InputError(f"{group.name} cannot be merged into itself.")
            if other.verdict != "open":
                raise InputError(f"{other.name} is already {other.verdict}. Undo that first.")
            group = _joined(group, other)
            emptied.append(replace(other, verdict="merged", target=group.id))
        return [group, *emptied]

    def _split(
        self, group: ReviewedCandidate, action: actions.Split
    ) -> tuple[str, list[ReviewedCandidate]]:
        moved = _some_of(group, action.messages or (), "move")
        part = ReviewedCandidate(
            id=f"{group.sources[0]}-{self.revision + 1}",
            name="",
            messages=tuple(message for message in group.messages if message in moved),
            sources=group.sources,
            apart=frozenset([group.id]),
        )
        part = self._named(part, action.name or f"{group.name}_{self.revision + 1}")
        rest = replace(group, messages=tuple(one for one in group.messages if one not in moved))
        return f"Split {part.name} from {group.name}", [rest, part]

    def _answer(
        self, group: ReviewedCandidate, action: actions.Answer
    ) -> tuple[str, list[ReviewedCandidate]]:
        for id in action.shown:
            if id not in self.groups and id not in self.intents:
                raise InputError(f"This run has no candidate or intent {id!r}.")
        if not set(action.chosen) <= set(action.shown):
            raise InputError("Every id in `chosen` must be in `shown` too.")
        if action.messages:
            return self._place(group, action.messages, action)
        group = replace(group, apart=group.apart | (set(action.shown) - set(action.chosen)))
        if not action.chosen:
            return f"Kept {group.name} apart from its neighbours", [group]
        ids = list(dict.fromkeys([group.id, *action.chosen]))
        intents = [self.intents[id] for id in ids if id in self.intents]
        groups = [group, *(self.group(id) for id in ids[1:] if id not in self.intents)]
        accepted = [one for one in groups if one.verdict == "accepted"]
        if len(intents) + len(accepted) > 1:
            raise InputError("A candidate can join only one intent. Choose one of them.")
        survivor = accepted[0] if accepted else group
        merged = self._merged(survivor, [one.id for one in groups if one is not survivor])
        if intents:
            merged[0] = self._added(merged[0], intents[0])
            return f"Added {_names(merged)} to {intents[0]}", merged
        return f"Merged {_names(merged[1:])} into {survivor.name}", merged

    def _place(
        self, group: ReviewedCandidate, messages: list[int], action: actions.Answer
    ) -> tuple[str, list[ReviewedCandidate]]:
        if len(action.chosen) > 1:
            raise InputError("These messages can go to only one cluster. Choose one of them.")
        _, (rest, part) = self._split(group, actions.Split(candidate=group.id, messages=messages))
        these = f"{len(part.messages)} of the examples of {group.name}"
        part = replace(part, checked=frozenset(messages))
        if not action.chosen:
            part = replace(part, apart=part.apart | set(action.shown))
            return f"Split {these} off as {part.name}", [rest, part]
        [chosen] = action.chosen
        if chosen in (group.id, self.home(group)):
            return f"Kept {these}", [replace(group, checked=group.checked | part.checked)]
        if intent := self.intents.get(chosen):
            return f"Added {these} to {intent}", [rest, self._added(part, intent)]
        target = self.group(chosen)
        grown = _joined(target, replace(part, apart=frozenset()))
        return f"Moved {these} to {target.name}", [rest, grown]


def _joined(group: ReviewedCandidate, other: ReviewedCandidate) -> ReviewedCandidate:
    return replace(
        group,
        messages=group.messages + other.messages,
        sources=tuple(dict.fromkeys(group.sources + other.sources)),
        dropped=group.dropped | other.dropped,
        apart=group.apart | other.apart,
        checked=group.checked | other.checked,
    )


def _some_of(group: ReviewedCandidate, messages: Sequence[int], verb: str) -> frozenset[int]:
    chosen, kept = frozenset(messages), frozenset(group.kept)
    if strangers := chosen - kept:
        raise InputError(f"Message {min(strangers)} is not one of the examples of {group.name}.")
    if not chosen or chosen == kept:
        raise InputError(f"Choose some of the examples of {group.name} to {verb}, but not all.")
    return chosen


def _names(groups: Sequence[ReviewedCandidate]) -> str:
    return ", ".join(group.name for group in groups)

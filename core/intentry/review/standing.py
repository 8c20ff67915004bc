"""Where a run's listed messages stand. It is read from the catalogue, and kept nowhere else."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

import numpy as np

from intentry.catalogue.items import Entry, Sighting, Utterance
from intentry.catalogue.sameness import tidy
from intentry.catalogue.snapshot import REMEMBERED
from intentry.catalogue.state import Catalogue
from intentry.clustering.groups import evenly
from intentry.errors import InputError
from intentry.review.review_set import Contents

Verdict = Literal["open", "accepted", "added", "rejected"]


@dataclass(frozen=True)
class ReviewedCandidate:
    """An entry, as one run shows it. Messages are places in the review set's entries."""

    id: str
    name: str
    messages: tuple[int, ...]
    sources: tuple[str, ...]  # the discovered candidates that its messages come from
    verdict: Verdict
    target: str | None  # the name of the intent that it was added to
    renamed: bool
    dropped: frozenset[int]
    examples: frozenset[int]  # the messages that a reviewer has made examples
    change: int  # the last change to it that stands

    @property
    def kept(self) -> list[int]:
        return [message for message in self.messages if message not in self.dropped]

    @property
    def intent(self) -> str | None:
        """The intent that its examples teach."""
        return {"accepted": self.name, "added": self.target}.get(self.verdict)


def sightings_of(contents: Contents, catalogue: Catalogue, run: str) -> list[Sighting]:
    """What a run proposes. An undo of a rename or a split then finds the earlier state."""
    sightings = []
    for found in contents.findings.clusters:
        places = evenly(np.array(contents.listed[found.id]), REMEMBERED)
        sample = {tidy(one.text): not one.intent for one in (contents.entries[n] for n in places)}
        entry = catalogue.entries.get(found.id) or Entry(found.id, found.name)
        name = entry.proposed or entry.name
        sightings.append(
            Sighting(
                found.id, run, name, sample, found.share, found.weak, found.merged, entry.parent
            )
        )
    return sightings


class Standing:
    """A message is where a person has put its text, or else in the group that it was found in."""

    def __init__(self, contents: Contents, keys: list[str], catalogue: Catalogue, run: str) -> None:
        self._catalogue = catalogue
        self._known = {
            entry.id
            for one in contents.findings.intents
            if (entry := catalogue.standing_for(one.id, one.name))
        } - contents.listed.keys()
        self.homes: dict[int, str] = {}  # each message's own entry, before any merge
        self.labels: dict[int, str] = {}  # of those that are examples of something else
        self._dropped: set[int] = set()
        self._examples: set[int] = set()
        found_in = {one: id for id, listed in contents.listed.items() for one in listed}
        same = defaultdict(list)
        for utterance in catalogue.records.with_keys(set(keys)):
            same[utterance.key].append(utterance)

        removed: dict[int, Utterance] = {}
        for message, id in found_in.items():
            self.homes[message] = id
            text = tidy(contents.entries[message].text)
            if not (
                held := sorted(same[keys[message]], key=lambda u: (u.text != text, not u.live))
            ):
                continue
            if label := self._label_from_elsewhere(held, id):
                self.labels[message] = label
                self._dropped.add(message)
            elif not held[0].live:
                removed[message] = held[0]
            elif held[0].entry and held[0].entry not in self._known:
                self.homes[message] = held[0].entry
                if held[0].role == "example":
                    self._examples.add(message)
        self._present = {*contents.listed, *self.homes.values()}
        for message, utterance in removed.items():
            self._settle_removed(message, utterance, run)
        self.groups = self._groups(found_in)

    def group(self, id: str) -> ReviewedCandidate:
        if id in self.groups:
            return self.groups[id]
        if id in self._catalogue.entries and (holder := self.groups.get(self.shown_under(id))):
            raise InputError(f"{self._catalogue.entry(id).name} was merged into {holder.name}.")
        raise InputError(f"This run has no candidate {id!r}.")

    def shown_under(self, id: str) -> str:
        """An entry that has gone into an intent from outside this run is still shown itself."""
        chain = list(self._catalogue.chain(id))
        if chain[-1].status == "candidate":
            return chain[-1].id
        return next((one.id for one in reversed(chain) if one.id in self._present), id)

    def _label_from_elsewhere(self, held: list[Utterance], found_in: str) -> str | None:
        """A decision on a whole group must not overrule a correction, an import or the model."""
        for one in held:
            is_own = one.entry == found_in or (one.source == "run" and one.entry not in self._known)
            if not is_own and (label := self._catalogue.label(one)):
                return label
        return None

    def _settle_removed(self, message: int, utterance: Utterance, run: str) -> None:
        """It is dropped from the entry that it was removed from, and free to join any other."""
        entry, holder = utterance.entry, self._catalogue.holder
        if entry and entry not in self._known and (entry in self._present or utterance.run == run):
            self.homes[message] = entry
            self._present.add(entry)
            self._dropped.add(message)
        elif entry and holder(entry).id == holder(self.homes[message]).id:
            self._dropped.add(message)

    def _groups(self, found_in: dict[int, str]) -> dict[str, ReviewedCandidate]:
        shown = {id: self.shown_under(id) for id in self._present}
        members: dict[str, list[int]] = {id: [] for id in found_in.values()}
        for message, home in self.homes.items():
            members.setdefault(shown[home], []).append(message)
        return {
            id: self._group(id, sorted(own, key=lambda one: found_in[one] != id), found_in)
            for id, own in members.items()
            if own
        }

    def _group(self, id: str, messages: list[int], found_in: dict[int, str]) -> ReviewedCandidate:
        entry, holder = self._catalogue.entry(id), self._catalogue.holder(id)
        verdict: Verdict = "open" if holder.status == "candidate" else "rejected"
        if holder.status == "intent":
            verdict = "accepted" if holder.id == id else "added"
        return ReviewedCandidate(
            id=id,
            name=entry.name,
            messages=tuple(messages),
            sources=tuple(dict.fromkeys(found_in[one] for one in messages)),
            verdict=verdict,
            target=holder.name if verdict == "added" else None,
            renamed=entry.proposed is not None,
            dropped=frozenset(self._dropped.intersection(messages)),
            examples=frozenset(self._examples.intersection(messages)),
            change=entry.change,
        )

"""What a person can do to entries and examples. Each function adds to an edit."""

import secrets
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import StringConstraints

from intentry.catalogue.items import Entry, Utterance
from intentry.catalogue.sameness import tidy
from intentry.catalogue.state import Edit
from intentry.data.records import OUT_OF_SCOPE, Example
from intentry.data.tally import counted
from intentry.entities import mask_example
from intentry.errors import InputError, NotFoundError

_NO_CONTROLS = r"^[^\x00-\x1f\x7f-\x9f]*$"
EntryName = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=100, pattern=_NO_CONTROLS),
]
OwnStatus = Literal["intent", "candidate", "rejected"]
_NAMED_IN_A_SUMMARY = 3


def masked_examples(examples: Iterable[Example]) -> list[Example]:
    """As a catalogue takes them. Do it before a transaction, since it is most of the work."""
    return [_tidied(mask_example(one)) for one in examples]


def new_entry_id() -> str:
    return secrets.token_hex(6)


def create_intent(edit: Edit, name: str) -> Entry:
    return edit.put(replace(edit.named(Entry(new_entry_id(), name), name), status="intent"))


def rename(edit: Edit, id: str, name: str) -> str:
    earlier = edit.entry(id)
    edit.put(edit.named(earlier, name))
    if earlier.status == "candidate":
        _keep_messages(edit, id, as_examples=False)
    return f"Renamed {earlier.name} to {name}"


def set_status(edit: Edit, id: str, status: OwnStatus) -> str:
    """Accept, reject, delete or restore. A deleted intent is a rejected entry."""
    earlier = edit.entry(id)
    if earlier.status == status:
        raise InputError(f"{earlier.name} already has the status {status}.")
    entry = edit.named(earlier, earlier.name) if status == "intent" else earlier
    edit.put(replace(entry, status=status, into=None, withdrawn=False, successor=None))
    if earlier.withdrawn and status == "intent":
        for one in edit.catalogue.records.utterances([id]):
            went_with_it = one.role == "removed" and one.change == earlier.since
            if went_with_it and not any(other.live for other in edit.same(one.key)):
                edit.update(replace(one, role="example"))
    elif earlier.status != "intent":
        _keep_messages(edit, id, as_examples=status == "intent")
    if status == "rejected":
        return f"{'Deleted' if earlier.status == 'intent' else 'Rejected'} {earlier.name}"
    if earlier.status in ("rejected", "merged"):
        return f"Restored {earlier.name}"
    return f"{'Accepted' if status == 'intent' else 'Reopened'} {earlier.name}"


def merge(edit: Edit, id: str, into: str) -> str:
    entry, target = edit.entry(id), edit.holder(into)
    if id in (link.id for link in edit.catalogue.chain(into)):
        raise InputError(f"{entry.name} cannot be merged into itself.")
    if target.status == "rejected":
        raise InputError(f"{target.name} is rejected. Restore it first.")
    if entry.status == "intent" and target.status != "intent":
        raise InputError(f"{target.name} is only a candidate. Merge it into {entry.name} instead.")
    edit.put(replace(entry, status="merged", into=target.id, withdrawn=False, successor=None))
    if target.status == "candidate":
        _keep_messages(edit, target.id, as_examples=False)
    if entry.status != "intent":
        _keep_messages(edit, id, as_examples=target.status == "intent")
    return f"Merged {entry.name} into {target.name}"


def label(
    edit: Edit, examples: Sequence[Example], create: bool = False
) -> tuple[list[Utterance], str]:
    """Add masked examples, or relabel the texts that are there. Returns them, and a summary.

    With `create`, the intents that they name and the catalogue lacks are made too.
    """
    catalogue, intents = edit.catalogue, dict(edit.catalogue.intents)
    keys = [catalogue.key_of(one.text) for one in examples]
    edit.load(keys)
    labels: dict[str, str | None] = {}
    placed = []
    for number, (example, key) in enumerate(zip(examples, keys, strict=True), 1):
        name = None if example.intent == OUT_OF_SCOPE else example.intent
        if not example.text:
            raise InputError(f"Example {number} has no text.")
        if labels.setdefault(key, name) != name:
            raise InputError(f"Example {number} repeats an earlier text under another label.")
        if create and name is not None and name not in intents:
            intents[name] = create_intent(edit, name)
        if name is not None and name not in intents:
            raise InputError(
                f"Example {number} is labelled {name[:100]!r}, but there is no such intent. "
                "Create it first, or use null for out of scope."
            )
        entry = intents[name].id if name is not None else None
        for one in edit.same(key):  # one that came with a merged entry stays with that
            if one.change < edit.number and catalogue.label(one) == (name or OUT_OF_SCOPE):
                entry = one.entry
        placed.append(edit.place(example.text, entry, "example", "correction"))
    names = Counter(name or OUT_OF_SCOPE for name in labels.values())
    return placed, f"Labelled {counted(len(labels), 'text')} as {listed(names)}"


def label_message(
    edit: Edit, masked: str, intent: str | None, create: bool, run: str | None
) -> str:
    """Make a live message an example. With `create`, of a new intent."""
    entry = None
    if intent and create:
        entry = create_intent(edit, intent).id
    elif intent and intent != OUT_OF_SCOPE:
        if intent not in edit.catalogue.intents:
            raise InputError(f"There is no intent {intent[:100]!r}. Choose another, or create it.")
        entry = edit.catalogue.intents[intent].id
    edit.place(masked, entry, "example", "correction", run)
    name = f"the new intent {intent}" if entry and create else intent
    return f"Labelled a message as {name or OUT_OF_SCOPE}"


def remove_example(edit: Edit, id: int) -> str:
    """Its other spellings under that label go too."""
    catalogue = edit.catalogue
    found = catalogue.records.utterance(id)
    if found is None or found.role not in ("example", "set_aside"):
        raise NotFoundError(f"There is no example {id}.")
    holder = found.entry and catalogue.holder(found.entry)
    for one in edit.same(found.key):
        if one.role == found.role and (one.entry and catalogue.holder(one.entry)) == holder:
            edit.update(replace(one, role="removed"))
    return f"Removed an example of {holder.name if isinstance(holder, Entry) else OUT_OF_SCOPE}"


def listed(names: Iterable[str]) -> str:
    names = list(names)
    rest = len(names) - _NAMED_IN_A_SUMMARY
    return ", ".join(names[:_NAMED_IN_A_SUMMARY]) + (f" and {rest:,} more" if rest > 0 else "")


def _tidied(example: Example) -> Example:
    text, annotations = tidy(example.text), []
    shift = example.text.replace("\0", " ").find(text)
    for one in example.annotations:
        start, end = max(one.start - shift, 0), min(one.end - shift, len(text))
        if start < end:
            annotations.append(replace(one, start=start, end=end))
    intent = example.intent and example.intent.replace("\0", " ")
    return Example(text, intent, example.location, tuple(annotations))


def _keep_messages(edit: Edit, id: str, *, as_examples: bool) -> None:
    """A decision outlives the run, so the candidate's sample is kept if nothing else of it is."""
    catalogue = edit.catalogue
    family = catalogue.family(id)
    own = [one for one in catalogue.records.utterances(family) if one.live]
    if not own and (seen := catalogue.sightings.get(id)):
        edit.load(map(catalogue.key_of, seen.messages))
        for text, unanswered in seen.messages.items():
            key = catalogue.key_of(text)
            if all(one.change == edit.number for one in edit.same(key)):
                own.append(edit.place(text, id, "member", "run", seen.run, unanswered))
    if as_examples and all(one.role == "member" for one in own):
        edit.load(one.key for one in own)
        for one in own:
            edit.update(replace(one, role="example"))

"""A catalogue's entries: its intents and candidates."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Self

from fastapi import Path, Query
from pydantic import BaseModel, Field, model_validator

from intentry.catalogue import edits
from intentry.catalogue.edits import EntryName, OwnStatus
from intentry.catalogue.items import Entry, Status
from intentry.catalogue.state import Edit
from intentry.errors import ConflictError
from intentry_service.bots.managed_bot import ManagedBot
from intentry_service.routes.changes import ChangeView, change_view
from intentry_service.routes.dependencies import CurrentBot, Reviewer
from intentry_service.routes.schemas import Strict
from intentry_service.routes.table import RouteTable
from intentry_service.store.browsing import Learnt, StoredCatalogue

router = RouteTable("Catalogue")
EntryId = Annotated[str, Path(max_length=200)]


class EntryView(BaseModel):
    id: str
    name: str
    status: Status
    merged_into: str | None  # an id
    examples: int  # with those of the entries that were merged into it
    set_aside: int  # examples that are kept, but not learnt
    withdrawn: bool  # it is rejected because an export no longer had it
    likely_renamed_to: str | None  # an id: merge it into that one if so
    change: int  # the last change to it that stands; 0 if a run has only proposed it
    pending: bool  # the served model does not yet have it as it is here


class EntryList(BaseModel):
    revision: int
    intents: list[EntryView]
    out_of_scope: int  # examples


class EntryReply(EntryView):
    made: ChangeView


class NewIntent(Strict):
    name: EntryName
    reviewer: Reviewer = None


class EntryPatch(Strict):
    name: EntryName | None = None
    status: OwnStatus | None = Field(None, description="Accepts, rejects or restores it.")
    merge_into: str | None = Field(None, max_length=200, description="Another entry's id.")
    change: int | None = Field(None, description="Refuse, unless this is still its last change.")
    reviewer: Reviewer = None

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if bool(self.merge_into) == bool(self.name or self.status):
            raise ValueError('Give "name", "status" or both, or else "merge_into"')
        return self


@router.get("/intents")
def list_intents(
    bot: CurrentBot,
    status: Status | None = None,
    q: Annotated[str, Query(max_length=200, description="Part of a name.")] = "",
) -> EntryList:
    """By name."""
    learnt = bot.models.learnt()
    with bot.catalogue.reading() as catalogue:
        entries = [
            one
            for one in catalogue.entries.values()
            if status in (None, one.status) and q.casefold() in one.name.casefold()
        ]
        entries.sort(key=lambda one: (one.name, one.id))
        counts = catalogue.example_counts()
        views = _views(catalogue, learnt, entries, counts)
        return EntryList(revision=catalogue.revision, intents=views, out_of_scope=counts[0][None])


@router.get("/intents/{id}")
def get_intent(id: EntryId, bot: CurrentBot) -> EntryView:
    learnt = bot.models.learnt()
    with bot.catalogue.reading() as catalogue:
        return _views(catalogue, learnt, [catalogue.entry(id)])[0]


@router.post("/intents", status_code=201)
def create_intent(body: NewIntent, bot: CurrentBot) -> EntryReply:
    """A model learns it once it has examples."""
    learnt = bot.models.learnt()
    with bot.catalogue.editing() as catalogue:
        edit = Edit(catalogue)
        id = edits.create_intent(edit, body.name).id
        return _commit(catalogue, learnt, edit, id, f"Created {body.name}", body.reviewer)


@router.patch("/intents/{id}")
def change_intent(id: EntryId, body: EntryPatch, bot: CurrentBot) -> EntryReply:
    """Rename, merge, accept, reject or restore it."""
    return _patch(bot, id, body)


@router.delete("/intents/{id}")
def delete_intent(id: EntryId, bot: CurrentBot, reviewer: Reviewer = None) -> EntryReply:
    """It becomes `rejected`: no run proposes it again, and its examples are set aside."""
    return _patch(bot, id, EntryPatch.model_validate({"status": "rejected", "reviewer": reviewer}))


def _patch(bot: ManagedBot, id: str, patch: EntryPatch) -> EntryReply:
    learnt = bot.models.learnt()
    with bot.catalogue.editing() as catalogue:
        entry, edit, done = catalogue.entry(id), Edit(catalogue), []
        if patch.change not in (None, entry.change):
            raise ConflictError(f"Someone has changed {entry.name} since. Look at it again.")
        if patch.name:
            done.append(edits.rename(edit, id, patch.name))
        if patch.status and (patch.status != entry.status or not done):
            done.append(edits.set_status(edit, id, patch.status))
        if patch.merge_into:
            done.append(edits.merge(edit, id, patch.merge_into))
        return _commit(catalogue, learnt, edit, id, ". ".join(done), patch.reviewer)


def _commit(
    catalogue: StoredCatalogue, learnt: Learnt, edit: Edit, id: str, summary: str, by: str | None
) -> EntryReply:
    change = catalogue.commit(edit, "edit", summary, by)
    [view] = _views(catalogue, learnt, [catalogue.entry(id)])
    return EntryReply(**dict(view), made=change_view(catalogue, learnt, change))


def _views(
    catalogue: StoredCatalogue,
    learnt: Learnt,
    entries: Sequence[Entry],
    counts: tuple[Counter[str | None], Counter[str | None]] | None = None,
) -> list[EntryView]:
    examples, set_aside = counts or catalogue.example_counts()
    pending, served = catalogue.pending_entries(learnt), set(learnt.intents)

    def view(entry: Entry) -> EntryView:
        is_missing = (
            entry.status == "intent" and examples[entry.id] > 0 and entry.name not in served
        )
        return EntryView(
            id=entry.id,
            name=entry.name,
            status=entry.status,
            merged_into=entry.into,
            examples=examples[entry.id],
            set_aside=set_aside[entry.id],
            withdrawn=entry.withdrawn,
            likely_renamed_to=entry.successor,
            change=entry.change,
            pending=is_missing or entry.id in pending,
        )

    return list(map(view, entries))

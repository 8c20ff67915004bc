"""The history of a catalogue, and undo."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated

from fastapi import Query
from pydantic import BaseModel

from intentry.catalogue.items import Change, ChangeKind
from intentry.errors import NotFoundError
from intentry_service.jobs.job_runner import JOB_ID
from intentry_service.routes.dependencies import LARGEST_NUMBER, CurrentBot, Limit, Number, Reviewer
from intentry_service.routes.schemas import Strict
from intentry_service.routes.table import RouteTable
from intentry_service.store.browsing import Learnt, StoredCatalogue
from intentry_service.store.runs import record_undo
from intentry_service.store.tables import utterances

router = RouteTable("Catalogue")
_TEXTS_SHOWN = 5


class ChangedText(BaseModel):
    text: str
    removed: bool


class ChangeView(BaseModel):
    id: int
    kind: ChangeKind
    summary: str
    time: datetime
    reviewer: str | None
    run: str | None  # of a decision
    entries: list[str]  # ids of the intents and candidates that it touched
    texts: list[ChangedText]  # the first few that it labelled or removed, and that are still so
    undoes: int | None
    undone_by: int | None
    can_undo: bool
    pending: bool  # the served model has yet to learn it


class ChangeList(BaseModel):
    revision: int
    pending: int  # changes in all
    changes: list[ChangeView]


class ChangeReply(BaseModel):
    change: ChangeView


class UndoRequest(Strict):
    reviewer: Reviewer = None


def change_views(
    catalogue: StoredCatalogue, learnt: Learnt, changes: Sequence[Change]
) -> list[ChangeView]:
    undoable, pending = (
        catalogue.can_undo(changes),
        catalogue.pending(learnt, [c.id for c in changes]),
    )
    return [
        ChangeView(
            id=change.id,
            kind=change.kind,
            summary=change.summary,
            time=datetime.fromtimestamp(change.time, UTC),
            reviewer=change.reviewer,
            run=change.run,
            entries=change.entries,
            texts=_texts(catalogue, change),
            undoes=change.undoes,
            undone_by=change.undone_by,
            can_undo=change.id in undoable,
            pending=change.id in pending,
        )
        for change in changes
    ]


def _texts(catalogue: StoredCatalogue, change: Change) -> list[ChangedText]:
    """Read from the examples, since the history keeps no text that an erasure would miss."""
    if change.kind not in ("decision", "edit") or change.undone_by:
        return []
    records, table = catalogue.records, utterances.c
    query = records.select(utterances, table.text, table.role)
    query = query.where(table.change == change.id, table.role != "member")
    rows = records.connection.execute(query.order_by(table.id).limit(_TEXTS_SHOWN))
    return [ChangedText(text=text, removed=role == "removed") for text, role in rows]


def change_view(catalogue: StoredCatalogue, learnt: Learnt, change: Change) -> ChangeView:
    return change_views(catalogue, learnt, [change])[0]


@router.get("/changes")
def list_changes(
    bot: CurrentBot,
    before: Annotated[int | None, Query(ge=1, le=LARGEST_NUMBER)] = None,
    run: Annotated[str | None, Query(pattern=JOB_ID)] = None,
    limit: Limit = 100,
) -> ChangeList:
    """The newest first. For the next page, give the last one's id as `before`."""
    learnt = bot.models.learnt()
    with bot.catalogue.reading() as catalogue:
        views = change_views(catalogue, learnt, catalogue.history(before, run, limit))
        pending = catalogue.pending_count(learnt)
        return ChangeList(revision=catalogue.revision, pending=pending, changes=views)


@router.get("/changes/{id}")
def get_change(id: Number, bot: CurrentBot) -> ChangeView:
    learnt = bot.models.learnt()
    with bot.catalogue.reading() as catalogue:
        if change := catalogue.records.change(id):
            return change_view(catalogue, learnt, change)
    raise NotFoundError(f"There is no change {id}. GET /changes lists them.")


@router.post("/changes/{id}/undo")
def undo_change(id: Number, bot: CurrentBot, body: UndoRequest | None = None) -> ChangeReply:
    """409 if a later change depends on it."""
    learnt = bot.models.learnt()
    with bot.catalogue.editing() as catalogue:
        undo = catalogue.undo(id, body.reviewer if body else None)
        record_undo(catalogue.records, undo)
        return ChangeReply(change=change_view(catalogue, learnt, undo))

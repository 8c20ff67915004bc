"""The messages most worth a label, and what the labels say about the bot."""

import time
from datetime import UTC, datetime
from typing import Annotated, get_args

from fastapi import Path, Query
from pydantic import BaseModel, Field

from intentry.catalogue import edits
from intentry.catalogue.state import Edit
from intentry.data.records import OUT_OF_SCOPE
from intentry.detection.results import Ranked, Reason
from intentry.errors import ConflictError, NotFoundError
from intentry.live.inbox import Inbox, Item, Why
from intentry.live.quality import LiveQuality, live_quality
from intentry_service.bots.managed_bot import ManagedBot
from intentry_service.routes.changes import ChangeReply, change_view
from intentry_service.routes.dependencies import CurrentBot, Reviewer, WorkerContext
from intentry_service.routes.schemas import Strict
from intentry_service.routes.table import RouteTable
from intentry_service.store.inbox import StoredInbox

router = RouteTable("Live traffic")
_MOST_COPIES, _COPIES_SHOWN = 50, 5
# Why it is listed, and then the ids of its message and of its copies.
ItemId = Annotated[
    str, Path(pattern=rf"^({'|'.join(get_args(Why))})(-[0-9]{{1,18}}){{1,{_MOST_COPIES + 1}}}$")
]


class AnswerView(BaseModel):
    intent: str | None
    confidence: float
    reason: Reason | None


class ItemView(BaseModel):
    id: str
    text: str
    count: int  # messages that it stands for
    variants: list[str]  # some that are worded otherwise
    why: Why
    guess: str | None  # the feedback's intent, or else the answer's; null is out of scope
    has_guess: bool  # false if feedback says only that the answer is wrong
    answer: AnswerView  # the served model's, under today's names
    ranking: list[Ranked]
    last_seen: datetime
    run: str | None


class InboxView(BaseModel):
    capture: bool
    messages: int  # the recent ones that were looked at
    waiting: int  # wordings among them that have no label
    items: list[ItemView]


class ItemLabel(Strict):
    intent: edits.EntryName | None = Field(description="Its name, or null for out of scope.")
    create: bool = Field(False, description="Make that intent, in the same change.")
    reviewer: Reviewer = None


@router.get("/inbox")
def list_inbox(
    bot: CurrentBot, context: WorkerContext, limit: Annotated[int, Query(ge=1, le=200)] = 30
) -> InboxView:
    """From feedback, captured traffic and uploaded logs. Near-copies are one item."""
    detector = context.model(bot.name).detector
    with bot.catalogue.reading() as catalogue:
        stored = StoredInbox(catalogue)
        recent, settled = stored.recent(), stored.count_settled()
        inbox = Inbox(stored.waiting(recent), stored.waiting(stored.drawn()))
        today = {
            name: entry.name
            for name, id in detector.bundle.intent_ids.items()
            if (entry := catalogue.standing_for(id, name))
        }
    return InboxView(
        capture=bool(bot.registry.settings().capture),
        messages=len(recent),
        waiting=len(inbox),
        items=[_view(item, today) for item in inbox.items(detector, limit, settled)],
    )


@router.post("/inbox/{id}")
def label_item(id: ItemId, body: ItemLabel, bot: CurrentBot) -> ChangeReply:
    """Its text becomes an example. 409 if it has been settled since the list was fetched."""
    return _settle(bot, id, body, body.reviewer)


@router.delete("/inbox/{id}")
def dismiss_item(id: ItemId, bot: CurrentBot, reviewer: Reviewer = None) -> ChangeReply:
    """It leaves the inbox with no label. That can be undone like any change."""
    return _settle(bot, id, None, reviewer)


@router.get("/quality")
def get_quality(bot: CurrentBot, days: Annotated[int, Query(ge=1, le=3660)] = 30) -> LiveQuality:
    """From the messages that the inbox drew at random, and the answers that they got then."""
    with bot.catalogue.reading() as catalogue:
        return live_quality(StoredInbox(catalogue).drawn_answers(), time.time(), days)


def _settle(bot: ManagedBot, id: str, label: ItemLabel | None, reviewer: str | None) -> ChangeReply:
    reason, *numbers = id.split("-")
    why, ids = next(one for one in get_args(Why) if one == reason), list(map(int, numbers))
    learnt = bot.models.learnt()
    with bot.catalogue.editing() as catalogue:
        inbox, edit = StoredInbox(catalogue), Edit(catalogue)
        rows = inbox.with_ids(ids)
        if (message := rows.get(ids[0])) is None:
            raise NotFoundError("That message has expired or been erased. Fetch the inbox again.")
        waiting = {one.id for one in inbox.waiting(list(rows.values()))}
        if message.id not in waiting:
            raise ConflictError("That message has just been settled. Fetch the inbox again.")
        repeats = inbox.repeats_before(message) if why == "random" else []
        summary = "Dismissed a message in the inbox"
        if label:
            summary = edits.label_message(
                edit, message.text, label.intent, label.create, message.run
            )
        change = catalogue.commit(edit, "edit", summary, reviewer)
        copies = [rows[one] for one in waiting]
        inbox.settle(change, why, message, copies, repeats, labelled=label is not None)
        return ChangeReply(change=change_view(catalogue, learnt, change))


def _view(item: Item, today: dict[str, str]) -> ItemView:
    message, result, copies = item.message, item.result, item.copies[:_MOST_COPIES]
    answer = today.get(result.intent or "")
    guess = message.suggestion or answer
    ranking: dict[str, float] = {}
    for one in result.ranking:
        if name := today.get(one.intent):
            ranking[name] = ranking.get(name, 0) + one.confidence
    return ItemView(
        id="-".join(map(str, [item.why, message.id, *(one.id for one in copies)])),
        text=message.text,
        count=item.count,
        variants=[one.text for one in copies[:_COPIES_SHOWN]],
        why=item.why,
        guess=None if guess == OUT_OF_SCOPE else guess,
        has_guess=message.feedback != "wrong" or message.suggestion is not None,
        answer=AnswerView(intent=answer, confidence=result.confidence, reason=result.reason),
        ranking=[Ranked(*pair) for pair in ranking.items()],
        last_seen=datetime.fromtimestamp(item.last_seen, UTC),
        run=message.run,
    )

"""Live traffic: what was captured, feedback on it, discovery in it, and erasing it."""

import hmac
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Self

import sqlalchemy as sa
from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import AwareDatetime, BaseModel, Field, TypeAdapter, model_validator

from intentry.catalogue.remasking import remasked_text
from intentry.catalogue.sameness import masked_key, tidy
from intentry.data.records import OUT_OF_SCOPE
from intentry.errors import InputError
from intentry_service.errors import ApiError
from intentry_service.jobs.discovering import traffic_job
from intentry_service.jobs.job_runner import JobRunner
from intentry_service.jobs.traffic_erasure import Erased, TrafficEraser
from intentry_service.routes.dependencies import (
    CurrentBot,
    CurrentCaller,
    Label,
    Limit,
    Reviewer,
    StartedServices,
)
from intentry_service.routes.jobs import IdempotencyKey, JobReply
from intentry_service.routes.schemas import ConversationId, Strict
from intentry_service.routes.table import RouteTable
from intentry_service.store.answered import Answered
from intentry_service.store.inbox import StoredInbox
from intentry_service.store.tables import messages
from intentry_service.store.traffic import Span, add_messages

router = RouteTable("Live traffic")
_CAPTURED = TypeAdapter(dict[str, list[Answered]])
_Text = Annotated[str, Field(min_length=1, max_length=100_000)]


class MessageView(BaseModel):
    id: int
    time: datetime
    text: str  # masked
    intent: str | None  # under today's name
    reason: str | None
    confidence: float
    model: str
    label: str | None  # if its text is an example: of this intent, or out_of_scope


class MessageList(BaseModel):
    messages: list[MessageView]


class FeedbackRequest(Strict):
    text: _Text
    correct: bool = Field(description="Whether /detect's answer to it was right.")
    intent: Label | None = Field(None, description="The right intent, or out_of_scope, if known.")
    conversation_id: ConversationId = None


class FeedbackReply(BaseModel):
    status: str = "waiting for a reviewer"


class SpanRequest(Strict):
    since: AwareDatetime | None = Field(
        default=None, description="By default, the earliest that is kept."
    )
    until: AwareDatetime | None = Field(default=None, description="By default, now.")


class EraseRequest(Strict):
    """Either `conversation_id` or `text`."""

    conversation_id: ConversationId = None
    text: _Text | None = None
    reviewer: Reviewer = None

    @model_validator(mode="after")
    def _has_subject(self) -> Self:
        return self.require_one_of("conversation_id", "text")


@router.get("/traffic")
def list_traffic(
    bot: CurrentBot,
    q: Annotated[str, Query(max_length=200, description="Words that the text has.")] = "",
    intent: Annotated[Label | None, Query(description="A name, or out_of_scope.")] = None,
    before: Annotated[int | None, Query(ge=1, lt=2**63)] = None,
    limit: Limit = 100,
) -> MessageList:
    """Captured messages, the newest first. For the next page, give the last id as `before`."""
    with bot.catalogue.reading() as catalogue:
        condition: sa.ColumnElement[bool] = sa.true()
        if intent == OUT_OF_SCOPE:
            condition = messages.c.intent.is_(None)
        elif intent:
            family = catalogue.family(found.id) if (found := catalogue.intents.get(intent)) else []
            condition = messages.c.entry.in_(family) | (messages.c.intent == intent)
        inbox = StoredInbox(catalogue)
        rows = bot.traffic.page(tidy(bot.mask(q)), before, limit, condition)
        held = catalogue.records.with_keys({masked_key(row.text) for row in rows})
        labels = {one.key: label for one in held if (label := catalogue.label(one))}
        views = [
            MessageView(
                id=row.id,
                time=datetime.fromtimestamp(row.time, UTC),
                text=row.text,
                intent=inbox.name_today(row),
                reason=row.reason,
                confidence=row.confidence,
                model=row.model,
                label=labels.get(masked_key(row.text)),
            )
            for row in rows
        ]
    return MessageList(messages=views)


@router.post("/feedback", role="client", status_code=202, frequent=True)
def give_feedback(
    body: FeedbackRequest, bot: CurrentBot, services: StartedServices
) -> FeedbackReply:
    """It waits in the inbox. No model learns from it until a reviewer has labelled it."""
    if not (text := tidy(bot.mask(body.text))):
        raise InputError("The text is blank. Send the message that /detect was given.")
    secret, id = services.runner.secret, body.conversation_id
    conversation = secret.hashed(bot.name, id) if id else None
    served = bot.models.served_bundle() if body.intent else None
    ids = served.intent_ids if served else {}
    with bot.catalogue.editing() as catalogue:
        entry = None
        if body.intent and body.intent != OUT_OF_SCOPE:
            found = catalogue.intents.get(body.intent)
            if not (entry := found.id if found else ids.get(body.intent)):
                raise InputError(
                    f"The bot has no intent {body.intent!r}. Give the name of one, or "
                    f'"{OUT_OF_SCOPE}", or leave "intent" out.'
                )
        row = Answered(time.time(), text, conversation, None, body.intent, entry, None, 0, 0)
        verdict = {"feedback": "right" if body.correct else "wrong", "revision": catalogue.revision}
        add_messages(catalogue.records, "feedback", [row], **verdict)
    return FeedbackReply()


@router.post("/traffic/discover", status_code=202)
def discover_in_traffic(
    response: Response,
    services: StartedServices,
    bot: CurrentBot,
    caller: CurrentCaller,
    body: SpanRequest | None = None,
    idempotency_key: IdempotencyKey = None,
) -> JobReply:
    """Start discovery in a span of the captured traffic."""
    body = body or SpanRequest()
    until = body.until.timestamp() if body.until else time.time()
    since = bot.traffic.earliest(Span(body.since.timestamp() if body.since else 0, until))
    if since is None:
        advice = "Choose another span." if bot.registry.settings().capture else "Turn capture on."
        raise ApiError(409, "no_traffic", f"No message was captured in that time. {advice}")
    job = traffic_job(bot.name, Span(since, until), body.model_dump_json(), idempotency_key)
    job = services.queue.submit(job)
    response.headers["Location"] = f"{caller.prefix}/discover/jobs/{job.id}"
    return JobReply.of(job, caller.prefix)


@router.post("/traffic/erase")
def erase_traffic(body: EraseRequest, bot: CurrentBot, services: StartedServices) -> Erased:
    """For good, with the examples, runs and models that came from it."""
    runner = services.runner
    eraser = TrafficEraser(runner, services.queue, bot, body.reviewer)
    if body.conversation_id:
        return eraser.erase_conversation(runner.secret.hashed(bot.name, body.conversation_id))
    return eraser.erase_text(masked_key(bot.mask(body.text or "")))


@router.post(
    "/captured",
    role="anyone",  # it takes the token of the /detect processes, before it reads its body
    belongs_to="everyone",
    limits="upload",
    frequent=True,
    status_code=204,
    include_in_schema=False,
)
async def take_captured(request: Request, services: StartedServices) -> None:
    expected = f"Bearer {services.runner.secret.token}".encode()
    if not hmac.compare_digest(request.headers.get("authorization", "").encode(), expected):
        raise ApiError(401, "unauthorized", "Only this service's /detect processes may call this.")
    await run_in_threadpool(_store, services.runner, await request.body())


def _store(runner: JobRunner, body: bytes) -> None:
    for name, rows in _CAPTURED.validate_json(body).items():
        with suppress(ApiError):  # the bot has just been deleted
            if (bot := runner.bot(name)).registry.settings().capture:
                # A /detect process learns of a new pattern only at its next poll.
                patterns = bot.registry.mask_patterns()
                bot.traffic.add_captured(
                    [row._replace(text=remasked_text(row.text, patterns)) for row in rows]
                )

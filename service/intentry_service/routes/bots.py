"""Listing, creating, configuring and deleting bots."""

from contextlib import suppress
from typing import Annotated, Literal

from fastapi import Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, ValidationError

from intentry.data.redaction.own_patterns import overlaid, patterns_by_name
from intentry.errors import BundleError, ConflictError, LimitError
from intentry_service.bots.bot_settings import BotSettings, EncoderName, NamerName
from intentry_service.bots.registry import NoModel, check_bot_name
from intentry_service.errors import ApiError, invalid_request
from intentry_service.jobs.deletion import clear_bot, delete_bot
from intentry_service.jobs.job_runner import new_job_id
from intentry_service.jobs.retraining import retraining_job
from intentry_service.middleware.caller import Caller
from intentry_service.routes import files
from intentry_service.routes.dependencies import (
    CurrentCaller,
    JobServices,
    Label,
    StartedServices,
    WorkerContext,
)
from intentry_service.routes.examples import ImportReply, merge_file
from intentry_service.routes.jobs import JobReply, submit_upload
from intentry_service.routes.schemas import Strict
from intentry_service.routes.table import RouteTable
from intentry_service.settings import DEFAULT_BOT

router = RouteTable("Bots", belongs_to="everyone")
BotInPath = Annotated[str, Path(max_length=200)]
MOST_BOTS = 1000
_LONGEST_JSON = 2**16


class BotView(BaseModel):
    name: str
    model: str | None  # the version that is being served
    given: bool  # the server was started with a model for it
    settings: BotSettings


class BotList(BaseModel):
    bots: list[BotView]


class NewBot(Strict):
    name: str = Field(max_length=200)
    settings: BotSettings = BotSettings()


class NewBotReply(BotView):
    imported: ImportReply | None = None
    job: JobReply | None = None  # the one that gives it its first model


class BotPatch(Strict):
    settings: BotSettings = Field(description="Those that are left out stay as they are.")


_NEW_BOT = {"type": "object", "required": ["name"], "properties": {"name": {"type": "string"}}}
_BODY = {"content": {"application/json": {"schema": _NEW_BOT}, **files.FILE}}


@router.get("/bots")
def list_bots(context: WorkerContext, caller: CurrentCaller) -> BotList:
    """Those that the key may use, by name."""
    views = []
    for name in filter(caller.may_use, context.bots.names()):
        with suppress(ApiError):  # it has just been deleted
            views.append(_view(context, name))
    return BotList(bots=views)


@router.post(
    "/bots",
    belongs_to="server",
    limits="upload",
    status_code=201,
    openapi_extra={"requestBody": _BODY},
)
async def create_bot(
    request: Request,
    response: Response,
    services: StartedServices,
    options: files.ReadingOptions,
    name: Annotated[str | None, Query(max_length=200)] = None,
    contains: Literal["examples", "log"] = "examples",
    encoder: EncoderName | None = None,
    namer: NamerName | None = None,
    calibration_folds: Annotated[int | None, Query(ge=1, le=5)] = None,
    mask: Annotated[
        list[str] | None, Query(description="NAME=REGEX, for the setting mask_patterns.")
    ] = None,
    intent_column: Label | None = None,
    out_of_scope: Annotated[list[Label] | None, Query(max_length=100)] = None,
) -> NewBotReply:
    """An empty bot from `{"name", "settings"}`. With `?name=`, the body may be an export or a log.

    A job then trains the bot's first model, and serves it.
    """
    runner, imported, job = services.runner, None, None
    if name is None:
        new = await _new_bot(request)
    else:
        patterns = overlaid({}, patterns_by_name(mask or ())) or None
        settings = BotSettings(
            encoder=encoder,
            namer=namer,
            calibration_folds=calibration_folds,
            mask_patterns=patterns,
        )
        new = NewBot(name=name, settings=settings)
    await run_in_threadpool(_check_name, services, new.name)
    reading, checksum, id = None, None, new_job_id()
    if name and contains == "examples":
        reading = await files.receive_examples(
            request, runner, DEFAULT_BOT, "the file", options, intent_column, out_of_scope
        )
    elif name:
        checksum = await files.receive(request, runner, id)
    try:
        await run_in_threadpool(_create, services, new)
    except BaseException:
        runner.delete_upload(id)
        raise
    if reading:
        bot = await run_in_threadpool(runner.bot, new.name)
        imported = await run_in_threadpool(merge_file, bot, reading, "the first export")
        job = await run_in_threadpool(services.queue.submit, retraining_job(new.name, True))
    elif checksum:
        job = await run_in_threadpool(
            submit_upload, services, id, new.name, "log", options.for_logs(), checksum
        )
    response.headers["Location"] = prefix = f"/bots/{new.name}"
    view = await run_in_threadpool(_view, runner.context, new.name)
    return NewBotReply(
        **dict(view), imported=imported, job=JobReply.of(job, prefix) if job else None
    )


@router.get("/bots/{bot}")
def get_bot(bot: BotInPath, context: WorkerContext, caller: CurrentCaller) -> BotView:
    _check_allowed(caller, bot)
    return _view(context, bot)


@router.patch("/bots/{bot}")
def configure_bot(
    bot: BotInPath, body: BotPatch, services: StartedServices, caller: CurrentCaller
) -> BotView:
    _check_allowed(caller, bot)
    runner = services.runner
    with runner.database.writing():  # as a lock
        registry = runner.context.bots.registry(bot)
        changed = {name: getattr(body.settings, name) for name in body.settings.model_fields_set}
        registry.configure(registry.settings().model_copy(update=changed))
    return _view(runner.context, bot)


@router.delete("/bots/{bot}", belongs_to="server", status_code=204)
def remove_bot(bot: BotInPath, services: StartedServices) -> None:
    """With its catalogue, runs, jobs and models, for good."""
    services.runner.context.bots.registry(bot)
    delete_bot(services.runner, services.queue, bot)


async def _new_bot(request: Request) -> NewBot:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > _LONGEST_JSON:
            raise LimitError("To make a bot from a file, give its name as /bots?name=NAME.")
    try:
        return NewBot.model_validate_json(body)
    except ValidationError as error:
        raise invalid_request(error.errors()) from None


def _check_name(services: JobServices, name: str) -> None:
    bots = services.runner.context.bots
    check_bot_name(name)
    if bots.exists(name):
        raise ConflictError(f"There is already a bot {name}. Choose another name.")
    if len(bots.names()) >= MOST_BOTS:
        raise ConflictError(f"A service may have {MOST_BOTS:,} bots. Delete one first.")


def _create(services: JobServices, new: NewBot) -> None:
    _check_name(services, new.name)
    clear_bot(services.runner, services.queue, new.name)  # what a cut-short deletion left
    with services.runner.database.writing():  # as a lock
        services.runner.context.bots.create(new.name, new.settings)


def _check_allowed(caller: Caller, bot: str) -> None:
    if not caller.may_use(bot):
        raise ApiError(403, "forbidden", "This key is for another bot.")


def _view(context: WorkerContext, name: str) -> BotView:
    registry, version = context.bots.registry(name), None
    with suppress(NoModel, BundleError):
        version = registry.wanted().version
    return BotView(name=name, model=version, given=registry.has_base, settings=registry.settings())

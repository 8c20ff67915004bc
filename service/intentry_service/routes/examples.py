"""A catalogue's examples: search, add, relabel, remove, import and export."""

from collections.abc import Collection, Iterable, Sequence
from itertools import groupby
from typing import Annotated, Self

from fastapi import Query, Request, Response
from pydantic import BaseModel, Field, TypeAdapter, ValidationError, model_validator

from intentry.catalogue import edits
from intentry.catalogue.importing import ImportReport
from intentry.catalogue.items import Origin, Utterance
from intentry.catalogue.remasking import remasked_examples
from intentry.catalogue.sameness import masked_key
from intentry.catalogue.snapshot import definitions_of, examples_of
from intentry.catalogue.state import Edit
from intentry.data.readers import Reading
from intentry.data.records import OUT_OF_SCOPE, Example
from intentry.data.writers import OutputFormat
from intentry.entities import mask_definitions
from intentry.errors import InputError, NotFoundError
from intentry_service.bots.managed_bot import ManagedBot
from intentry_service.errors import ApiError, check_count
from intentry_service.routes import clashes, files
from intentry_service.routes.changes import ChangeReply, ChangeView, change_view
from intentry_service.routes.dependencies import (
    LARGEST_NUMBER,
    CurrentBot,
    Label,
    Limit,
    Number,
    Reviewer,
    StartedServices,
)
from intentry_service.routes.schemas import Strict
from intentry_service.routes.table import RouteTable
from intentry_service.store.browsing import ExampleStatus, Learnt, StoredCatalogue

router = RouteTable("Catalogue")
router.include(clashes.router)
_MOST_AT_ONCE = 10_000
_ExampleId = Annotated[int, Field(ge=1, le=LARGEST_NUMBER)]
_ENTRY_NAME: TypeAdapter[str] = TypeAdapter(edits.EntryName)
_REPLACES = "The labels that you have seen on these texts. If one has another, the reply is 409."


class ExampleView(BaseModel):
    id: int
    text: str
    intent: str | None  # null is out of scope
    intent_id: str | None
    source: Origin
    run: str | None
    conflict: bool  # the same text has another label too
    pending: bool  # the served model has yet to learn it


class ExampleList(BaseModel):
    total: int
    examples: list[ExampleView]


class LabelledText(Strict):
    text: str
    intent: str | None = Field(description="An intent's name, or null for out of scope.")


class LabelRequest(Strict):
    examples: list[LabelledText] = Field(min_length=1, fail_fast=True)
    create: bool = Field(
        False, description="Make the intents that are missing, in the same change."
    )
    replaces: list[str] | None = Field(None, fail_fast=True, description=_REPLACES)
    reviewer: Reviewer = None

    @model_validator(mode="after")
    def _has_usable_names(self) -> Self:
        names = {one.intent for one in self.examples if self.create and one.intent is not None}
        if not all(map(_is_entry_name, names)):
            raise ValueError("A new intent's name should be one line of 1 to 100 characters")
        return self


class LabelReply(BaseModel):
    examples: list[ExampleView]  # one for each that was sent
    change: ChangeView | None  # null if they all had those labels already


class ImportReply(BaseModel):
    read: str
    report: ImportReport
    change: ChangeView | None  # null for a preview, and for a file that changes nothing


@router.get("/examples")
def list_examples(
    bot: CurrentBot,
    intent: Annotated[Label | None, Query(description="A name, an id or out_of_scope.")] = None,
    q: Annotated[str, Query(max_length=200, description="Words that the text has.")] = "",
    status: ExampleStatus = "active",
    source: Origin | None = None,
    conflicts: Annotated[bool, Query(description="Only texts that have two labels.")] = False,
    offset: Annotated[int, Query(ge=0, le=LARGEST_NUMBER)] = 0,
    limit: Limit = 100,
) -> ExampleList:
    """The newest first."""
    learnt, words = bot.models.learnt(), masked_key(bot.mask(q))
    with bot.catalogue.reading() as catalogue:
        entries = _entries_of(catalogue, intent) if intent else None
        page, total = catalogue.search(entries, words, status, source, conflicts, offset, limit)
        return ExampleList(total=total, examples=_views(catalogue, learnt, page))


@router.post("/examples", status_code=201)
def label_examples(body: LabelRequest, bot: CurrentBot) -> LabelReply:
    """Add them, or relabel a text that is there. It is one change, made whole or not at all."""
    check_count("examples", len(body.examples), _MOST_AT_ONCE, "Use POST /examples/import.")
    with bot.masking():
        examples = edits.masked_examples(Example(one.text, one.intent) for one in body.examples)
    learnt = bot.models.learnt()
    with bot.catalogue.editing() as catalogue:
        edit, made = Edit(catalogue), None
        if body.replaces is not None:
            for label, same in groupby(examples, lambda one: one.intent or OUT_OF_SCOPE):
                held = catalogue.records.with_keys({masked_key(one.text) for one in same})
                _check_labels(catalogue, held, {label, *body.replaces})
        placed, summary = edits.label(edit, examples, body.create)
        if edit.after.utterances:
            change = catalogue.commit(edit, "edit", summary, body.reviewer)
            made = change_view(catalogue, learnt, change)
        return LabelReply(examples=_views(catalogue, learnt, placed), change=made)


@router.post(
    "/examples/import", limits="upload", openapi_extra={"requestBody": {"content": files.FILE}}
)
async def import_examples(
    request: Request,
    bot: CurrentBot,
    services: StartedServices,
    options: files.ReadingOptions,
    name: Label = "the file",
    preview: Annotated[bool, Query(description="Only say what it would do.")] = False,
    whole: Annotated[
        bool | None,
        Query(
            description="Whether it is the bot's whole export, so that what it no longer has is "
            "removed. By default it is, if it has most of the last whole export's texts."
        ),
    ] = None,
    intent_column: Label | None = None,
    out_of_scope: Annotated[list[Label] | None, Query(max_length=100)] = None,
    reviewer: Reviewer = None,
) -> ImportReply:
    """Merge in a file of labelled examples, which is the body."""
    runner = services.runner
    reading = await files.receive_examples(
        request, runner, bot.name, name, options, intent_column, out_of_scope
    )
    if reading is None:
        raise InputError("The body is empty. Send a file of examples: curl --data-binary @FILE.")
    return await runner.context.executor.run(
        lambda _: merge_file(bot, reading, name, whole, preview, reviewer), bot.name
    )


@router.get("/examples/export", response_class=Response)
def export_examples(
    bot: CurrentBot, to: Annotated[OutputFormat, Query(alias="format")] = "csv"
) -> Response:
    """All that a model would learn, as CSV, Rasa YAML or JSON Lines."""
    with bot.catalogue.reading() as catalogue:
        examples = examples_of(catalogue, catalogue.records.utterances())
        definitions = definitions_of(catalogue)
    if patterns := bot.registry.mask_patterns():
        examples = remasked_examples(examples, patterns)
        definitions = mask_definitions(definitions, patterns)
    examples.sort(key=lambda one: one.intent or "")
    return files.exported(examples, to, "examples", definitions)


@router.delete("/examples/{id}")
def remove_example(id: Number, bot: CurrentBot, reviewer: Reviewer = None) -> ChangeReply:
    """It stays removed when its log is uploaded, or its export imported, again."""
    return remove_examples([id], bot, reviewer=reviewer)


@router.delete("/examples")
def remove_examples(
    ids: Annotated[list[_ExampleId], Query(alias="id", min_length=1, max_length=1000)],
    bot: CurrentBot,
    replaces: Annotated[list[str] | None, Query(description=_REPLACES)] = None,
    reviewer: Reviewer = None,
) -> ChangeReply:
    """Several, as one change."""
    learnt = bot.models.learnt()
    with bot.catalogue.editing() as catalogue:
        edit = Edit(catalogue)
        summaries = [edits.remove_example(edit, id) for id in dict.fromkeys(ids)]
        if replaces is not None:
            _check_labels(catalogue, filter(None, edit.before.utterances.values()), replaces)
        summary = f"Removed {len(summaries)} examples" if summaries[1:] else summaries[0]
        change = catalogue.commit(edit, "edit", summary, reviewer)
        return ChangeReply(change=change_view(catalogue, learnt, change))


def merge_file(
    bot: ManagedBot,
    reading: Reading[Example],
    name: str,
    whole: bool | None = None,
    preview: bool = False,
    reviewer: str | None = None,
) -> ImportReply:
    mask = bot.mask
    report, change = bot.catalogue.import_examples(
        list(reading),
        mask(name),
        definitions=reading.definitions,
        whole=whole,
        preview=preview,
        reviewer=reviewer,
    )
    learnt = bot.models.learnt()
    with bot.catalogue.reading() as catalogue:
        made = change_view(catalogue, learnt, change) if change else None
    return ImportReply(read=mask(reading.summary()), report=report, change=made)


def _is_entry_name(name: str) -> bool:
    try:
        return _ENTRY_NAME.validate_python(name) == name
    except ValidationError:
        return False


def _check_labels(
    catalogue: StoredCatalogue, held: Iterable[Utterance], seen: Collection[str]
) -> None:
    """So that nobody replaces a label that they have not seen."""
    labels = ((one.text, catalogue.label(one)) for one in held)
    if unseen := [(text, label) for text, label in labels if label and label not in seen]:
        text, label = unseen[0]
        others = f" {len(unseen) - 1} more have another label too." if len(unseen) > 1 else ""
        error = ApiError(409, "already_labelled", f"“{text[:200]}” is labelled {label}.{others}")
        error.choices = sorted({label for _, label in unseen})
        raise error


def _entries_of(catalogue: StoredCatalogue, intent: str) -> list[str | None]:
    if intent == OUT_OF_SCOPE:
        return [None]
    entry = catalogue.intents.get(intent) or catalogue.entries.get(intent)
    entry = entry or next((one for one in catalogue.entries.values() if one.name == intent), None)
    if entry is None:
        raise NotFoundError(f"There is no intent {intent!r}. GET /intents lists them.")
    return [*catalogue.family(entry.id)]


def _views(
    catalogue: StoredCatalogue, learnt: Learnt, examples: Sequence[Utterance]
) -> list[ExampleView]:
    conflicts = catalogue.in_conflict(examples)
    pending = catalogue.pending(learnt, {one.change for one in examples})

    def view(one: Utterance) -> ExampleView:
        holder = catalogue.holder(one.entry) if one.entry else None
        return ExampleView(
            id=one.id,
            text=one.text,
            intent=holder.name if holder else None,
            intent_id=holder.id if holder else None,
            source=one.source,
            run=one.run,
            conflict=one.key in conflicts,
            pending=one.change in pending,
        )

    return list(map(view, examples))

"""/discover, /name and /classify."""

from collections.abc import Callable
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from intentry.data.records import Example, LogRecord
from intentry.data.redaction import masking_with
from intentry.detection.results import Ranked
from intentry.discovery.discover import discover
from intentry.discovery.results import Assignment, Candidate, Coverage
from intentry.naming.classifier import Classifier
from intentry.naming.namer import Name
from intentry.progress import Progress
from intentry_service.errors import check_count
from intentry_service.routes.dependencies import CurrentCaller, WorkerContext
from intentry_service.routes.schemas import Strict, Texts, TopK
from intentry_service.routes.table import RouteTable

router = RouteTable("Intents")


class LogRow(BaseModel):
    """A row of a bot's log. Other fields are ignored."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    text: str
    timestamp: str | None = None
    conversation_id: str | None = None
    predicted_intent: str | None = None
    confidence: float | None = Field(None, ge=0, le=1)
    thumbs_up: bool | None = None


class DiscoverRequest(Strict):
    """Either `texts` or `records`."""

    texts: Texts | None = None
    records: Annotated[list[LogRow], Field(fail_fast=True)] | None = None
    top_k: TopK = Field(3, ge=1, description="How many nearest clusters to give each message")

    @model_validator(mode="after")
    def _has_input(self) -> Self:
        return self.require_one_of("texts", "records")


class DiscoverReply(BaseModel):
    model: str
    coverage: Coverage
    clusters: list[Candidate]
    assignments: list[Assignment]
    notes: list[str]


class NameRequest(Strict):
    texts: Texts = Field(min_length=1, description="The messages of one cluster")


class Demonstration(Strict):
    text: str
    intent: str


class ClassifyRequest(Strict):
    texts: Texts
    options: Texts = Field(min_length=1, description="The intents to choose from")
    examples: list[Demonstration] = Field([], fail_fast=True)


class ClassifyReply(BaseModel):
    results: list[Ranked]


@router.post("/discover", limits="discover", summary="Find new intents in a batch of messages")
async def discover_now(
    request: DiscoverRequest, context: WorkerContext, caller: CurrentCaller
) -> DiscoverReply:
    """Nothing is stored. A larger log, or one to review, goes to /discover/jobs."""
    settings = context.settings
    count = len(request.texts or request.records or ())
    check_count("messages", count, settings.max_discover_texts, "Post the log to /discover/jobs.")

    def work(progress: Progress) -> DiscoverReply:
        model = context.model(caller.bot)
        records = [LogRecord(text) for text in request.texts or ()]
        records += [LogRecord(**record.model_dump()) for record in request.records or ()]
        found = discover(
            model.detector, model.namer, records, device=settings.device, progress=progress
        )
        return DiscoverReply(
            model=found.findings.model,
            coverage=found.findings.coverage,
            clusters=found.findings.clusters,
            assignments=list(found.assignments(request.top_k, settings.device)),
            notes=found.findings.notes,
        )

    return await _run_for_bot(work, context, caller.bot)


@router.post("/name", role="client", summary="Name a cluster of messages")
async def name(request: NameRequest, context: WorkerContext, caller: CurrentCaller) -> Name:
    check_count("texts", len(request.texts), context.settings.max_discover_texts, "Send a sample.")
    return await _run_for_bot(
        lambda _: context.model(caller.bot).namer.name(request.texts), context, caller.bot
    )


@router.post("/classify", role="client", summary="Choose among any intents, with no training")
async def classify(
    request: ClassifyRequest, context: WorkerContext, caller: CurrentCaller
) -> ClassifyReply:
    settings = context.settings
    check_count("texts", len(request.texts), settings.max_classify_texts, "Send them in parts.")
    check_count("options", len(request.options), settings.max_texts, "Train a model instead.")
    check_count("examples", len(request.examples), 5 * settings.max_texts, "Train a model instead.")
    examples = [Example(example.text, example.intent) for example in request.examples]

    def work(progress: Progress) -> list[Ranked]:
        classifier = Classifier(context.model(caller.bot).namer)
        return classifier.classify(request.texts, request.options, examples, progress)

    return ClassifyReply(results=await _run_for_bot(work, context, caller.bot))


async def _run_for_bot[Outcome](
    work: Callable[[Progress], Outcome], context: WorkerContext, bot: str
) -> Outcome:
    def with_its_masking(progress: Progress) -> Outcome:
        with masking_with(context.bots.registry(bot).mask_patterns()):
            return work(progress)

    return await context.executor.run(with_its_masking, bot)

"""Reading a run, deciding on its candidates, and exporting what was accepted."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import IO, Annotated

from fastapi import Path, Query, Response
from fastapi.responses import HTMLResponse, StreamingResponse
from pydantic import BaseModel, ConfigDict, Field

from intentry.catalogue.snapshot import examples_of
from intentry.data.records import Example
from intentry.data.writers import OutputFormat
from intentry.discovery.results import Coverage
from intentry.errors import InputError
from intentry.review import views
from intentry.review.actions import Action, Split
from intentry.review.geometry import smaller_half
from intentry.review.report import report_page
from intentry_service.bots.context import Context
from intentry_service.bots.managed_bot import ManagedBot
from intentry_service.errors import ApiError
from intentry_service.jobs.deletion import erase_run
from intentry_service.routes import files
from intentry_service.routes.dependencies import (
    CurrentBot,
    JobId,
    Reviewer,
    StartedServices,
    WorkerContext,
)
from intentry_service.routes.table import RouteTable
from intentry_service.store.runs import ASSIGNMENTS, CLUSTERS

router = RouteTable("Review")
_CHUNK = 2**18


class RunSummary(BaseModel):
    id: str
    name: str
    created: datetime
    model: str
    read: str
    coverage: Coverage
    candidates: int
    undecided: int


class RunList(BaseModel):
    runs: list[RunSummary]


class DecisionRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    revision: int = Field(ge=0, description="The run's revision when you last read it.")
    decision: Action
    reviewer: Reviewer = None


class DecisionReply(BaseModel):
    number: int
    summary: str
    change: int  # its id in the catalogue's history
    run: views.RunView


class PastDecision(BaseModel):
    number: int
    decision: Action
    summary: str
    change: int  # its id in the catalogue's history
    can_undo: bool
    reviewer: str | None
    time: datetime


class DecisionList(BaseModel):
    decisions: list[PastDecision]


class QuestionReply(BaseModel):
    revision: int
    question: views.QuestionView | None


class AcceptedIntent(BaseModel):
    name: str
    examples: int
    new: bool  # the current model lacks it


class AcceptedList(BaseModel):
    intents: list[AcceptedIntent]


def _file_of(media_type: str) -> dict:
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}


@router.get("/runs")
def list_runs(bot: CurrentBot, services: StartedServices) -> RunList:
    """The finished discovery jobs, the newest first."""
    undecided = bot.runs.undecided()
    summaries = [
        RunSummary(
            id=job.id,
            name=job.name,
            created=datetime.fromtimestamp(job.created, UTC),
            undecided=undecided.get(job.id, 0),
            **job.result or {},
        )
        for job in services.runner.jobs.find(bot.name, "discover", ["done"])
    ]
    return RunList(runs=summaries)


@router.get("/runs/{id}")
def get_run(id: JobId, bot: CurrentBot) -> views.RunView:
    """Coverage, the map, and each candidate with what accepting it would do."""
    review_set, review = bot.runs.open(id)
    return views.run_view(review_set.contents, review)


@router.delete("/runs/{id}", status_code=204)
def delete_run(
    id: JobId,
    bot: CurrentBot,
    services: StartedServices,
    forget: bool = False,
    reviewer: Reviewer = None,
) -> None:
    """What was decided stays, unless `forget`: that erases its text, from stored models too."""
    if forget:
        erase_run(services.runner, services.queue, bot, id, reviewer)
    else:
        bot.runs.check_exists(id)
        services.queue.forget(id)
        bot.runs.delete(id)


@router.get("/runs/{id}/candidates/{candidate}")
def get_candidate(
    id: JobId, candidate: Annotated[str, Path(max_length=200)], bot: CurrentBot
) -> views.CandidateDetail:
    review_set, review = bot.runs.open(id)
    try:
        return views.candidate_detail(review_set, review, candidate)
    except InputError as error:
        raise ApiError(404, "not_found", str(error)) from None


@router.post("/runs/{id}/decisions", status_code=201)
def decide(
    id: JobId, body: DecisionRequest, bot: CurrentBot, context: WorkerContext
) -> DecisionReply:
    """409 if another reviewer has changed one of the same candidates since `revision`."""
    action = body.decision
    if isinstance(action, Split):
        action = _completed(context, bot, id, action, body.revision)
    review_set, review = bot.runs.decide(id, action, body.revision, body.reviewer)
    made = review.decisions[-1]
    run = views.run_view(review_set.contents, review)
    return DecisionReply(number=made.number, summary=made.summary, change=made.change.id, run=run)


@router.get("/runs/{id}/decisions")
def list_decisions(id: JobId, bot: CurrentBot) -> DecisionList:
    """The oldest first."""
    _, review = bot.runs.open(id)
    decisions = [
        PastDecision(
            number=made.number,
            decision=made.action,
            summary=made.summary,
            change=made.change.id,
            can_undo=review.can_undo(made),
            reviewer=made.change.reviewer,
            time=datetime.fromtimestamp(made.change.time, UTC),
        )
        for made in review.decisions
    ]
    return DecisionList(decisions=decisions)


@router.get("/runs/{id}/question")
def get_question(id: JobId, bot: CurrentBot) -> QuestionReply:
    """The guided merger's next question, or null. Reply with an `answer` decision."""
    review_set, review = bot.runs.open(id)
    return QuestionReply(revision=review.revision, question=views.question_view(review_set, review))


@router.get(f"/runs/{{id}}/{CLUSTERS}", **_file_of("application/json"))
def download_clusters(id: JobId, bot: CurrentBot) -> Response:
    """What discovery found, before any decision."""
    return _stored(bot, id, CLUSTERS, "application/json")


@router.get(f"/runs/{{id}}/{ASSIGNMENTS}", **_file_of("text/csv"))
def download_assignments(id: JobId, bot: CurrentBot) -> Response:
    """A line for each row of the log, before any decision."""
    return _stored(bot, id, ASSIGNMENTS, "text/csv")


@router.get("/runs/{id}/report.html", response_class=HTMLResponse)
def download_report(id: JobId, bot: CurrentBot) -> Response:
    """The run with its decisions, as one read-only file."""
    page = report_page(*bot.runs.open(id))
    return HTMLResponse(page.html, headers=files.attachment("report.html"))


@router.get("/accepted")
def list_accepted(bot: CurrentBot) -> AcceptedList:
    """The intents that reviewers have given examples, over all runs."""
    known = bot.models.learnt().intents
    counts = Counter(str(example.intent) for example in _accepted(bot))
    intents = [
        AcceptedIntent(name=name, examples=count, new=name not in known)
        for name, count in counts.items()
    ]
    return AcceptedList(intents=intents)


@router.get("/accepted/export", response_class=Response)
def export_accepted(
    bot: CurrentBot, to: Annotated[OutputFormat, Query(alias="format")] = "csv"
) -> Response:
    """Their examples, as CSV, Rasa YAML or JSON Lines."""
    return files.exported(_accepted(bot), to, "accepted")


def _accepted(bot: ManagedBot) -> list[Example]:
    with bot.catalogue.reading() as catalogue:
        return [one for one in examples_of(catalogue, catalogue.from_runs()) if one.intent]


def _completed(context: Context, bot: ManagedBot, id: str, split: Split, revision: int) -> Split:
    """Settle the cut and the name now, so that no model is used under the lock."""
    review_set, review = bot.runs.open(id)
    bot.runs.check_unchanged(id, split, revision)
    group = review.group(split.candidate)
    messages = split.messages or smaller_half(review_set, group)
    texts = [review_set.contents.entries[one].text for one in sorted({*group.kept} & {*messages})]
    name = split.name
    if texts and not name and bot.models.served():
        taken = [one.name for one in review.catalogue.entries.values()]
        namer = context.model(bot.name).namer
        name = namer.name_clusters([texts], taken)[0].name[:100]
    return Split(candidate=group.id, messages=messages, name=name)


def _stored(bot: ManagedBot, id: str, name: str, media_type: str) -> Response:
    def chunks(file: IO[bytes]) -> Iterator[bytes]:
        with file:
            while chunk := file.read(_CHUNK):
                yield chunk

    opened = bot.runs.file(id, name)
    return StreamingResponse(chunks(opened), media_type=media_type, headers=files.attachment(name))

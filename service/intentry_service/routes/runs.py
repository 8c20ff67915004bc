"""Reading a run, deciding on its candidates, and exporting what was accepted."""

import io
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import IO, Annotated

from fastapi import Path, Query, Response
from fastapi.responses import HTMLResponse, StreamingResponse
from pydantic import BaseModel, ConfigDict, Field

from intentry.data.writers import OutputFormat, write_examples
from intentry.discovery.results import Coverage
from intentry.errors import InputError
from intentry.review import views
from intentry.review.actions import Action, Split
from intentry.review.decisions import ConflictError
from intentry.review.geometry import smaller_half
from intentry.review.report import report_page
from intentry_service.errors import ApiError
from intentry_service.routes.dependencies import ONE_LINE, JobId, JobServices, StartedServices
from intentry_service.routes.table import RouteTable
from intentry_service.store.runs import ASSIGNMENTS, CLUSTERS, run_key

router = RouteTable("Review")
_CHUNK = 2**18
_EXPORTS = {
    "csv": ("accepted.csv", "text/csv"),
    "rasa": ("accepted.yml", "application/yaml"),
    "jsonl": ("accepted.jsonl", "application/jsonl"),
}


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
    reviewer: str | None = Field(None, max_length=100, pattern=ONE_LINE)


class DecisionReply(BaseModel):
    number: int
    summary: str
    run: views.RunView


class PastDecision(BaseModel):
    number: int
    decision: Action
    summary: str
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
def list_runs(services: StartedServices) -> RunList:
    """The finished discovery jobs, the newest first."""
    undecided = services.runner.runs.undecided()
    summaries = [
        RunSummary(
            id=job.id,
            name=job.name,
            created=datetime.fromtimestamp(job.created, UTC),
            undecided=undecided.get(job.id, 0),
            **job.result or {},
        )
        for job in services.runner.jobs.find("discover", ["done"])
    ]
    return RunList(runs=summaries)


@router.get("/runs/{id}")
def get_run(id: JobId, services: StartedServices) -> views.RunView:
    """Coverage, the map, and each candidate with what accepting it would do."""
    review_set, review = services.runner.runs.open(id)
    return views.run_view(review_set.contents, review)


@router.delete("/runs/{id}", status_code=204)
def delete_run(id: JobId, services: StartedServices, forget: bool = False) -> None:
    """Accepted examples and rejections stay, unless `forget`, which works on an expired run too."""
    if not forget:
        services.runner.runs.check_exists(id)
    elif (job := services.runner.jobs.get(id)) and job.active:
        raise ApiError(409, "conflict", f"The job {id} has not ended. Cancel it first.")
    services.queue.forget(id)
    services.runner.runs.delete(id, forget=forget)


@router.get("/runs/{id}/candidates/{candidate}")
def get_candidate(
    id: JobId, candidate: Annotated[str, Path(max_length=200)], services: StartedServices
) -> views.CandidateDetail:
    review_set, review = services.runner.runs.open(id)
    try:
        return views.candidate_detail(review_set, review.group(candidate))
    except InputError as error:
        raise ApiError(404, "not_found", str(error)) from None


@router.post("/runs/{id}/decisions", status_code=201)
def decide(id: JobId, body: DecisionRequest, services: StartedServices) -> DecisionReply:
    """409 if another reviewer has changed one of the same candidates since `revision`."""
    action = body.decision
    try:
        if isinstance(action, Split):
            action = _completed(services, id, action, body.revision)
        review_set, review = services.runner.runs.decide(id, action, body.revision, body.reviewer)
    except ConflictError as error:
        raise ApiError(409, error.code, str(error)) from None
    made = review.decisions[-1]
    run = views.run_view(review_set.contents, review)
    return DecisionReply(number=made.number, summary=made.summary, run=run)


@router.get("/runs/{id}/decisions")
def list_decisions(id: JobId, services: StartedServices) -> DecisionList:
    """The oldest first."""
    _, review = services.runner.runs.open(id)
    signatures = services.runner.runs.signatures(id)
    decisions = [
        PastDecision(
            number=made.number,
            decision=made.action,
            summary=made.summary,
            can_undo=review.can_undo(made),
            reviewer=signatures[made.number][0],
            time=datetime.fromtimestamp(signatures[made.number][1], UTC),
        )
        for made in review.decisions
    ]
    return DecisionList(decisions=decisions)


@router.get("/runs/{id}/question")
def get_question(id: JobId, services: StartedServices) -> QuestionReply:
    """The guided merger's next question, or null. Reply with an `answer` decision."""
    review_set, review = services.runner.runs.open(id)
    return QuestionReply(revision=review.revision, question=views.question_view(review_set, review))


@router.get(f"/runs/{{id}}/{CLUSTERS}", **_file_of("application/json"))
def download_clusters(id: JobId, services: StartedServices) -> Response:
    """What discovery found, before any decision."""
    return _stored(services, id, CLUSTERS, "application/json")


@router.get(f"/runs/{{id}}/{ASSIGNMENTS}", **_file_of("text/csv"))
def download_assignments(id: JobId, services: StartedServices) -> Response:
    """A line for each row of the log, before any decision."""
    return _stored(services, id, ASSIGNMENTS, "text/csv")


@router.get("/runs/{id}/report.html", response_class=HTMLResponse)
def download_report(id: JobId, services: StartedServices) -> Response:
    """The run with its decisions, as one read-only file."""
    page = report_page(*services.runner.runs.open(id))
    return HTMLResponse(page.html, headers=_attachment("report.html"))


@router.get("/accepted")
def list_accepted(services: StartedServices) -> AcceptedList:
    """The intents that reviewers have given examples, over all runs."""
    known = services.runner.context.models.current.bundle.intents
    counts = Counter(str(example.intent) for example in services.runner.runs.accepted())
    intents = [
        AcceptedIntent(name=name, examples=count, new=name not in known)
        for name, count in counts.items()
    ]
    return AcceptedList(intents=intents)


@router.get("/accepted/export", response_class=Response)
def export_accepted(
    services: StartedServices, to: Annotated[OutputFormat, Query(alias="format")] = "csv"
) -> Response:
    """Their examples, as CSV, Rasa YAML or JSON Lines."""
    text = io.StringIO(newline="")
    write_examples(text, services.runner.runs.accepted(), to)
    name, media_type = _EXPORTS[to]
    return Response(text.getvalue(), media_type=media_type, headers=_attachment(name))


def _completed(services: JobServices, id: str, split: Split, revision: int) -> Split:
    """Settle the cut and the name now, so that replaying the decision needs no model."""
    review_set, review = services.runner.runs.open(id)
    review.check_unchanged(split, revision)
    group = review.group(split.candidate)
    messages = split.messages or smaller_half(review_set, group)
    texts = [review_set.contents.entries[one].text for one in sorted({*group.kept} & {*messages})]
    name = split.name
    if texts and not name:
        taken = [one.name for one in review.groups.values()] + list(review.intents.values())
        namer = services.runner.context.models.current.namer
        name = namer.name_clusters([texts], taken)[0].name[:100]
    return Split(candidate=group.id, messages=messages, name=name)


def _stored(services: JobServices, id: str, name: str, media_type: str) -> Response:
    def chunks(file: IO[bytes]) -> Iterator[bytes]:
        with file:
            while chunk := file.read(_CHUNK):
                yield chunk

    services.runner.runs.check_exists(id)
    opened = services.runner.storage.open(run_key(id, name))
    return StreamingResponse(chunks(opened), media_type=media_type, headers=_attachment(name))


def _attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}

"""What the review page and the report show, as plain data."""

from collections import Counter
from dataclasses import dataclass

from intentry.discovery.results import Candidate, Coverage, Message, NearIntent, Trend
from intentry.review import geometry, merger
from intentry.review.decisions import Review
from intentry.review.layout import Disc
from intentry.review.questions import next_question
from intentry.review.review_set import UNHANDLED, Contents, ReviewSet
from intentry.review.standing import ReviewedCandidate, Verdict

_POINTS_ON_THE_MAP = 3000
_NEAREST = 3


@dataclass(frozen=True)
class Effect:
    """What accepting a candidate would do to this log's rows."""

    recovers: int  # rows that get no intent today
    takes: dict[str, int]  # rows that an intent gets today, by that intent


@dataclass(frozen=True)
class ClusterEvidence:
    """Discovery's figures for a whole cluster. A split or a merge makes them void."""

    trend: Trend
    weak: bool
    filler: bool
    conversations: int | None
    cohesion: float
    thumbs_down: int
    alternatives: list[str]  # other names


@dataclass(frozen=True)
class CandidateView:
    id: str
    name: str
    verdict: Verdict
    target: str | None  # the intent that it was added to
    size: int  # rows of the log
    effect: Effect
    example: str
    evidence: ClusterEvidence | None
    undo: int | None  # the number of the decision that an undo would take back
    change: int | None  # the last change to it that stands, wherever that was made
    new_examples: int  # of an accepted or added one: messages that are not yet examples
    sources: list[str]  # keys of its discs on the map
    points: list[tuple[float, float]]


@dataclass(frozen=True)
class IntentView:
    id: str
    name: str
    size: int
    points: list[tuple[float, float]]


@dataclass(frozen=True)
class RunView:
    model: str
    revision: int  # send it back with a decision
    coverage: Coverage
    candidates: list[CandidateView]  # the most useful first
    intents: list[IntentView]
    discs: dict[str, Disc]
    repeated: list[Message]  # the commonest out-of-scope messages
    notes: list[str]
    intent_names: list[str]  # all that a candidate can be added to, learnt yet or not


@dataclass(frozen=True)
class MessageView:
    id: int
    text: str
    count: int
    intent: str | None  # what /detect answers now
    dropped: bool
    label: str | None  # set if it is left out because it is already an example of this


@dataclass(frozen=True)
class CandidateDetail:
    id: str
    nearest_intents: list[NearIntent]
    messages: list[MessageView]  # the most typical first


@dataclass(frozen=True)
class ClusterSketch:
    id: str
    name: str
    is_intent: bool  # known or accepted; a candidate can join only one of those
    examples: list[str]  # of the one that is asked about, all that the answer would move
    messages: int | None  # that a candidate lists


@dataclass(frozen=True)
class QuestionView:
    candidate: ClusterSketch
    options: list[ClusterSketch]
    messages: list[int] | None  # set when it is about only these; send them back in the answer


def run_view(contents: Contents, review: Review) -> RunView:
    findings = contents.findings
    found = {candidate.id: candidate for candidate in findings.clusters}
    ranks = {id: rank for rank, id in enumerate(found)}
    groups = sorted(review.groups.values(), key=lambda group: ranks[group.sources[0]])
    numbers = {one.change.id: one.number for one in review.decisions if review.can_undo(one)}
    step = 1 + len(contents.entries) // _POINTS_ON_THE_MAP
    return RunView(
        model=findings.model,
        revision=review.revision,
        coverage=findings.coverage,
        candidates=[
            CandidateView(
                id=group.id,
                name=group.name,
                verdict=group.verdict,
                target=group.target,
                size=(effect := effect_of(contents, group)).recovers + sum(effect.takes.values()),
                effect=effect,
                example=contents.entries[(group.kept or group.messages)[0]].text,
                evidence=_evidence(found[group.id], group) if _is_whole(contents, group) else None,
                undo=numbers.get(group.change),
                change=group.change or None,
                new_examples=len({*group.kept} - group.examples) if group.intent else 0,
                sources=list(group.sources),
                points=[contents.entries[message].point for message in group.kept[::step]],
            )
            for group in groups
        ],
        intents=[
            IntentView(
                one.id,
                review.intents.get(one.id, one.name),
                one.size,
                contents.intent_points[one.id][::step],
            )
            for one in findings.intents
        ],
        discs=contents.discs,
        repeated=findings.repeated,
        notes=findings.notes,
        intent_names=sorted(review.catalogue.intents),
    )


def effect_of(contents: Contents, group: ReviewedCandidate) -> Effect:
    rows: Counter[str] = Counter()
    for message in group.messages:
        entry = contents.entries[message]
        if entry.unlisted:
            rows.update(entry.unlisted)
        if message not in group.dropped:
            rows[entry.intent or UNHANDLED] += entry.count
    recovers = rows.pop(UNHANDLED, 0)
    return Effect(recovers, dict(rows.most_common()))


def candidate_detail(review_set: ReviewSet, review: Review, id: str) -> CandidateDetail:
    group, labels = review.group(id), review.standing.labels
    intents, entries = review_set.contents.findings.intents, review_set.contents.entries
    similarities = review_set.intent_centres @ geometry.centre_of(review_set, group)
    nearest = [
        NearIntent(review.intents[intents[row].id], round(float(similarities[row]), 2))
        for row in (-similarities).argsort()
        if intents[row].id in review.intents
    ][:_NEAREST]
    messages = [
        MessageView(
            id=place,
            text=entries[place].text,
            count=entries[place].count,
            intent=entries[place].intent,
            dropped=place in group.dropped,
            label=labels.get(place),
        )
        for place in group.messages
    ]
    return CandidateDetail(group.id, nearest, messages)


def question_view(review_set: ReviewSet, review: Review) -> QuestionView | None:
    if not (question := next_question(review_set, review)):
        return None
    part, entries = question.messages, review_set.contents.entries

    def sketch(id: str, messages: list[int] | None = None) -> ClusterSketch:
        if id in review.intents:
            examples = review_set.contents.intent_examples[id][: merger.SHOWN]
            return ClusterSketch(id, review.intents[id], True, examples, None)
        group = review.groups[id]
        shown = messages or [one for one in group.kept if one not in (part or ())][: merger.SHOWN]
        examples = [entries[one].text for one in shown]
        return ClusterSketch(id, group.name, bool(group.intent), examples, len(group.kept))

    query = sketch(question.candidate, part or review.groups[question.candidate].kept)
    return QuestionView(query, list(map(sketch, question.options)), part)


def _is_whole(contents: Contents, group: ReviewedCandidate) -> bool:
    return list(group.messages) == contents.listed.get(group.id)


def _evidence(found: Candidate, group: ReviewedCandidate) -> ClusterEvidence:
    return ClusterEvidence(
        trend=found.trend,
        weak=found.weak and not group.renamed,
        filler=found.filler,
        conversations=found.conversations,
        cohesion=found.cohesion,
        thumbs_down=found.thumbs_down,
        alternatives=found.alternatives,
    )

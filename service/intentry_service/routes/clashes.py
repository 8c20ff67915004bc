"""Where a catalogue's intents clash: what `intentry check` finds, for the examples of today."""

from itertools import compress

from pydantic import BaseModel

from intentry.catalogue.snapshot import examples_of
from intentry.data.records import Example
from intentry.detection.detector import Detector
from intentry.detection.remembering_encoder import remembering
from intentry.evaluation.check import check
from intentry.progress import Progress
from intentry.vectors import Floats
from intentry_service.routes.dependencies import CurrentBot, WorkerContext
from intentry_service.routes.table import RouteTable

router = RouteTable("Catalogue")
_MOST_LISTED = 100  # of each kind
_SHOWN_OF_AN_OVERLAP = 5


class Labelled(BaseModel):
    text: str
    intent: str | None  # null is out of scope


class DoubtfulLabel(Labelled):
    suggested: str


class OverlapView(BaseModel):
    intents: list[str]  # two
    share: float  # of their examples, that fit the other intent better
    examples: list[Labelled]  # some of those


class Clashes(BaseModel):
    """Each list has the most serious first."""

    conflicts: list[list[Labelled]]  # one text with several labels
    near_conflicts: list[list[Labelled]]  # two texts, nearly the same, with different labels
    wrong_labels: list[DoubtfulLabel]
    overlaps: list[OverlapView]


@router.get("/clashes", limits="discover")
async def list_clashes(bot: CurrentBot, context: WorkerContext) -> Clashes:
    """Judged with the served model's encoder, so a bot with no model answers 409."""

    def find(progress: Progress) -> Clashes:
        detector = context.model(bot.name).detector
        with bot.catalogue.reading() as catalogue:
            examples = examples_of(catalogue, catalogue.records.utterances())
        encoder = remembering(detector.encoder)  # the page asks again after each fix
        found = check(examples, encoder, progress, _stored_embeddings(detector))
        return Clashes(
            conflicts=[_labelled(group) for group in found.conflicts[:_MOST_LISTED]],
            near_conflicts=[_labelled(one.examples) for one in found.near_conflicts[:_MOST_LISTED]],
            wrong_labels=[
                DoubtfulLabel(
                    text=one.example.text, intent=one.example.intent, suggested=one.suggested
                )
                for one in found.wrong_labels[:_MOST_LISTED]
            ],
            overlaps=[
                OverlapView(
                    intents=one.intents,
                    share=one.share,
                    examples=_labelled(one.examples[:_SHOWN_OF_AN_OVERLAP]),
                )
                for one in found.overlaps[:_MOST_LISTED]
            ],
        )

    return await context.executor.run(find, bot.name)


def _stored_embeddings(detector: Detector) -> dict[str, Floats]:
    """Those of the readable examples that the model has learnt, so only new ones are embedded."""
    texts, vocabulary = [one.text for one in detector.bundle.examples], detector.encoder.vocabulary
    readable = (vocabulary.can_read(one.ids) for one in vocabulary.encode(texts))
    return dict(compress(zip(texts, detector.bundle.vectors.examples, strict=True), readable))


def _labelled(examples: list[Example]) -> list[Labelled]:
    return [Labelled(text=one.text, intent=one.intent) for one in examples]

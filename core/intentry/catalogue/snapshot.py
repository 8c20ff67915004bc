"""What a catalogue hands on: to discovery, what to know again; to training, what to learn."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from intentry.catalogue.items import Entry, Utterance
from intentry.catalogue.state import Catalogue
from intentry.data.definitions import Definitions
from intentry.data.records import OUT_OF_SCOPE, Annotation, Example
from intentry.errors import InputError

REMEMBERED = 30  # messages of a candidate, by which it is known again
_MOST_UNLABELLED = 100  # messages of an entry that is no intent, for training


@dataclass(frozen=True)
class PastCandidate:
    """What it takes to know a candidate again: text, since retraining moves embeddings."""

    id: str
    name: str
    texts: list[str]
    share: float  # of its log's rows
    weak: bool = False
    rejected: bool = False
    merged: list[str] = field(default_factory=list)  # ids that it has replaced
    decided: bool = False  # a person has, so no run may merge it away


@dataclass(frozen=True)
class Snapshot:
    """All that a model is built from, but for unlabelled logs and settings."""

    revision: int
    intents: dict[str, str]  # name -> id
    candidates: list[PastCandidate]  # the rejected ones too
    examples: list[Example] = field(default_factory=list)
    # Messages of rejected candidates that had no intent. A model learns to give them none.
    unwanted: list[str] = field(default_factory=list)
    definitions: Definitions = field(default_factory=Definitions)
    # Texts of examples: those labelled one by one, the latest last, and those of live traffic.
    corrections: list[str] = field(default_factory=list)
    live: list[str] = field(default_factory=list)

    def in_learning_order(self) -> list[Example]:
        """All that a model learns, as a bundle lists it."""
        return in_learning_order([*self.examples, *(Example(text, None) for text in self.unwanted)])

    def corrected_examples(self) -> list[Example]:
        return self._examples_with(self.corrections)

    def live_examples(self) -> list[Example]:
        return self._examples_with(self.live)

    def _examples_with(self, texts: Sequence[str]) -> list[Example]:
        by_text = {one.text: one for one in self.examples}
        return [by_text[text] for text in texts if text in by_text]

    def as_carried(self) -> Snapshot:
        """For a bundle, which has examples and definitions elsewhere, and no undecided message."""
        candidates = [one if one.rejected else replace(one, texts=[]) for one in self.candidates]
        return Snapshot(self.revision, self.intents, candidates, unwanted=self.unwanted)

    def write(self, path: Path) -> None:
        path.write_bytes(_SNAPSHOT.dump_json(self, exclude={"examples": {"__all__": {"location"}}}))

    @classmethod
    def read(cls, path: Path) -> Snapshot:
        try:
            return _SNAPSHOT.validate_json(path.read_bytes())
        except ValidationError as error:
            cause = error.errors()[0]["msg"]
            raise InputError(f"{path} is not a snapshot of a catalogue ({cause}).") from None


_SNAPSHOT = TypeAdapter(Snapshot)


def in_learning_order(examples: Iterable[Example]) -> list[Example]:
    """Each once: the out-of-scope ones first, and then intent by intent."""
    best_marked_first = sorted(
        examples, key=lambda one: (-len(one.annotations), repr(one.annotations))
    )
    return sorted(
        set(best_marked_first), key=lambda one: (one.intent is not None, one.intent, one.text)
    )


def examples_of(catalogue: Catalogue, utterances: Iterable[Utterance]) -> list[Example]:
    """The distinct examples among `utterances`."""
    rows: dict[tuple[str, str], tuple[Annotation, ...]] = {}
    for one in utterances:
        if label := catalogue.label(one):
            rows[one.text, label] = rows.get((one.text, label)) or one.annotations
    return [
        Example(text, None if label == OUT_OF_SCOPE else label, annotations=annotations)
        for (text, label), annotations in rows.items()
    ]


def definitions_of(catalogue: Catalogue) -> Definitions:
    """A response follows its intent through renames."""
    _, definitions = catalogue.records.definitions()
    today = {one.imported_as: name for name, one in catalogue.intents.items()}
    given = definitions.responses
    renamed = {today[name]: some for name, some in given.items() if name in today}
    others = {name: some for name, some in given.items() if name not in today}
    return replace(definitions, responses=others | renamed)


def take_snapshot(catalogue: Catalogue, utterances: Sequence[Utterance]) -> Snapshot:
    """`utterances` are all of the catalogue's. An intent with no example is left out."""
    examples = examples_of(catalogue, utterances)
    labelled = {one.key for one in utterances if catalogue.label(one)}
    spare = [one for one in utterances if one.key not in labelled]
    unwanted = [
        one.text
        for one in spare
        if one.live and one.unanswered and one.entry
        if catalogue.holder(one.entry).status == "rejected"
    ]
    candidates = [
        replace(one, name=holder.name)
        for one in remembered(catalogue, spare, _MOST_UNLABELLED)
        if (holder := catalogue.holder(one.id)).status != "intent"
    ]
    names = {example.intent for example in examples}
    intents = {name: one.id for name, one in catalogue.intents.items() if name in names}
    corrected = (one for one in utterances if one.source == "correction" and catalogue.label(one))
    corrections = [one.text for one in sorted(corrected, key=lambda one: one.change)]
    definitions = definitions_of(catalogue)
    return Snapshot(
        catalogue.revision, intents, candidates, examples, unwanted, definitions, corrections
    )


def remembered(
    catalogue: Catalogue, utterances: Iterable[Utterance], most: int = REMEMBERED
) -> list[PastCandidate]:
    """Every entry, with the messages that people left in it or else those last seen."""
    texts: dict[str | None, list[str]] = defaultdict(list)
    for one in utterances:
        # All that is left of a withdrawn intent is the examples that went with it.
        if one.live or (one.entry and catalogue.entry(one.entry).withdrawn):
            texts[one.entry].append(one.text)

    def remember(entry: Entry) -> PastCandidate:
        seen, own = catalogue.sightings.get(entry.id), texts[entry.id]
        own = own or (list(seen.messages) if seen else [])
        return PastCandidate(
            id=entry.id,
            name=entry.name,
            texts=own[:: 1 + (len(own) - 1) // most] if own else [],
            share=seen.share if seen else 0.0,
            weak=bool(seen and seen.weak and not entry.proposed),
            rejected=catalogue.holder(entry.id).status == "rejected",
            merged=seen.covers if seen else [],
            decided=entry.id in catalogue.stored,
        )

    return list(map(remember, catalogue.entries.values()))


def placements(utterances: Iterable[Utterance]) -> dict[str, str | None]:
    """For the key of each text that has been placed, its entry. None is out of scope."""
    return {one.key: one.entry for one in utterances if one.live}

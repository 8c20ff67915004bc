"""Finds what is wrong with labelled data before anything is trained on it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from intentry.catalogue.sameness import text_key
from intentry.clustering.neighbours import nearest
from intentry.data.columns import plain
from intentry.data.records import Example
from intentry.data.redaction import mask
from intentry.detection.encoder import Encoder
from intentry.evaluation.rivals import find_rivals
from intentry.progress import Progress, silent
from intentry.vectors import Floats

FEWEST_EXAMPLES = 5
_NEARLY_THE_SAME = 0.93  # cosine
_NEIGHBOURS = 5
_WRONG_LABEL_LEAD = 0.25
_OVERLAP_SHARE = 0.1
_OVERLAP_EXAMPLES = 3
_FEWEST_TO_JUDGE = 3  # examples of an intent, so that the others can speak for it


@dataclass(frozen=True)
class NearConflict:
    examples: list[Example]  # two, of different intents
    similarity: float


@dataclass(frozen=True)
class WrongLabel:
    example: Example
    suggested: str
    lead: float  # of the suggested intent's score over the label's


@dataclass(frozen=True)
class Overlap:
    intents: list[str]  # two
    share: float  # of their examples, that fit the other intent better
    examples: list[Example]  # those examples


@dataclass(frozen=True)
class Checkup:
    """Each list has the most serious first."""

    conflicts: list[list[Example]]  # one text under several intents
    near_conflicts: list[NearConflict]
    wrong_labels: list[WrongLabel]
    overlaps: list[Overlap]
    similar_names: list[list[str]]  # such as "Refund" and "refund"
    thin_intents: dict[str, int]  # with their number of distinct examples
    duplicates: list[list[Example]]  # one text, repeated under one intent
    unreadable: int  # distinct examples that the encoder cannot read, and so did not judge

    @property
    def has_errors(self) -> bool:
        """Whether something is certainly wrong, rather than worth a look."""
        return bool(self.conflicts or self.similar_names)


def check(
    examples: Iterable[Example],
    encoder: Encoder,
    progress: Progress = silent,
    known: Mapping[str, Floats] | None = None,
) -> Checkup:
    """The findings do not depend on the order of the rows. `known` has embeddings, by text."""
    ordered = sorted(examples, key=lambda one: (one.intent or "", one.text))
    same_text = _groups((text_key(example.text), example) for example in ordered)
    conflicts = [group for group in same_text if len({one.intent for one in group}) > 1]
    agreed = [group for group in same_text if len({one.intent for one in group}) == 1]
    sizes = Counter(name for group in same_text for name in {one.intent for one in group})
    names = sorted(filter(None, sizes), key=lambda name: (sizes[name], name))

    readable, embeddings = _embedded([group[0] for group in agreed], encoder, progress, known or {})
    wrong_labels, overlaps = _misfits(readable, embeddings)
    return Checkup(
        conflicts=conflicts,
        near_conflicts=_near_conflicts(readable, embeddings),
        wrong_labels=wrong_labels,
        overlaps=overlaps,
        similar_names=[
            group for group in _groups((plain(name) or name, name) for name in names) if group[1:]
        ],
        thin_intents={name: sizes[name] for name in names if sizes[name] < FEWEST_EXAMPLES},
        duplicates=sorted((group for group in agreed if group[1:]), key=len, reverse=True),
        unreadable=len(agreed) - len(readable),
    )


def _embedded(
    examples: Sequence[Example], encoder: Encoder, progress: Progress, known: Mapping[str, Floats]
) -> tuple[list[Example], Floats]:
    """The examples that the encoder can read, and their embeddings."""
    missing = [one.text for one in examples if one.text not in known]
    encoded = encoder.encode(list(map(mask, missing)), progress)
    found = {missing[row]: encoded.embeddings[row] for row in np.flatnonzero(encoded.readable)}
    found |= known
    readable = [one for one in examples if one.text in found]
    return readable, np.array([found[one.text] for one in readable], np.float32)


def _groups[Item](keyed: Iterable[tuple[str, Item]]) -> list[list[Item]]:
    groups: dict[str, list[Item]] = {}
    for key, item in keyed:
        groups.setdefault(key, []).append(item)
    return list(groups.values())


def _near_conflicts(examples: Sequence[Example], embeddings: Floats) -> list[NearConflict]:
    if not examples:
        return []
    similarities, neighbours = nearest(embeddings, embeddings, _NEIGHBOURS + 1)
    pairs = {}
    for row, place in np.argwhere(similarities >= _NEARLY_THE_SAME):
        first, second = sorted((int(row), int(neighbours[row, place])))
        if examples[first].intent != examples[second].intent:
            similarity = round(float(similarities[row, place]), 3)
            pairs[first, second] = NearConflict([examples[first], examples[second]], similarity)
    return sorted(pairs.values(), key=lambda pair: -pair.similarity)


def _misfits(
    examples: Sequence[Example], embeddings: Floats
) -> tuple[list[WrongLabel], list[Overlap]]:
    """Examples that fit another intent better: by far, or in numbers."""
    sizes = Counter(example.intent for example in examples)
    intents = sorted(name for name in sizes if name and sizes[name] >= _FEWEST_TO_JUDGE)
    if len(intents) < 2:
        return [], []
    number: dict[str | None, int] = {intent: index for index, intent in enumerate(intents)}
    rows = [row for row, example in enumerate(examples) if example.intent in number]
    labels = np.array([number[examples[row].intent] for row in rows])
    rivals = find_rivals(embeddings[rows], labels)

    wrong: list[WrongLabel] = []
    crossing: dict[tuple[str, ...], list[Example]] = {}
    for place in np.argsort(-rivals.lead, kind="stable")[: np.count_nonzero(rivals.lead > 0)]:
        example, lead = examples[rows[place]], float(rivals.lead[place])
        own, rival = intents[labels[place]], intents[rivals.intent[place]]
        crossing.setdefault(tuple(sorted((own, rival))), []).append(example)
        if lead >= _WRONG_LABEL_LEAD:
            wrong.append(WrongLabel(example, rival, round(lead, 3)))
    overlaps = [
        Overlap(list(pair), share, crossed)
        for pair, crossed in crossing.items()
        if len(crossed) >= _OVERLAP_EXAMPLES
        and (share := len(crossed) / sum(sizes[intent] for intent in pair)) >= _OVERLAP_SHARE
    ]
    return wrong, sorted(overlaps, key=lambda overlap: -overlap.share)

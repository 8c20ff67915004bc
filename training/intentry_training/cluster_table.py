"""Gives trained clusters their entries' ids and names, by the policy that discovery uses."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from intentry.catalogue.snapshot import REMEMBERED, PastCandidate, Snapshot
from intentry.detection.bundle import Bundle
from intentry.detection.detector import Detector
from intentry.detection.manifest import Cluster
from intentry.discovery.carried import snapshot_in
from intentry.discovery.identity import COMPARED, Memory, embed_requests, new_id
from intentry.discovery.space import Space
from intentry.naming.namer import Name, Namer
from intentry.progress import Progress


@dataclass(frozen=True)
class Heritage:
    """What a training knows of the entries that its clusters may be."""

    snapshot: Snapshot
    previous: Bundle | None = None
    closed: bool = False  # only a run proposes candidates, so any other cluster is background

    @classmethod
    def of(
        cls, catalogue: Snapshot | None, previous: Bundle | None, intents: list[str]
    ) -> Heritage:
        """With no catalogue, an intent of the previous model that is gone stays removed."""
        if catalogue or not previous:
            return cls(catalogue or Snapshot(0, {}, []), previous, closed=previous is not None)
        earlier, texts = snapshot_in(previous), defaultdict(list)
        for example in earlier.examples:
            texts[example.intent].append(example.text)
        removed = [
            PastCandidate(id, name, _some(texts[name], REMEMBERED), 0.0, rejected=True)
            for name, id in earlier.intents.items()
            if name not in intents
        ]
        kept = {name: id for name, id in earlier.intents.items() if name in intents}
        return cls(Snapshot(0, kept, [*earlier.candidates, *removed]), previous)


def cluster_table(
    intents: Sequence[str],
    members: Sequence[Sequence[str]],
    namer: Namer,
    space: Space,
    heritage: Heritage,
    progress: Progress,
) -> list[Cluster]:
    """members: each cluster's training messages, the known intents' first."""
    ids = {
        row: id for row, name in enumerate(intents) if (id := heritage.snapshot.intents.get(name))
    }
    others = range(len(intents), len(members))
    new_intents = [row for row in range(len(intents)) if row not in ids]
    past = _with_texts(heritage, [members[row] for row in (*new_intents, *others)])

    def recognise(rows: Sequence[int]) -> dict[int, PastCandidate]:
        memory = Memory([one for one in past if one.id not in ids.values()], namer.encoder, space)
        samples = [
            embed_requests(namer.encoder, _some(members[row], COMPARED))
            for row in rows
            if memory.past
        ]
        matches = zip(rows, memory.recognise(samples), strict=False)
        found = {row: memory.past[places[0]] for row, places in matches if places}
        for row, one in found.items():
            if one.id not in ids.values():
                ids[row] = one.id
        return found

    recognise(new_intents)
    earlier = recognise(others)
    rejected = {row for row, one in earlier.items() if one.rejected}
    candidates = [row for row in (earlier if heritage.closed else others) if row not in rejected]
    names: dict[int, Name | PastCandidate] = {
        row: earlier[row]
        for row in candidates
        if row in earlier and earlier[row].name not in intents
    }
    unnamed, taken = [row for row in candidates if row not in names], [one.name for one in past]
    fresh = namer.name_clusters([members[row] for row in unnamed], taken, progress)
    names.update(zip(unnamed, fresh, strict=True))

    spent = {*heritage.snapshot.intents.values(), *(one.id for one in past)}

    def describe(row: int) -> Cluster:
        id, size = ids.get(row) or new_id([str(row), *members[row]], spent), len(members[row])
        if row < len(intents):
            return Cluster(id=id, name=intents[row], status="known", size=size)
        if name := names.get(row):
            return Cluster(id=id, name=name.name, status="candidate", size=size, weak=name.weak)
        return Cluster(
            id=id, name="", status="rejected" if row in rejected else "background", size=size
        )

    return [describe(row) for row in range(len(members))]


def _with_texts(heritage: Heritage, members: Sequence[Sequence[str]]) -> list[PastCandidate]:
    """A bundle keeps no message of its candidates, so it is asked which of these are theirs."""
    past = heritage.snapshot.candidates
    if not heritage.previous or all(one.texts for one in past):
        return past
    asked, texts = [text for own in members for text in _some(own, COMPARED)], defaultdict(list)
    for text, result in zip(asked, Detector(heritage.previous).detect(asked, 0), strict=True):
        if result.status == "candidate" or result.reason == "rejected":
            texts[result.cluster].append(text)
    return [replace(one, texts=one.texts or _some(texts[one.id], REMEMBERED)) for one in past]


def _some(texts: Sequence[str], most: int) -> list[str]:
    return list(texts[:: 1 + max(len(texts) - 1, 0) // most])

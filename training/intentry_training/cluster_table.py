"""Gives trained clusters their ids and names, keeping those of an earlier model where they fit."""

from collections import Counter
from collections.abc import Sequence

from intentry.detection.bundle import Bundle
from intentry.detection.detector import Detector
from intentry.detection.manifest import Cluster
from intentry.discovery.identity import new_id
from intentry.naming.namer import Name, Namer
from intentry.progress import Progress

_VOTERS = 50  # messages of a cluster that are shown to the earlier model


def cluster_table(
    intents: Sequence[str],
    members: Sequence[Sequence[str]],
    namer: Namer,
    previous: Bundle | None,
    progress: Progress,
) -> list[Cluster]:
    """members: each cluster's training messages, the known intents' first."""
    earlier = _predecessors(intents, members, previous) if previous else {}
    candidates = range(len(intents), len(members))
    kept = {row: earlier[row] for row in candidates if row in earlier}
    kept = {row: old for row, old in kept.items() if old.name not in intents}
    unnamed = [row for row in candidates if row not in kept]
    taken = [cluster.name for cluster in kept.values()]
    fresh = namer.name_clusters([members[row] for row in unnamed], taken, progress)
    names: dict[int, Name | Cluster] = {**dict(zip(unnamed, fresh, strict=True)), **kept}

    def describe(row: int) -> Cluster:
        known, size = row < len(intents), len(members[row])
        own_id = new_id([intents[row]] if known else members[row])
        identifier = earlier[row].id if row in earlier else own_id
        if known:
            return Cluster(id=identifier, name=intents[row], status="known", size=size)
        name, weak = names[row].name, names[row].weak
        return Cluster(id=identifier, name=name, status="candidate", size=size, weak=weak)

    return [describe(row) for row in range(len(members))]


def _predecessors(
    intents: Sequence[str], members: Sequence[Sequence[str]], previous: Bundle
) -> dict[int, Cluster]:
    """By row: the known intent of the same name, or else the cluster that took most messages."""
    by_name = {c.name: c for c in previous.clusters if c.status == "known"}
    found = {row: by_name[intent] for row, intent in enumerate(intents) if intent in by_name}
    free = {c.id: c for c in previous.clusters if c not in found.values()}
    detector = Detector(previous)
    claims = []
    for row, texts in enumerate(members):
        if row not in found:
            voters = texts[:: -(-len(texts) // _VOTERS)]
            results = detector.detect(voters, top_k=0)
            votes = Counter(r.cluster for r in results if r.status != "out_of_scope" and r.cluster)
            claims += [
                (count * len(texts) / len(voters), row, old)
                for old, count in votes.items()
                if 2 * count > len(voters)
            ]
    for _, row, old in sorted(claims, reverse=True):
        if old in free:
            found[row] = free.pop(old)
    return found

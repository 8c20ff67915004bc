"""The snapshot of the catalogue that a bundle was built from."""

from dataclasses import replace

from intentry.catalogue.snapshot import PastCandidate, Snapshot
from intentry.detection.bundle import SNAPSHOT, Bundle


def snapshot_in(bundle: Bundle) -> Snapshot:
    """A bundle that carries none has the entries of its cluster table."""
    if SNAPSHOT in bundle.manifest.files:
        carried = Snapshot.read(bundle.file(SNAPSHOT))
    else:
        carried = Snapshot(0, {}, [])
    intents = bundle.intent_ids
    candidates = {
        one.id: PastCandidate(one.id, one.name, [], 0.0, one.weak, one.status != "candidate")
        for one in bundle.clusters
        if one.status in ("candidate", "rejected")
    } | {one.id: one for one in carried.candidates if one.rejected}
    unwanted = set(carried.unwanted)
    examples = [one for one in bundle.examples if one.intent or one.text not in unwanted]
    return replace(
        carried,
        intents=intents,
        candidates=[*candidates.values()],
        examples=examples,
        definitions=bundle.read_definitions(),
    )

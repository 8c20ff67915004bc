"""Builds a model from a snapshot in seconds: a new head, on the encoder of an earlier model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from intentry.catalogue.snapshot import Snapshot
from intentry.clustering.geometry import cluster_centres
from intentry.data.records import Example
from intentry.detection import bundle as layout
from intentry.detection.bundle import Bundle, Vectors
from intentry.detection.bundle_writer import (
    link_networks,
    write_entities,
    write_tables,
    write_updated_manifest,
)
from intentry.detection.calibration import EVEN_SCORE, corrected
from intentry.detection.detector import Detector
from intentry.detection.features import Embed, features, likeness
from intentry.detection.head_fitting import MOST_STRANGERS, HeadFit, representatives
from intentry.detection.manifest import Calibration, Cluster, Training
from intentry.detection.shipped_rows import with_shipped
from intentry.vectors import Floats

_EXPLAINED = 0.3  # the likeness to a new example from which a stranger may be of its intent
_PAYS_FROM_SHARE, _PAYS_FROM_EXAMPLES = 0.2, 50  # that the encoder has not been trained on


def quick_update(current: Detector, snapshot: Snapshot, folder: Path) -> Bundle:
    """`folder` is made here. It has links to the current model's networks, and no copies."""
    base = current.bundle
    embed = with_shipped(base.read_shipped(), current.encoder.embed)
    training = base.manifest.training or _training_of(current)
    examples = snapshot.in_learning_order()
    intents = sorted(snapshot.intents)
    embeddings = _embeddings(base, examples, embed)
    trained = set(base.examples) - {base.examples[row] for row in base.vectors.untrained.tolist()}
    untrained = np.flatnonzero([one not in trained for one in examples])
    new = [examples[row] for row in untrained.tolist()]

    strangers = _strangers(base, snapshot, training, new, embeddings[untrained], embed)
    fit = HeadFit(intents, examples, embeddings, embed, strangers, snapshot.corrected_examples())
    clusters = _clusters(base, snapshot, intents, training)
    # Only messages that the encoder has not met show how new ones fare.
    live = fit.left_out(set(snapshot.live_examples()).intersection(new))
    calibration = _calibration(training, clusters[: len(intents)], current.calibration)
    calibration = corrected(calibration, live, base.manifest.settings["reject_share"])

    number: dict[str | None, int] = {intent: row for row, intent in enumerate(intents)}
    labels = np.array([number.get(one.intent, -1) for one in examples], np.int64)
    earlier = dict(zip((one.id for one in base.clusters), base.vectors.centres, strict=True))
    own = cluster_centres(embeddings, labels, len(intents))
    centres = np.array([*own, *(earlier[one.id] for one in clusters[len(intents) :])], np.float32)
    # The training's own strangers are kept, so that an undo brings them back.
    vectors = Vectors(centres, embeddings, labels, base.vectors.strangers, untrained)

    folder.mkdir()
    write_tables(folder, clusters, fit.head, calibration, examples, vectors)
    snapshot.as_carried().write(folder / layout.SNAPSHOT)
    warnings = write_entities(folder, examples, snapshot.definitions, current.mask_patterns)
    settings = base.manifest.settings | {"mask_patterns": current.mask_patterns.to_dict()}
    manifest = base.manifest.model_copy(update={"settings": settings})
    write_updated_manifest(folder, manifest, training, link_networks(folder, base), warnings)
    return Bundle.open(folder)


def why_train_fully(bundle: Bundle, examples: int) -> str | None:
    """What a full training would add to a model, for a catalogue of that many examples."""
    training = bundle.manifest.training
    with np.load(bundle.path / layout.VECTORS) as arrays:  # without reading the embeddings
        learnt, added = len(arrays["example_clusters"]), len(arrays.get("untrained", ()))
    untrained = added + max(0, examples - learnt)
    if untrained >= max(_PAYS_FROM_EXAMPLES, _PAYS_FROM_SHARE * examples):
        return (
            f"{untrained:,} of the {examples:,} examples have come since the last full training. "
            "A full one would teach them to the encoder too."
        )
    known = bundle.clusters[: len(bundle.intents)]
    if training and (new := [one.name for one in known if one.id not in training.heads]):
        return (
            f"{len(new):,} of the intents, such as {new[0]}, have come since the last full "
            "training. A full one would set them apart, and give each a cluster head."
        )
    return None


def _training_of(trained: Detector) -> Training:
    bundle, calibration = trained.bundle, trained.calibration
    ids = [one.id for one in bundle.clusters]
    return Training(
        version=bundle.version,
        heads=ids,
        thresholds=dict(zip(ids, calibration.thresholds, strict=False)),
        even_score=calibration.even_score,
        slope=calibration.slope,
    )


def _calibration(training: Training, intents: Sequence[Cluster], last: Calibration) -> Calibration:
    """Always the training's, so that no label corrects it twice."""
    usual = max(training.thresholds.values(), default=EVEN_SCORE)
    return Calibration(
        thresholds=[training.thresholds.get(one.id, usual) for one in intents],
        even_score=training.even_score,
        slope=training.slope,
        candidate_threshold=last.candidate_threshold,
    )


def _embeddings(base: Bundle, examples: Sequence[Example], embed: Embed) -> Floats:
    rows = {one.text: row for row, one in enumerate(base.examples)}
    missing = [one.text for one in examples if one.text not in rows]
    rows |= {text: row for row, text in enumerate(missing, len(base.examples))}
    every = np.concatenate([base.vectors.examples, embed(missing)])
    return every[[rows[one.text] for one in examples]]


def _strangers(
    base: Bundle,
    snapshot: Snapshot,
    training: Training,
    new: Sequence[Example],
    embeddings: Floats,
    embed: Embed,
) -> Floats:
    """The training's, and the texts of entries that are no intents any more, or were rejected."""
    texts = [
        text
        for one in snapshot.candidates
        if one.rejected or one.id in training.thresholds
        for text in one.texts
    ]
    gone = features(embed(texts), texts)
    rows = np.concatenate([base.vectors.strangers, gone[representatives(gone, MOST_STRANGERS)]])
    taught = features(embeddings, [one.text for one in new])
    taught = taught[np.array([one.intent is not None for one in new], bool)]
    return rows[likeness(rows, taught).max(1, initial=0) < _EXPLAINED]


def _clusters(
    base: Bundle, snapshot: Snapshot, intents: Sequence[str], training: Training
) -> list[Cluster]:
    """The intents, and then every other head under its entry's present name and status."""
    earlier = {one.id: one for one in base.clusters}
    entries = {one.id: one for one in snapshot.candidates}

    def intent(name: str) -> Cluster:
        id = snapshot.intents[name]
        size = earlier[id].size if id in earlier else 0
        return Cluster(id=id, name=name, status="known", size=size)

    def other(id: str) -> Cluster:
        entry, size = entries.get(id), earlier[id].size
        if entry and not entry.rejected:
            return Cluster(id=id, name=entry.name, status="candidate", size=size, weak=entry.weak)
        return Cluster(id=id, name="", status="rejected" if entry else "background", size=size)

    known = set(snapshot.intents.values())
    return [*map(intent, intents), *(other(id) for id in training.heads if id not in known)]

"""Runs a recipe on held-out folds and then on everything, which gives a calibrated model."""

from dataclasses import dataclass

import numpy as np

from intentry.clustering.geometry import cluster_sums
from intentry.clustering.neighbours import nearest
from intentry.detection.bundle import Vectors
from intentry.detection.manifest import Calibration
from intentry.detection.scoring import Exemplars
from intentry.progress import Progress
from intentry.vectors import Floats, Ints, unit
from intentry_training.calibration import HeldOut, calibrate, held_out_folds
from intentry_training.dsscc.corpus import Corpus
from intentry_training.dsscc.task import UNLABELLED, Fitted, Recipe, Task

_MOST_STRANGERS = 256  # each costs every detection one more product


@dataclass(frozen=True)
class Calibrated:
    fitted: Fitted  # candidates are largest first, and none is empty
    clusters: Ints  # of each of the task's rows; negative for out-of-scope examples
    vectors: Vectors
    calibration: Calibration
    scores: dict[str, float]


def fit_and_calibrate(
    recipe: Recipe, task: Task, gibberish: Corpus, reject_share: float, progress: Progress
) -> Calibrated:
    """The task's examples come first, in the order of their labels."""
    folds, seen = held_out_folds(task.labels, task.rng), []
    for number, rows in enumerate(folds, 1):
        title = f", fold {number} of {len(folds)}" if len(folds) > 1 else ""
        fitted = recipe.fit(task, rows, _titled(progress, title))
        if len(rows):
            seen += _score_held_out(task, rows, fitted, gibberish)
    fitted = recipe.finish(task, folds[-1], fitted, progress)

    embeddings = task.corpus.embed(fitted.layer)
    fitted = _tidy_candidates(fitted, embeddings[task.labels == UNLABELLED], task.known)
    clusters, vectors = _describe(task, embeddings, fitted, gibberish)
    new = clusters >= task.known
    to_centres = (embeddings[new] * vectors.centres[clusters[new]]).sum(1)
    calibration, scores = calibrate(seen, vectors, task.known, to_centres, reject_share)
    return Calibrated(fitted, clusters, vectors, calibration, scores)


def _score_held_out(task: Task, rows: Ints, fitted: Fitted, gibberish: Corpus) -> list[HeldOut]:
    embeddings = task.corpus.embed(fitted.layer)
    _, vectors = _describe(task.without(rows), np.delete(embeddings, rows, 0), fitted, gibberish)
    weigh = Exemplars(vectors, task.known).weigh_held_out
    return [
        HeldOut(label, weigh(embedding, fitted.logits(embedding)))
        for label, embedding in zip(task.labels[rows], embeddings[rows], strict=True)
    ]


def _describe(
    task: Task, embeddings: Floats, fitted: Fitted, gibberish: Corpus
) -> tuple[Ints, Vectors]:
    """Each row's cluster, and the vectors that detection compares a message with."""
    examples = task.labels != UNLABELLED
    clusters = np.where(examples, task.labels, fitted.logits(embeddings).argmax(1))
    centres = unit(cluster_sums(embeddings, clusters, len(fitted.heads)))
    junk = [gibberish.embed(fitted.layer), embeddings[_strangers(task, clusters, gibberish)]]
    labels = np.maximum(task.labels[examples], -1)
    return clusters, Vectors(centres, embeddings[examples], labels, np.concatenate(junk))


def _strangers(task: Task, clusters: Ints, gibberish: Corpus) -> Ints:
    """Log rows that a known intent took, though random letters can be as like the examples.

    Training has drawn them toward that intent, so their like would be answered with it.
    """
    taken = np.flatnonzero((task.labels == UNLABELLED) & (clusters < task.known))
    if not len(taken):
        return taken
    untrained = task.corpus.untrained
    examples = untrained[task.labels >= 0]
    likeness = nearest(examples, untrained[taken], 1)[0][:, 0]
    by_chance = np.quantile(nearest(examples, gibberish.untrained, 1)[0], 0.95)
    return taken[np.argsort(likeness)][: min(_MOST_STRANGERS, int((likeness < by_chance).sum()))]


def _tidy_candidates(fitted: Fitted, logs: Floats, known: int) -> Fitted:
    sizes = np.bincount(fitted.logits(logs).argmax(1), minlength=len(fitted.heads))
    largest_first = known + np.argsort(-sizes[known:], kind="stable")
    kept = np.concatenate([np.arange(known), largest_first[sizes[largest_first] > 0]])
    return Fitted(fitted.layer, fitted.heads[kept], fitted.bias[kept])


def _titled(progress: Progress, title: str) -> Progress:
    return lambda stage, done, total: progress(stage + title, done, total)

"""Runs a recipe on held-out folds and then on everything, which gives a calibrated model."""

from dataclasses import dataclass

import numpy as np

from intentry.discovery.geometry import cluster_sums
from intentry.model.bundle import Vectors
from intentry.model.manifest import Calibration
from intentry.progress import Progress
from intentry.vectors import Floats, Ints, unit
from intentry_training.calibration import HeldOut, calibrate, held_out_folds
from intentry_training.dsscc.corpus import Corpus
from intentry_training.dsscc.task import UNLABELLED, Fitted, Recipe, Task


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
            seen.append(_score_held_out(task, rows, fitted, gibberish))
    fitted = recipe.finish(task, folds[-1], fitted, progress)

    embeddings = task.corpus.embed(fitted.layer)
    fitted = _tidy_candidates(fitted, embeddings[task.labels == UNLABELLED], task.known)
    clusters = np.where(task.labels == UNLABELLED, fitted.logits(embeddings).argmax(1), task.labels)
    centres = unit(cluster_sums(embeddings, clusters, len(fitted.heads)))
    examples = task.labels != UNLABELLED
    vectors = _vectors(centres, embeddings[examples], task.labels[examples], gibberish, fitted)
    new = clusters >= task.known
    to_centres = (embeddings[new] * centres[clusters[new]]).sum(1)
    calibration, scores = calibrate(seen, vectors, task.known, to_centres, reject_share)
    return Calibrated(fitted, clusters, vectors, calibration, scores)


def _score_held_out(task: Task, rows: Ints, fitted: Fitted, gibberish: Corpus) -> HeldOut:
    examples = np.setdiff1d(np.flatnonzero(task.labels != UNLABELLED), rows)
    stored = task.corpus.subset(examples).embed(fitted.layer)
    vectors = _vectors(unit(fitted.heads), stored, task.labels[examples], gibberish, fitted)
    embeddings = task.corpus.subset(rows).embed(fitted.layer)
    return HeldOut.of(task.labels[rows], embeddings, fitted.logits(embeddings), vectors, task.known)


def _vectors(
    centres: Floats, examples: Floats, labels: Ints, gibberish: Corpus, fitted: Fitted
) -> Vectors:
    return Vectors(centres, examples, np.maximum(labels, -1), gibberish.embed(fitted.layer))


def _tidy_candidates(fitted: Fitted, logs: Floats, known: int) -> Fitted:
    sizes = np.bincount(fitted.logits(logs).argmax(1), minlength=len(fitted.heads))
    largest_first = known + np.argsort(-sizes[known:], kind="stable")
    kept = np.concatenate([np.arange(known), largest_first[sizes[largest_first] > 0]])
    return Fitted(fitted.layer, fitted.heads[kept], fitted.bias[kept])


def _titled(progress: Progress, title: str) -> Progress:
    return lambda stage, done, total: progress(stage + title, done, total)

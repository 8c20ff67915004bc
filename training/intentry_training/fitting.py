"""Trains the last layer and the cluster heads by a recipe, and fits the verdict on top of them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from intentry.clustering.geometry import cluster_sums
from intentry.data.records import Example
from intentry.detection.bundle import Vectors
from intentry.detection.calibration import EVEN_SCORE, Outcomes, calibrate, corrected, usual_floor
from intentry.detection.features import Embed, features
from intentry.detection.head import Head
from intentry.detection.head_fitting import (
    MOST_STRANGERS,
    HeadFit,
    pinned_among,
    representatives,
)
from intentry.detection.manifest import Calibration
from intentry.detection.shipped_rows import shipped_texts, with_shipped
from intentry.detection.templates import rebalance
from intentry.progress import Progress, silent
from intentry.vectors import Floats, Ints, unit
from intentry_training.backbone import Layer
from intentry_training.dsscc.corpus import Corpus, CorpusCache
from intentry_training.dsscc.task import UNLABELLED, Fitted, Recipe, Task
from intentry_training.settings import TrainSettings

_FOLDS = 5
_MOST_HELD_OUT = 1000  # rows in one fold
_ENOUGH_HELD_OUT = 500  # rows in all folds
_ROW_BUDGET = 3000  # rows times folds: each fold is a whole training
_TEMPTING = 0.7  # times the even score: a log row below that is rejected with no help
_CANDIDATE_FRINGE = 0.05  # the share of a candidate's own messages that are too far to count
_UNSEEN_DISTANCE = 0.05  # new messages lie this much further from a centre than trained ones
_CHUNK = 4096


@dataclass(frozen=True)
class Trained:
    fitted: Fitted  # candidates are largest first, and none is empty
    clusters: Ints  # of each of the task's rows; negative for out-of-scope examples
    vectors: Vectors
    head: Head
    calibration: Calibration
    scores: dict[str, float]
    shipped: dict[str, Floats]  # the shipped texts' embeddings


def fit_model(
    recipe: Recipe,
    task: Task,
    examples: Sequence[Example],
    live: Collection[Example],
    corrections: Sequence[Example],
    settings: TrainSettings,
    progress: Progress,
) -> Trained:
    """The task's first rows are `examples`. Each is scored by a layer that has not seen it."""
    fitter, pinned = _HeadFitter(task, examples, corrections), pinned_among(corrections)
    surplus = rebalance([one for one in examples if one not in pinned]).surplus
    examples = [one for one in examples if one not in surplus]
    taught = task.without(np.flatnonzero([one in surplus for one in fitter.examples]))

    def without(held_out: Ints, title: str) -> tuple[Fitted, Outcomes]:
        fitted = recipe.fit(taught, held_out, _titled(progress, title))
        unseen = [examples[row] for row in held_out.tolist()]
        return fitted, fitter.fit(fitted).head_fit.left_out(unseen)

    live_rows = np.flatnonzero([one in live for one in examples])
    folds, scored, scored_live = _folds(taught, live_rows)[: settings.calibration_folds], [], None
    if len(live_rows):
        _, scored_live = without(_spare(taught.labels, live_rows), ", without the live rows")
    for number, held_out in enumerate(folds, 1):
        fitted, outcomes = without(held_out, f", fold {number} of {len(folds)}" * (len(folds) > 1))
        scored.append(outcomes)
    final = fitter.fit(recipe.finish(taught, folds[-1], fitted, progress))

    clusters, embeddings = final.clusters, final.embeddings
    centres = unit(cluster_sums(embeddings, clusters, len(final.fitted.heads)))
    new, labelled = clusters >= task.known, task.labels != UNLABELLED
    to_centres = (embeddings[new] * centres[clusters[new]]).sum(1) - _UNSEEN_DISTANCE
    fringe = float(np.quantile(to_centres, _CANDIDATE_FRINGE)) if new.any() else 1.0
    outcomes = Outcomes(*map(np.concatenate, zip(*scored, strict=True)))
    floor = usual_floor(task.labels, with_log=task.has_logs)
    calibration = calibrate(outcomes, task.known, settings.reject_share, fringe, floor)
    if scored_live:
        calibration = corrected(calibration, scored_live, settings.reject_share)
    labels = np.maximum(task.labels[labelled], -1)
    vectors = Vectors(centres, embeddings[labelled], labels, final.strangers.astype(np.int8))
    head, scores = final.head_fit.head, outcomes.scored(calibration)
    return Trained(final.fitted, clusters, vectors, head, calibration, scores, final.shipped)


class _LayerFit(NamedTuple):
    fitted: Fitted
    embeddings: Floats
    clusters: Ints
    strangers: Floats
    head_fit: HeadFit
    shipped: dict[str, Floats]


class _HeadFitter:
    """Fits the verdict's head on top of one trained layer after another."""

    def __init__(
        self, task: Task, examples: Sequence[Example], corrections: Sequence[Example]
    ) -> None:
        self._task, self.examples, self._corrections = task, examples, corrections
        # For a small bot, these texts are most of what goes through the frozen layers.
        self._shipped = Corpus.cached(task.corpus.backbone, shipped_texts(), task.corpus.device)
        self._cache = CorpusCache(self._shipped)

    def fit(self, fitted: Fitted) -> _LayerFit:
        task = self._task
        embeddings, is_log = task.corpus.embed(fitted.layer), task.labels == UNLABELLED
        fitted = _tidy_candidates(fitted, embeddings[is_log], task.known)
        clusters = np.where(is_log, fitted.logits(embeddings).argmax(1), task.labels)
        strangers = features(embeddings[:0], [])
        embed, shipped = self._embedding_by(fitted.layer)
        head_fit = self._fit(embed, embeddings, strangers)
        if task.known and task.has_logs:
            strangers = _strangers(task, embeddings, clusters, self._untrained, head_fit.head)
            head_fit = self._fit(embed, embeddings, strangers)
        return _LayerFit(fitted, embeddings, clusters, strangers, head_fit, shipped)

    @cached_property
    def _untrained(self) -> Head:
        embed, _ = self._embedding_by(None)
        return self._fit(embed, self._task.corpus.untrained, None).head

    def _fit(self, embed: Embed, embeddings: Floats, strangers: Floats | None) -> HeadFit:
        own, intents = embeddings[: len(self.examples)], self._task.intents
        return HeadFit(intents, self.examples, own, embed, strangers, self._corrections)

    def _embedding_by(self, layer: Layer | None) -> tuple[Embed, dict[str, Floats]]:
        """With the shipped texts' embeddings. None is the last layer as it was published."""
        own = self._task.corpus

        def of_corpus(corpus: Corpus) -> Floats:
            return corpus.embed(layer) if layer else corpus.untrained

        def embed(texts: Sequence[str]) -> Floats:
            if not texts:
                return own.untrained[:0]
            return of_corpus(self._cache.corpus(own.backbone, texts, own.device, silent))

        shipped = dict(zip(self._shipped.texts, of_corpus(self._shipped), strict=True))
        return with_shipped(shipped, embed), shipped


def _folds(task: Task, live: Ints) -> list[Ints]:
    """As many stratified folds as are worth training. An intent always keeps an example."""
    labels = task.labels
    counts = np.bincount(labels[labels >= 0], minlength=1)
    rows = np.setdiff1d(np.flatnonzero(np.isin(labels, np.flatnonzero(counts > 1))), live)
    rows = task.rng.permutation(rows)
    rows = rows[np.argsort(labels[rows], kind="stable")]
    parts = max(_FOLDS, -(-len(rows) // _MOST_HELD_OUT))
    wanted = -(-_ENOUGH_HELD_OUT * parts // max(1, len(rows)))
    folds = max(1, min(parts, len(rows), wanted, _ROW_BUDGET // len(labels)))
    return [np.sort(rows[fold::parts]) for fold in range(folds)]


def _spare(labels: Ints, rows: Ints) -> Ints:
    """Those of `rows` whose intent has other examples."""
    return rows[np.isin(labels[rows], np.delete(labels, rows)) | (labels[rows] < 0)]


def _strangers(
    task: Task, embeddings: Floats, clusters: Ints, untrained: Head, trained: Head
) -> Floats:
    """The features of log rows that look like a known intent, though no example vouches for them.

    Training draws every row toward some cluster. A row of a candidate, or one that the examples
    did not explain before training, must not pass for an example because of that.
    """
    found, texts = [], task.corpus.texts
    logs = np.flatnonzero(task.labels == UNLABELLED)
    for rows in np.array_split(logs, -(-len(logs) // _CHUNK)):
        part = [texts[row] for row in rows.tolist()]
        before, after = (features(one[rows], part) for one in (task.corpus.untrained, embeddings))
        unexplained = untrained.score(before).intents.max(1) < _TEMPTING * EVEN_SCORE
        tempting = trained.score(after).intents.max(1) >= _TEMPTING * EVEN_SCORE
        found.append(after[tempting & (unexplained | (clusters[rows] >= task.known))])
    strangers = np.concatenate(found)
    return strangers[representatives(strangers, MOST_STRANGERS)]


def _tidy_candidates(fitted: Fitted, logs: Floats, known: int) -> Fitted:
    sizes = np.bincount(fitted.logits(logs).argmax(1), minlength=len(fitted.heads))
    largest_first = known + np.argsort(-sizes[known:], kind="stable")
    kept = np.concatenate([np.arange(known), largest_first[sizes[largest_first] > 0]])
    return Fitted(fitted.layer, fitted.heads[kept], fitted.bias[kept])


def _titled(progress: Progress, title: str) -> Progress:
    return lambda stage, done, total: progress(stage + title, done, total)

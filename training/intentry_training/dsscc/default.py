"""The default recipe: DSSCC's two phases, with neighbours as positives and re-clustered heads."""

from dataclasses import dataclass

import numpy as np

from intentry.discovery.clustering import find_clusters
from intentry.discovery.geometry import cluster_sums
from intentry.progress import Progress
from intentry.vectors import Ints, unit
from intentry_training.backbone import Layer
from intentry_training.dsscc.learner import Learner, warm_then_decay
from intentry_training.dsscc.losses import labelled_cross_entropy
from intentry_training.dsscc.sampling import Groups, batches
from intentry_training.dsscc.task import UNLABELLED, Fitted, Task


@dataclass(frozen=True)
class DefaultRecipe:
    rounds: int = 3
    round_steps: int = 60
    epochs: float = 8
    temperature: float = 0.07

    def fit(self, task: Task, held_out: Ints, progress: Progress) -> Fitted:
        task = task.without(held_out)
        labelled = int((task.labels >= 0).sum())
        steps = int(np.clip(self.epochs * labelled / 128, 10, 600))
        layer = task.corpus.new_layer()
        if task.known:
            fitted = self._phase_one(task, layer, warm_then_decay(steps), progress)
        if not task.has_logs:
            return fitted
        steps = int(np.clip(len(task.labels) / 128, 10, self.round_steps))
        for number, rates in enumerate(np.split(warm_then_decay(self.rounds * steps), self.rounds)):
            fitted = self._round(task, layer, rates, number > 0)
            progress("Phase 2", number + 1, self.rounds)
        return fitted

    def finish(self, task: Task, held_out: Ints, fitted: Fitted, progress: Progress) -> Fitted:
        return fitted

    def _phase_one(self, task: Task, layer: Layer, rates: np.ndarray, progress: Progress) -> Fitted:
        rows = np.flatnonzero(task.labels != UNLABELLED)
        sums = cluster_sums(task.corpus.subset(rows).embed(layer), task.labels[rows], task.known)
        learner, groups = Learner(task, layer, unit(sums), rates), Groups(task.labels)
        for step, anchors in zip(range(len(rates)), batches(rows, 64, task.rng), strict=False):
            batch = np.concatenate([anchors, groups.partners(anchors, task.rng)])
            _, logits = learner.forward(batch)
            learner.step(labelled_cross_entropy(logits, learner.tensor(task.labels[batch])))
            progress("Phase 1", step + 1, len(rates))
        return learner.fitted()

    def _round(self, task: Task, layer: Layer, rates: np.ndarray, pseudo: bool) -> Fitted:
        embeddings = task.corpus.embed(layer)
        clusters = find_clusters(embeddings, task.labels, task.clusters)
        centres = unit(cluster_sums(embeddings, clusters, clusters.max() + 1))
        return Learner(task, layer, centres, rates).fitted()

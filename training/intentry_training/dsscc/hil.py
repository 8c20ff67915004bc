"""DSSCC-HIL (section 4.5): many small pure clusters from DBSCAN, for an expert to merge."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from sklearn.cluster import DBSCAN
from sklearn.linear_model import LogisticRegression
from torch.nn import functional as F

from intentry.clustering.geometry import cluster_sums
from intentry.clustering.groups import members_of
from intentry.progress import Progress
from intentry.review.merger import SHOWN, Expert, merge_clusters
from intentry.vectors import Floats, Ints, unit
from intentry_training.backbone import Layer
from intentry_training.dsscc.augmentation import Views
from intentry_training.dsscc.learner import SCALE
from intentry_training.dsscc.losses import contrastive, labelled_cross_entropy
from intentry_training.dsscc.paper_steps import PaperSteps, descend, shuffled
from intentry_training.dsscc.sampling import Groups
from intentry_training.dsscc.task import OUT_OF_SCOPE, Fitted, Task

_PROJECTION = 128


@dataclass(frozen=True)
class HilRecipe(PaperSteps):
    """Without an expert, the clusters stay apart, as candidates to merge on the review page."""

    # Given the messages that describe each cluster, returns who answers the merger's questions.
    expert: Callable[[Sequence[Sequence[str]]], Expert] | None = None
    temperature: float = 0.07
    radius: float = 0.09  # DBSCAN's, as a cosine distance
    min_samples: int = 3

    def fit(self, task: Task, held_out: Ints, progress: Progress) -> Fitted:
        task, validation = task.without(held_out), task.subset(held_out)
        task = task.without(np.flatnonzero(task.labels == OUT_OF_SCOPE))
        layer = self.phase_one(task, validation, progress)
        if task.has_logs:
            self._phase_two(task, layer, progress)
        embeddings = task.corpus.embed(layer)
        clusters = self._dense_clusters(task, embeddings)
        if self.expert:
            members = members_of(clusters, int(clusters.max()) + 1)
            shown = [task.rng.permutation(rows)[:SHOWN] for rows in members]
            expert = self.expert([[task.corpus.texts[row] for row in rows] for rows in shown])
            sums = cluster_sums(embeddings, clusters, len(members))
            ended_in = np.array(merge_clusters(sums, task.known, expert, task.rng)[0])
            clusters = _renumbered(np.where(clusters >= 0, ended_in[clusters], -1))
        return _logistic_heads(layer, embeddings, clusters)

    def _phase_two(self, task: Task, layer: Layer, progress: Progress) -> None:
        """Equations 7 and 5, in turn with DBSCAN, until it finds no fewer clusters."""
        views, device = Views.of(task, self.augmenter, progress), task.corpus.device
        projection, head = self.new_head(task, _PROJECTION), self.new_head(task, task.known or 1)
        optimiser = self.optimiser(layer, [projection, head])
        clusters = self._dense_clusters(task, task.corpus.embed(layer))

        def epoch() -> float:
            nonlocal clusters
            groups = Groups(clusters)
            for anchors in shuffled(np.arange(len(task.labels)), self.batch, task.rng):
                twice, rows = np.tile(anchors, 2), views.pairs(anchors, groups, task)
                embeddings = views.corpus.views(layer, rows, 0, task.rng)
                positives = torch.tensor(groups.same(twice)).to(device)
                loss = contrastive(F.normalize(projection(embeddings)), positives, self.temperature)
                labels = torch.tensor(task.labels[twice]).to(device)
                descend(optimiser, loss + labelled_cross_entropy(head(embeddings), labels))
            clusters = self._dense_clusters(task, task.corpus.embed(layer))
            # An outlier counts as a cluster, or finding no cluster at all would be the best result.
            return -float(clusters.max() + (clusters < 0).sum())

        self.until_no_gain("Phase 2", self.max_epochs, epoch, [layer], progress)

    def _dense_clusters(self, task: Task, embeddings: Floats) -> Ints:
        """Known intents' labelled rows first, then DBSCAN's clusters; outliers are negative."""
        dbscan = DBSCAN((2 * self.radius) ** 0.5, min_samples=self.min_samples, algorithm="brute")
        found = dbscan.fit_predict(embeddings)
        clusters = np.where(found >= 0, task.known + found, -1)
        for rows in members_of(found, found.max() + 1):
            intents = np.unique(task.labels[rows][task.labels[rows] >= 0])
            if len(intents) == 1:  # the labels already answer what an expert would be asked
                clusters[rows] = intents[0]
        return _renumbered(np.where(task.labels >= 0, task.labels, clusters))


def _renumbered(clusters: Ints) -> Ints:
    """Without gaps, in the same order."""
    return np.where(
        clusters >= 0, np.searchsorted(np.unique(clusters[clusters >= 0]), clusters), -1
    )


def _logistic_heads(layer: Layer, embeddings: Floats, clusters: Ints) -> Fitted:
    if clusters.max() < 1:
        return Fitted(layer, SCALE * unit(embeddings.mean(0))[None], np.zeros(1, np.float32))
    kept = clusters >= 0
    model = LogisticRegression(alpha=0.01, max_iter=300).fit(embeddings[kept], clusters[kept])
    heads, bias = model.coef_, model.intercept_
    if len(heads) == 1:  # for two classes, scikit-learn keeps their difference alone
        heads, bias = np.concatenate([-heads, heads]) / 2, np.concatenate([-bias, bias]) / 2
    return Fitted(layer, heads.astype(np.float32), bias.astype(np.float32))

"""DSSCC-E2E as the paper describes it (sections 4.1 to 4.4)."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans

from intentry.clustering.count import silhouette
from intentry.progress import Progress
from intentry.vectors import Floats, Ints
from intentry_training.backbone import Layer
from intentry_training.dsscc.augmentation import Views
from intentry_training.dsscc.losses import contrastive, labelled_cross_entropy, usage_entropy
from intentry_training.dsscc.paper_steps import PaperSteps, descend, shuffled
from intentry_training.dsscc.sampling import Groups
from intentry_training.dsscc.task import OUT_OF_SCOPE, Fitted, Task

_CLEAR_SILHOUETTE_LEAD = 0.01  # below it, appendix A.6 prefers the cluster head


@dataclass(frozen=True)
class PaperRecipe(PaperSteps):
    temperature: float = 0.2
    entropy_weight: float = 14.0

    def fit(self, task: Task, held_out: Ints, progress: Progress) -> Fitted:
        task, validation = task.without(held_out), task.subset(held_out)
        task = task.without(np.flatnonzero(task.labels == OUT_OF_SCOPE))
        layer = self.phase_one(task, validation, progress)
        count = task.clusters or _estimate_count(task, task.corpus.embed(layer))
        by_head = self._phase_two(task, layer, count, progress)
        embeddings = task.corpus.embed(layer)
        by_kmeans = _kmeans_heads(task, layer, embeddings, count)
        lead = _separation(by_kmeans, embeddings) - _separation(by_head, embeddings)
        return by_kmeans if lead > _CLEAR_SILHOUETTE_LEAD else by_head

    def _phase_two(self, task: Task, layer: Layer, count: int, progress: Progress) -> Fitted:
        """Equation 6, until the silhouette stops rising."""
        views, groups = Views.of(task, self.augmenter, progress), Groups(task.labels)
        head = self.new_head(task, count)
        optimiser, device = self.optimiser(layer, [head]), task.corpus.device

        def epoch() -> float:
            for anchors in shuffled(np.arange(len(task.labels)), self.batch, task.rng):
                twice, rows = np.tile(anchors, 2), views.pairs(anchors, groups, task)
                logits = head(views.corpus.views(layer, rows, 0, task.rng))
                chances, positives = logits.softmax(1), torch.tensor(groups.same(twice)).to(device)
                loss = contrastive(chances, positives, self.temperature)
                loss += labelled_cross_entropy(logits, torch.tensor(task.labels[twice]).to(device))
                descend(optimiser, loss - self.entropy_weight * usage_entropy(chances))
            return _separation(head.fitted(layer), task.corpus.embed(layer))

        self.until_no_gain("Phase 2", self.max_epochs, epoch, [layer, head], progress)
        return head.fitted(layer)


def count_large_clusters(embeddings: Floats, too_many: int, seed: int) -> int:
    """The K' estimate: of `too_many` k-means clusters, those of at least the mean size."""
    sizes = np.bincount(KMeans(too_many, random_state=seed).fit_predict(embeddings))
    return int((sizes >= len(embeddings) / too_many).sum())


def _estimate_count(task: Task, embeddings: Floats) -> int:
    if not task.has_logs:
        return task.known
    # The paper's best K' is three times the true count, which is four times its known intents.
    too_many = min(4 * task.known or round(2 * len(embeddings) ** 0.5), len(embeddings) // 2)
    return max(task.known, count_large_clusters(embeddings, too_many, _seed(task)))


def _kmeans_heads(task: Task, layer: Layer, embeddings: Floats, count: int) -> Fitted:
    """k-means as a linear head, with each known intent on the cluster that matches it."""
    kmeans = KMeans(count, n_init=3, random_state=_seed(task)).fit(embeddings)
    overlap, labelled = np.zeros((count, count)), task.labels >= 0
    np.add.at(overlap, (task.labels[labelled], kmeans.labels_[labelled]), 1)
    centres = kmeans.cluster_centers_[linear_sum_assignment(overlap, maximize=True)[1]]
    # The nearest centre c is the one with the largest x·c - |c|²/2. Calibration sets the scale.
    return Fitted(layer, 32 * centres, -16 * (centres**2).sum(1))


def _separation(fitted: Fitted, embeddings: Floats) -> float:
    clusters = np.unique(fitted.logits(embeddings).argmax(1), return_inverse=True)[1]
    return silhouette(embeddings, clusters) if clusters.any() else -1.0


def _seed(task: Task) -> int:
    return int(task.rng.integers(2**31))

"""The default recipe: DSSCC's two phases, with neighbours as positives and re-clustered heads."""

from dataclasses import dataclass, replace

import numpy as np

from intentry.clustering.count import estimate_count
from intentry.clustering.geometry import (
    cluster_centres,
    cluster_sums,
    project,
    smooth,
    smoothed,
    whiten,
)
from intentry.clustering.groups import members_of
from intentry.clustering.neighbours import nearest
from intentry.clustering.partition import partition
from intentry.data.labels import names_as_examples
from intentry.progress import Progress, silent
from intentry.vectors import Floats, Ints, cosine_to_rest
from intentry_training.backbone import Layer
from intentry_training.dsscc.learner import Learner, warm_then_decay
from intentry_training.dsscc.losses import contrastive, labelled_cross_entropy
from intentry_training.dsscc.sampling import Groups, batches
from intentry_training.dsscc.supervised import BATCH, labelled_loss, learn_labels
from intentry_training.dsscc.task import OUT_OF_SCOPE, UNLABELLED, Fitted, Task

_ROUNDS = 3
_INERTIA_WITH_LOGS = 1.0
_STEP_TOKENS = 4000  # in one step of phase 2, so that long messages cost no more than short ones
_GRAPH_NEIGHBOURS, _SMOOTHING_STEPS = 10, 3
_SHRINKAGE = 0.5  # of the whitening
_TRUSTED_SHARE = 0.8
_EMBEDDING_TEMPERATURE, _CLUSTER_TEMPERATURE = 0.07, 0.2


@dataclass(frozen=True)
class DefaultRecipe:
    """The fields switch off one addition each, for the benchmark's ablation."""

    intent_names: bool = True
    smoothing: bool = True
    whitening: bool = True
    search: bool = True
    neighbour_positives: bool = True
    pseudo_labels: bool = True

    def fit(self, task: Task, held_out: Ints, progress: Progress) -> Fitted:
        task = self._with_names(task.without(held_out))
        layer, labelled = task.corpus.new_layer(), int((task.labels >= 0).sum())
        if not task.has_logs:
            steps = int(np.clip(10 * labelled / BATCH, 20, 450))
            # Few examples learn best at the plain rate, and many at twice that.
            rates = warm_then_decay(steps, peak=min(2, 1 + labelled / 5000))
            return learn_labels(task, layer, rates, _inertia(task), progress)

        if task.known:
            steps = int(np.clip(min(12 * labelled / BATCH, 4 * task.known), 5, 300))
            learn_labels(task, layer, warm_then_decay(steps, end=0.5), _INERTIA_WITH_LOGS, progress)
        embeddings = task.corpus.embed(layer)
        count = task.clusters or _estimate_count(task, embeddings)
        steps = _round_steps(task, count)
        clusters, _ = self._cluster(task, project(embeddings), count)
        for number, rates in enumerate(
            np.split(warm_then_decay(_ROUNDS * steps, end=0.2), _ROUNDS)
        ):
            fitted = self._round(
                task,
                layer,
                embeddings,
                clusters,
                count,
                rates,
                _part_of(progress, number * steps, _ROUNDS * steps),
                trusted_share=_TRUSTED_SHARE if number and self.pseudo_labels else 0,
            )
            if number < _ROUNDS - 1:
                embeddings = task.corpus.embed(layer)
                clusters = _assigned(task, fitted, embeddings)
        return fitted

    def finish(self, task: Task, held_out: Ints, fitted: Fitted, progress: Progress) -> Fitted:
        """Short and at a low rate, so that the held-out rows' scores still hold."""
        task = self._with_names(task)
        if task.has_logs:
            count, embeddings = len(fitted.heads), task.corpus.embed(fitted.layer)
            rates = warm_then_decay(_round_steps(task, count) // 2, peak=0.4)
            share = 1 if self.pseudo_labels else 0
            clusters = _assigned(task, fitted, embeddings)
            return self._round(
                task, fitted.layer, embeddings, clusters, count, rates, silent, share
            )
        if not len(held_out):
            return fitted
        rates = warm_then_decay(max(6, 2 * len(held_out) // (BATCH // 4)), peak=0.5)
        return learn_labels(task, fitted, rates, _inertia(task), silent, fresh=held_out)

    def _with_names(self, task: Task) -> Task:
        named = names_as_examples(task.intents)
        if not named or not self.intent_names:
            return task
        corpus = task.corpus.extended([one.text for one in named], silent)
        labels = [task.intents.index(one.intent) for one in named]
        return replace(task, corpus=corpus, labels=np.concatenate([task.labels, labels]))

    def _cluster(
        self, task: Task, points: Floats, count: int, start: Ints | None = None
    ) -> tuple[Ints, Ints]:
        """Each row's cluster, and its neighbours."""
        labels, rows = task.labels, task.labels != OUT_OF_SCOPE
        reach = int(np.clip(len(points) / count / 3, 4, 200))  # a third of a mean cluster
        neighbours = nearest(points, points, reach + 1)[1]
        if self.smoothing:
            points = smooth(points, neighbours[:, : _GRAPH_NEIGHBOURS + 1], _SMOOTHING_STEPS)
        clusters, start = labels.copy(), None if start is None else start[rows]
        clusters[rows] = partition(points[rows], labels[rows], count, task.rng, start, self.search)
        return clusters, neighbours

    def _round(
        self,
        task: Task,
        layer: Layer,
        embeddings: Floats,
        clusters: Ints,
        count: int,
        rates: np.ndarray,
        progress: Progress,
        trusted_share: float,
    ) -> Fitted:
        """Cluster the embeddings, set the heads to the clusters, and train toward them."""
        labels, rng, points = task.labels, task.rng, embeddings
        if self.whitening:
            points = whiten(embeddings, embeddings, clusters, _SHRINKAGE)
        clusters, neighbours = self._cluster(task, project(points), count, clusters)
        centres = cluster_centres(embeddings, clusters, count)
        guesses = _surest(embeddings @ centres.T, clusters, trusted_share)
        # Trained toward a cluster, a log's junk would teach the model to answer junk.
        junk = _fits_no_cluster(task.corpus.untrained, clusters, count) & (labels == UNLABELLED)
        guesses[junk] = UNLABELLED
        cut = junk[:, None] | junk[neighbours] | (not self.neighbour_positives)
        neighbours = np.where(cut, np.arange(len(labels))[:, None], neighbours)

        learner, groups = Learner(task, layer, centres, rates), Groups(labels)
        size = int(np.clip(_STEP_TOKENS / 2 / task.corpus.lengths.mean(), 48, 128))
        size = min(size, max(8, len(labels) // 6))
        sources = [
            batches(np.arange(len(labels)), size * 7 // 8, rng),
            batches(np.flatnonzero(labels != UNLABELLED), size // 8, rng),
        ]
        for step in range(len(rates)):
            anchors = np.concatenate([next(source) for source in sources])
            near = neighbours[anchors, rng.integers(neighbours.shape[1], size=len(anchors))]
            partners = np.where(labels[anchors] == UNLABELLED, near, groups.partners(anchors, rng))
            batch = np.concatenate([anchors, partners])
            positives = learner.tensor(_positives(batch, neighbours, labels, groups))
            views, logits = learner.forward(batch)
            loss = contrastive(views, positives, _EMBEDDING_TEMPERATURE)
            loss += contrastive(logits.softmax(1), positives, _CLUSTER_TEMPERATURE)
            loss += labelled_loss(logits, learner.tensor(labels[batch]))
            learner.step(loss + labelled_cross_entropy(logits, learner.tensor(guesses[batch])))
            progress("Clustering the logs", step + 1, len(rates))
        return learner.fitted()


def _assigned(task: Task, fitted: Fitted, embeddings: Floats) -> Ints:
    return np.where(task.labels == UNLABELLED, fitted.logits(embeddings).argmax(1), task.labels)


def _inertia(task: Task) -> float:
    """With 10 examples an intent the encoder knows more than they do; with 100 it does not."""
    return min(2.0, 20 * task.known / int((task.labels >= 0).sum()))


def _round_steps(task: Task, count: int) -> int:
    """Many clusters take more steps than few, since a batch holds less of each."""
    return int(np.clip(len(task.labels) / 64, 8, np.clip(count * 5 / 3, 50, 130)))


def _estimate_count(task: Task, embeddings: Floats) -> int:
    rows = np.flatnonzero(task.labels != OUT_OF_SCOPE)
    points = smoothed(project(embeddings[rows]))
    return estimate_count(points, task.corpus.untrained[rows], task.labels[rows], task.rng)


def _surest(similarity: Floats, clusters: Ints, share: float) -> Ints:
    """Pseudo-labels for the share of each cluster that is furthest from the other clusters."""
    rows = np.arange(len(clusters))
    own = similarity[rows, np.maximum(clusters, 0)]
    similarity[rows, np.maximum(clusters, 0)] = -1
    lead, guesses = own - similarity.max(1), np.full(len(clusters), UNLABELLED)
    for cluster, members in enumerate(members_of(clusters, similarity.shape[1])):
        guesses[members[np.argsort(-lead[members])[: int(np.ceil(share * len(members)))]]] = cluster
    return guesses


def _fits_no_cluster(untrained: Floats, clusters: Ints, count: int) -> np.ndarray:
    """Rows that are under half as similar to the rest of their cluster as the median row is."""
    points = project(untrained)
    fit = cosine_to_rest(points, cluster_sums(points, clusters, count)[clusters])
    return fit < np.median(fit) / 2


def _positives(batch: Ints, neighbours: Ints, labels: Ints, groups: Groups) -> np.ndarray:
    """(batch, batch) bool. Labels decide between two labelled rows; else, being neighbours."""
    place = np.full(len(labels), len(batch))
    place[batch] = np.arange(len(batch))
    linked = np.zeros((len(batch), len(batch) + 1), bool)
    linked[np.arange(len(batch))[:, None], place[neighbours[batch]]] = True
    linked, labelled = linked[:, place[batch]], labels[batch] != UNLABELLED
    return np.where(np.outer(labelled, labelled), groups.same(batch), linked | linked.T)


def _part_of(progress: Progress, before: int, total: int) -> Progress:
    return lambda stage, done, _: progress(stage, before + done, total)

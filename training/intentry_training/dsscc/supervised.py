"""Phase 1 of the default recipe: learning from the labelled rows alone."""

import numpy as np
from torch import Tensor

from intentry.clustering.geometry import cluster_sums
from intentry.progress import Progress
from intentry.vectors import Floats, Ints, unit
from intentry_training.backbone import Layer
from intentry_training.dsscc.learner import Learner
from intentry_training.dsscc.losses import contrastive, labelled_cross_entropy
from intentry_training.dsscc.sampling import Groups, batches
from intentry_training.dsscc.task import OUT_OF_SCOPE, UNLABELLED, Fitted, Task

BATCH = 128
_TEMPERATURE = 0.1


def learn_labels(
    task: Task,
    start: Layer | Fitted,
    rates: np.ndarray,
    inertia: float,
    progress: Progress,
    fresh: Ints | None = None,
) -> Fitted:
    """Cross-entropy (equation 2) and a contrastive loss on pairs of one intent.

    inertia: the weight of a pull toward each row's embedding at the start. It keeps what the
    encoder knew about other subjects, which a few examples would overwrite.
    fresh: rows that `start` has not seen, which get half of every batch.
    """
    rows = np.flatnonzero(task.labels != UNLABELLED)
    labelled = task.subset(rows)
    layer = start.layer if isinstance(start, Fitted) else start
    before = (
        labelled.corpus.embed(layer) if isinstance(start, Fitted) else labelled.corpus.untrained
    )
    heads = start.heads if isinstance(start, Fitted) else _means(before, labelled)
    learner, groups = Learner(labelled, layer, unit(heads), rates), Groups(labelled.labels)
    everyone = np.arange(len(rows))
    pools = [everyone, everyone if fresh is None else np.searchsorted(rows, fresh)]
    sources = [batches(pool, min(BATCH // 4, len(rows)), task.rng) for pool in pools]
    for step in range(len(rates)):
        anchors = np.concatenate([next(source) for source in sources])
        batch = np.concatenate([anchors, groups.partners(anchors, task.rng)])
        embeddings, logits = learner.forward(batch)
        loss = labelled_loss(logits, learner.tensor(labelled.labels[batch]))
        loss += 0.5 * contrastive(embeddings, learner.tensor(groups.same(batch)), _TEMPERATURE)
        loss += inertia * (1 - (embeddings * learner.tensor(before[batch])).sum(1)).mean()
        learner.step(loss)
        progress("Learning the examples", step + 1, len(rates))
    return learner.fitted()


def labelled_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy to a row's intent or, for an out-of-scope example, to no intent at all."""
    outside = logits[labels == OUT_OF_SCOPE]
    to_uniform = (outside.logsumexp(1) - outside.mean(1)).sum() / len(labels)
    return labelled_cross_entropy(logits, labels) + to_uniform


def _means(embeddings: Floats, task: Task) -> Floats:
    return cluster_sums(embeddings, task.labels, task.known)

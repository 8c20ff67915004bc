"""The cluster merger (Kumar et al., 2022, section 4.5): which of these belong with this one?

Whoever answers is the caller's business: an oracle in a benchmark, a person on the review page.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from intentry.vectors import Floats, unit

OPTIONS = 5  # the paper's s
SHOWN = 2  # the paper's p: messages that describe a cluster
PATIENCE = 30  # questions in a row with no merge, after which it stops


@dataclass(frozen=True)
class MergeQuestion:
    query: int
    options: list[int]


Expert = Callable[[MergeQuestion], Collection[int]]  # the options that share the query's intent


def next_question(
    centres: Floats,
    known: Sequence[bool] | np.ndarray,
    apart: Collection[tuple[int, int]] = (),
    rng: np.random.Generator | None = None,
) -> MergeQuestion | None:
    """The next query and its nearest clusters, or None when nothing is left to ask.

    No pair in `apart` is offered again, and two known intents are never offered to each other.
    The query is the cluster likeliest to have a twin or, with `rng`, a random one as in the paper.
    """
    similarity = unit(centres) @ unit(centres).T
    similarity[np.outer(known, known) | np.eye(len(centres), dtype=bool)] = -np.inf
    for one, other in apart:
        similarity[one, other] = similarity[other, one] = -np.inf
    closest = similarity.max(1, initial=-np.inf)
    closest[np.flatnonzero(known)] = -np.inf
    open_queries = np.flatnonzero(closest > -np.inf)
    if not len(open_queries):
        return None
    query = int(rng.choice(open_queries) if rng else closest.argmax())
    options = np.argsort(-similarity[query], kind="stable")[:OPTIONS]
    return MergeQuestion(query, [int(row) for row in options if similarity[query, row] > -np.inf])


def merge_clusters(
    sums: Floats, known: int, expert: Expert, rng: np.random.Generator | None = None
) -> tuple[list[int], int]:
    """Ask until `expert` has found nothing PATIENCE times in a row.

    sums: (clusters, d), the sum of each cluster's embeddings; the first `known` are known intents.
    Returns the cluster that each one ended in, and the number of questions.
    """
    sums, ended_in = sums.copy(), np.arange(len(sums))
    apart: set[tuple[int, int]] = set()
    questions = fruitless = 0
    while fruitless < PATIENCE:
        alive = np.unique(ended_in)
        place = np.searchsorted(alive, ended_in).tolist()
        pairs = [(place[one], place[other]) for one, other in apart]
        found = next_question(sums[alive], alive < known, pairs, rng=rng)
        if found is None:
            break
        question = MergeQuestion(int(alive[found.query]), alive[found.options].tolist())
        answer = set(expert(question))
        # The query can join one known intent only; the nearest comes first.
        intents = [option for option in question.options if option in answer and option < known]
        same = [question.query, *intents[:1], *(option for option in answer if option >= known)]
        target = intents[0] if intents else question.query
        sums[target] = sums[same].sum(0)
        ended_in[np.isin(ended_in, same)] = target
        apart |= {(target, option) for option in question.options if option not in same}
        questions += 1
        fruitless = 0 if len(same) > 1 else fruitless + 1
    return ended_in.tolist(), questions

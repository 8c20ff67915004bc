"""The parts of a review that need embeddings: where to split, and what to ask next."""

import numpy as np

from intentry.errors import InputError
from intentry.review import merger
from intentry.review.decisions import Group, Review
from intentry.review.sheet import Sheet
from intentry.vectors import Floats, unit


def smaller_half(sheet: Sheet, group: Group) -> list[int]:
    """The messages that 2-means parts from the rest."""
    from sklearn.cluster import KMeans

    embeddings = _embeddings(sheet, group)
    if len(np.unique(embeddings, axis=0)) < 2:
        raise InputError(f"{group.name} cannot be split: its messages all say the same.")
    sides = KMeans(2, n_init=5, random_state=0).fit_predict(embeddings)
    return np.array(group.kept)[sides == np.bincount(sides).argmin()].tolist()


def next_question(sheet: Sheet, review: Review) -> tuple[str, list[str]] | None:
    """An undecided candidate, and the ids of the clusters that may belong with it.

    None once nothing is left to ask, or the answers have long stopped merging anything.
    """
    groups = [group for group in review.groups.values() if group.verdict in ("open", "accepted")]
    if not groups or _fruitless_answers(review) >= merger.PATIENCE:
        return None
    ids = [*review.intents, *(group.id for group in groups)]
    rows = {id: row for row, id in enumerate(ids)}
    holders = {id: review.holder(group).id for id, group in review.groups.items()}
    apart = [
        (rows[group.id], rows[holder])
        for group in groups
        for other in group.apart
        if (holder := holders.get(other, other)) in rows
    ]
    centres = np.vstack([sheet.intent_centres, *(centre(sheet, group) for group in groups)])
    settled = [True] * len(review.intents) + [group.verdict == "accepted" for group in groups]
    question = merger.next_question(centres, settled, apart)
    return (ids[question.query], [ids[row] for row in question.options]) if question else None


def centre(sheet: Sheet, group: Group) -> Floats:
    return unit(_embeddings(sheet, group).sum(axis=0))


def _embeddings(sheet: Sheet, group: Group) -> Floats:
    return sheet.embeddings[group.kept].astype(np.float32)


def _fruitless_answers(review: Review) -> int:
    count = 0
    for decision in reversed(review.decisions):
        if decision.action.action != "answer" or decision.action.chosen:
            break
        count += 1
    return count

"""What the guided merge asks next.

It first asks about whole candidates, as the paper's merger does. Merging cannot part a candidate
that mixes two intents, so it then asks about small parts of them, the most doubtful first.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from intentry.clustering.groups import places_by_number
from intentry.review import merger
from intentry.review.actions import Answer
from intentry.review.decisions import Review
from intentry.review.review_set import ReviewSet
from intentry.review.standing import ReviewedCandidate
from intentry.vectors import Floats, cosine_to_rest, unit

_PART_SIZE = 8  # messages, on average
_MOST_PARTS = 120  # that are asked about in one run
_INTENT_WEIGHT = 10  # of a known intent's centre, beside the messages that were added to it


@dataclass(frozen=True)
class Question:
    candidate: str
    options: list[str]  # ids of candidates and known intents, nearest first
    messages: list[int] | None = None  # the part that it is about, most typical first


def next_question(review_set: ReviewSet, review: Review) -> Question | None:
    """None once nothing is left to ask, or the answers have long stopped changing anything."""
    groups = [one for one in review.groups.values() if one.verdict != "rejected" and one.kept]
    ids = list(dict.fromkeys([*review.intents, *map(review.home, groups)]))
    rows = {id: row for row, id in enumerate(ids)}
    sums = np.zeros((len(ids), review_set.embeddings.shape[1]), np.float32)
    standing = [one.id in review.intents for one in review_set.contents.findings.intents]
    sums[: len(review.intents)] = _INTENT_WEIGHT * review_set.intent_centres[standing]
    for group in groups:
        sums[rows[review.home(group)]] += _sum(review_set, group.kept)

    wholes, parts = _fruitless_answers(review)
    if groups and wholes < merger.PATIENCE and (question := _about_whole(review, rows, sums)):
        return question
    asked = sum(bool(one.messages) for one in review.answers())
    if parts >= merger.PATIENCE or asked >= _MOST_PARTS:
        return None
    return _about_part(review_set, review, groups, rows, sums)


def _about_whole(review: Review, rows: dict[str, int], sums: Floats) -> Question | None:
    ids, groups = list(rows), [review.groups[id] for id in rows if id not in review.intents]

    def row_of(id: str) -> int | None:
        if id not in review.intents and id in review.catalogue.entries:
            group = review.groups.get(review.standing.shown_under(id))
            id = review.home(group) if group else id
        return rows.get(id)

    pairs = ((row_of(one), row_of(other)) for one, other in _kept_apart(review))
    apart = [(one, other) for one, other in pairs if one is not None and other is not None]
    settled = [True] * len(review.intents) + [bool(group.intent) for group in groups]
    found = merger.next_question(sums, settled, apart)
    return Question(ids[found.query], [ids[row] for row in found.options]) if found else None


def _kept_apart(review: Review) -> Iterator[tuple[str, str]]:
    for id in review.groups:
        if parent := review.catalogue.entry(id).parent:
            yield id, parent
    for answer in review.answers():
        if not answer.messages:
            yield from ((answer.candidate, id) for id in answer.shown if id not in answer.chosen)
        elif not answer.chosen:
            yield from ((review.standing.homes[answer.messages[0]], id) for id in answer.shown)


def _about_part(
    review_set: ReviewSet,
    review: Review,
    groups: list[ReviewedCandidate],
    rows: dict[str, int],
    sums: Floats,
) -> Question | None:
    """The part that is nearest another cluster, compared with the rest of its own."""
    ids, centres, parts = list(rows), unit(sums), list(_parts(review_set))
    checked = {review.keys[one] for answer in review.answers() for one in answer.messages or ()}
    question, most_doubt = None, -np.inf
    for group in groups if len(ids) > 1 else ():
        home, kept = rows[review.home(group)], set(group.kept)
        unchecked = {one for one in kept if review.keys[one] not in checked}
        texts = len({review.keys[one] for one in kept})
        for part in parts:
            messages = sorted(part & unchecked)
            if not 0 < len({review.keys[one] for one in messages}) < texts:
                continue
            total = _sum(review_set, messages)
            similarities = centres @ unit(total)
            to_home, similarities[home] = cosine_to_rest(total, sums[home]), -np.inf
            if (doubt := similarities.max() - to_home) > most_doubt:
                others = np.argsort(-similarities)[: min(merger.OPTIONS, len(ids)) - 1]
                typical = np.argsort(-(review_set.embeddings[messages] @ total), kind="stable")
                options = [ids[row] for row in (home, *others)]
                question = Question(group.id, options, [messages[place] for place in typical])
                most_doubt = doubt
    return question


def _parts(review_set: ReviewSet) -> Iterator[set[int]]:
    """Cut from the candidates as they were found, so that they stay the same during a review."""
    for listed in map(np.array, review_set.contents.listed.values()):
        count = round(len(listed) / _PART_SIZE)
        numbers = np.zeros(len(listed), np.int64)
        if count > 1:
            numbers = fcluster(linkage(review_set.embeddings[listed], "ward"), count, "maxclust")
        yield from (set(listed[places].tolist()) for places in places_by_number(numbers).values())


def _sum(review_set: ReviewSet, messages: list[int]) -> Floats:
    return review_set.embeddings[messages].sum(0, dtype=np.float32)


def _fruitless_answers(review: Review) -> tuple[int, int]:
    """How many of the latest answers changed nothing: those about wholes, and about parts."""
    counts, ended = [0, 0], [False, False]
    for decision in reversed(review.decisions):
        if not isinstance(answer := decision.action, Answer):
            break
        about_part = bool(answer.messages)
        ended[about_part] |= bool(decision.change.entries)
        counts[about_part] += not ended[about_part]
    return counts[False], counts[True]

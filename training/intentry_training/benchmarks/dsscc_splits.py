"""The papers' protocol: hide most labels of a fully labelled set, and call the rest a log."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from intentry.data.records import Example

_LABELLED_SHARE = 0.1
_TAIL_RATIO = 10


def hide_labels(
    rows: Sequence[Example], known_share: float, rng: np.random.Generator
) -> tuple[list[Example], list[Example]]:
    """A tenth of the rows of `known_share` of the intents, and all the other rows."""
    by_intent = _shuffled_by_intent(rows, rng)
    labelled, hidden = [], []
    for number, group in enumerate(by_intent):
        known = number < round(known_share * len(by_intent))
        shown = max(1, round(_LABELLED_SHARE * len(group))) if known else 0
        labelled += group[:shown]
        hidden += group[shown:]
    return labelled, hidden


def long_tail(
    train: Sequence[Example], test: Sequence[Example], rng: np.random.Generator
) -> tuple[list[Example], list[Example]]:
    """Both splits, thinned along one geometric curve from the largest intent to the smallest."""
    groups = sorted(_shuffled_by_intent(train, rng), key=len, reverse=True)
    shares = np.geomspace(1, 1 / _TAIL_RATIO, len(groups))
    tests = {group[0].intent: group for group in _shuffled_by_intent(test, rng)}
    thin_train, thin_test = [], []
    for group, share in zip(groups, shares, strict=True):
        thin_train += group[: round(share * len(groups[0]))]
        thin_test += tests[group[0].intent][: round(share * len(tests[group[0].intent]))]
    return thin_train, thin_test


def few_shot(rows: Sequence[Example], shots: int, rng: np.random.Generator) -> list[Example]:
    return [row for group in _shuffled_by_intent(rows, rng) for row in group[:shots]]


def _shuffled_by_intent(rows: Sequence[Example], rng: np.random.Generator) -> list[list[Example]]:
    groups: dict[str, list[Example]] = defaultdict(list)
    for row in rng.permutation(len(rows)).tolist():
        if intent := rows[row].intent:
            groups[intent].append(rows[row])
    return [groups[intent] for intent in rng.permutation(sorted(groups))]

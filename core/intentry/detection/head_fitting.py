"""Chooses what the head learns from: a bot's examples, chatter, and its log's strangers."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from intentry.clustering.groups import evenly, members_of
from intentry.data.labels import names_as_examples
from intentry.data.records import Example
from intentry.detection.calibration import Outcomes
from intentry.detection.features import Embed, features, likeness
from intentry.detection.framing import unframed
from intentry.detection.head import CHATTER, OUT_OF_SCOPE, STRANGERS, Head, Regression
from intentry.detection.shipped_rows import shipped_rows
from intentry.detection.templates import rebalance
from intentry.vectors import Floats, Ints

_TRUST, _STRANGER_TRUST = 8.0, 1.5  # a row's weight, against a penalty of 1
_FULLY_TRUSTED = 150  # examples of an intent; more of them share that much weight
_MOST_ROWS, _ROWS_AN_INTENT = 30_000, (20, 400)
_MOST_LANDMARKS, _LANDMARKS_AN_INTENT = 1280, 4  # of the examples
_MOST_PINNED, MOST_STRANGERS = 640, 384  # each costs every detection one more product
_NAMED_UNDER = 8  # examples of an intent; beside more of them, its name adds nothing
_MOST_LEFT_OUT = 4000
_SMALLEST_POOL = 400  # of the rows that representatives are chosen from


class HeadFit:
    """A head fitted to a bot's examples, with the encoder as it is. It needs no torch."""

    def __init__(
        self,
        intents: Sequence[str],
        examples: Sequence[Example],
        embeddings: Floats,
        embed: Embed,
        strangers: Floats | None = None,
        corrections: Sequence[Example] = (),
    ) -> None:
        """embeddings: of the masked `examples`. strangers: features of log messages that are of no
        intent. corrections: those of the examples that were labelled one by one, the latest last.
        """
        self._intents = len(intents)
        number: dict[str | None, int] = {intent: at for at, intent in enumerate(intents)}
        pinned = pinned_among(corrections)
        surplus, lent = rebalance([one for one in examples if one not in pinned])
        sizes = Counter(one.intent for one in examples)
        lent += names_as_examples(intent for intent in intents if sizes[intent] < _NAMED_UNDER)
        learnt = [row for row, one in enumerate(examples) if one not in surplus]
        examples = [examples[row] for row in learnt] + lent
        embeddings = np.concatenate([embeddings[learnt], embed([one.text for one in lent])])
        groups = np.array([number.get(one.intent, self._intents) for one in examples], np.int64)
        texts = [unframed(one.text) for one in examples]
        own = features(_embeddings_of(texts, examples, embeddings, embed), texts)
        is_pinned = np.array([one in pinned for one in examples], bool)

        kept, landmarks = _varied_rows(own, groups, is_pinned, self._intents)
        own, groups = own[kept], groups[kept]
        self._examples = [examples[row] for row in kept.tolist()]
        shipped, shipped_groups = shipped_rows(
            own, [texts[row] for row in kept.tolist()], groups, self._intents, embed
        )
        strangers = own[:0] if strangers is None else strangers
        negative = self._intents + np.array([OUT_OF_SCOPE, CHATTER, STRANGERS])
        blanks = np.zeros((len(negative), own.shape[1]))  # so that no group is empty
        rows = np.concatenate([own, shipped, blanks, strangers], dtype=np.float32)
        stranger_groups = np.full(len(strangers), negative[STRANGERS])
        self._groups = np.concatenate([groups, shipped_groups, negative, stranger_groups])
        trust = np.full(len(rows), _TRUST, np.float32)
        trust[: len(own)] *= np.minimum(1, _FULLY_TRUSTED / np.bincount(groups)[groups])
        trust[: len(own)][is_pinned[kept]] = _TRUST
        trust[len(rows) - len(strangers) :] = _STRANGER_TRUST
        landmarks = np.concatenate([landmarks, np.arange(len(own), len(rows))])
        landmarks = landmarks[np.argsort(self._groups[landmarks], kind="stable")]
        self._regression = Regression(rows, self._groups, trust, landmarks, self._intents)

    @property
    def head(self) -> Head:
        return self._regression.head

    def left_out(self, examples: Iterable[Example]) -> Outcomes:
        """How each of these examples fares without itself. An intent's only one is passed over."""
        chosen, groups = set(examples), self._groups[: len(self._examples)]
        has_others = (np.bincount(groups)[groups] > 1) | (groups == self._intents)
        rows = np.flatnonzero(
            has_others & np.array([one in chosen for one in self._examples], bool)
        )
        rows = evenly(rows, _MOST_LEFT_OUT)
        if not len(rows) or not self._intents:
            return Outcomes(rows[:0], rows[:0], np.empty(0, np.float32))
        scores, groups = self._regression.left_out(rows).intents, self._groups[rows]
        labels = np.where(groups < self._intents, groups, -1)
        return Outcomes(labels, scores.argmax(1), scores.max(1))


def pinned_among(corrections: Sequence[Example]) -> set[Example]:
    """Each of these is a landmark with full weight, so that it holds among any number of others."""
    return set(corrections[-_MOST_PINNED:])


def _embeddings_of(
    requests: Sequence[str], examples: Sequence[Example], embeddings: Floats, embed: Embed
) -> Floats:
    changed = [row for row, one in enumerate(examples) if requests[row] != one.text]
    embeddings = embeddings.copy()
    embeddings[changed] = embed([requests[row] for row in changed])
    return embeddings


def _varied_rows(rows: Floats, groups: Ints, pinned: np.ndarray, intents: int) -> tuple[Ints, Ints]:
    """The rows to learn, group by group, and the places among those of the landmarks."""
    members = [one for one in members_of(groups, intents + 1) if len(one)]
    most = int(np.clip(_MOST_ROWS // max(len(members), 1), *_ROWS_AN_INTENT))
    sizes = np.array([np.count_nonzero(~pinned[one]) for one in members], np.int64)
    budget = max(_MOST_LANDMARKS, _LANDMARKS_AN_INTENT * len(members))
    each = max(n for n in range(1, most + 1) if np.minimum(sizes, n).sum() <= budget)
    kept, is_landmark = [np.empty(0, np.int64)], [np.empty(0, bool)]
    for one in members:
        free = one[~pinned[one]]
        chosen = free[representatives(rows[free], each)]
        own_pinned = one[pinned[one]]
        landmarks = np.concatenate([chosen, own_pinned])
        others = evenly(np.setdiff1d(free, chosen), most - len(chosen))
        kept += [landmarks, others]
        is_landmark.append(np.arange(len(landmarks) + len(others)) < len(landmarks))
    return np.concatenate(kept), np.flatnonzero(np.concatenate(is_landmark))


def representatives(rows: Floats, count: int) -> Ints:
    """Up to `count` rows, each in turn the one that brings the rest nearest to a chosen row.

    Thousands of rows from one template so count for as little as they add.
    """
    everyone = np.arange(len(rows))
    if len(rows) <= count:
        return everyone
    pool = evenly(everyone, max(2 * count, _SMALLEST_POOL))
    gains, chosen = likeness(rows[pool], rows[pool]), []
    taken = np.zeros(len(pool))
    for _ in range(count):
        chosen.append(best := int((gains.sum(1) + taken).argmax()))
        taken[best] = -np.inf
        np.maximum(gains - gains[best], 0, out=gains)
    return pool[chosen]

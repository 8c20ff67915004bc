"""Keeps an intent that was generated from a template from outweighing a bot's other intents.

Thousands of such examples say no more than a few dozen. Worse, the words that fill their slots,
as in "I want to buy a red helmet", occur nowhere else and so seem to be signs of that intent.
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from intentry.data.records import Example

_FEWEST_ROWS, _TIMES_THE_USUAL = 60, 4  # of an intent that is too large
_PAIRS_A_ROW = 0.5  # people write a new pair of words more often than that
_KEPT = 40
_LENT_TO_AN_INTENT, _MOST_LENT = 10, 600
_FEWEST_HOST_WORDS = 3  # or the slot words would be most of the example


class Rebalancing(NamedTuple):
    surplus: set[Example]  # templated examples that add nothing
    lent: list[Example]  # other intents' examples, each ending in a template's slot words


def rebalance(examples: Sequence[Example]) -> Rebalancing:
    by_intent: dict[str, list[Example]] = defaultdict(list)
    for example in examples:
        if example.intent is not None:
            by_intent[example.intent].append(example)
    usual = median_low([len(rows) for rows in by_intent.values()] or [0])
    rng, surplus, templated, written = random.Random(0), set[Example](), list[Example](), []
    for rows in by_intent.values():
        too_large = len(rows) >= max(_FEWEST_ROWS, _TIMES_THE_USUAL * usual)
        if too_large and (novel := _novel_if_templated(rng.sample(rows, len(rows)))):
            surplus |= set(rows) - set(rng.sample(novel, min(len(novel), max(_KEPT, usual))))
            templated += rows
        else:
            written.append(rows)
    each = min(_LENT_TO_AN_INTENT, _MOST_LENT // max(len(written), 1)) if templated else 0
    lent = []
    for rows in written:
        hosts = [row for row in rows if len(row.text.split()) >= _FEWEST_HOST_WORDS]
        for host in rng.choices(hosts, k=each) if hosts else ():
            ending = rng.choice(templated).text.split()[-rng.choice((2, 3)) :]
            lent.append(Example(" ".join([host.text.rstrip("?.!"), *ending]), host.intent))
    return Rebalancing(surplus, lent)


def _novel_if_templated(rows: Sequence[Example]) -> list[Example]:
    """The rows that each bring a new pair of words, or none if the rows look written by people."""
    seen: set[tuple[str, str]] = set()
    novel = []
    for row in rows:
        if pairs := set(pairwise(["", *row.text.casefold().split()])) - seen:
            seen |= pairs
            novel.append(row)
    return novel if len(seen) < _PAIRS_A_ROW * len(rows) else []

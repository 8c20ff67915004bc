"""Finds the words that only multiply a busy log's messages, such as "hi", "um" and "please".

Many near-copies of one message are nearer to each other than to any example, as a missing
intent's messages are. So a log's messages are judged and grouped without those words, which also
saves embedding each copy.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from intentry.catalogue.sameness import masked_key, shape
from intentry.clustering.groups import evenly
from intentry.detection.framing import unframed
from intentry.detection.negation import NEGATOR
from intentry.vectors import Ints

_SAMPLE = 50_000
_LEAST_SHARE, _LEAST_MESSAGES = 0.01, 20  # that have a filler
_OPTIONAL = 0.6  # the share of a word's messages that the log also has without it
_AT_TIMES = 0.03


def distinct_requests(texts: Sequence[str]) -> tuple[list[str], Ints]:
    """The requests in a log's masked messages, and the place among them of each message's."""
    requests = list(map(unframed, texts))
    keys: Iterable[str] = requests
    if (fillers := Fillers(requests)).words:
        requests = list(map(fillers.dropped_from, requests))
        keys = map(lru_cache(2**18)(masked_key), requests)
    places: dict[str, int] = {}
    place_of = np.fromiter((places.setdefault(key, len(places)) for key in keys), np.int64)
    firsts = np.unique(place_of, return_index=True)[1]
    return [requests[row] for row in firsts.tolist()], place_of


class Fillers:
    def __init__(self, texts: Sequence[str]) -> None:
        """It starts from all frequent words, and lets go of those that messages need."""
        sample = {shape(texts[row]) for row in evenly(np.arange(len(texts)), _SAMPLE).tolist()}
        messages = [one.split() for one in sample]
        counts = Counter(word for one in messages for word in set(one))
        least = max(_LEAST_MESSAGES, _LEAST_SHARE * len(messages))
        words = {
            word for word, count in counts.items() if count >= least and not NEGATOR.search(word)
        }
        while words and (optional := _optional(messages, words)) != words:
            words = optional
        self.words = words
        self._is_filler = lru_cache(2**16)(lambda word: shape(word) in words)

    def dropped_from(self, text: str) -> str:
        """Of a text that has nothing else, the first is left."""
        words = text.split()
        return " ".join([word for word in words if not self._is_filler(word)] or words[:1])


def _optional(messages: Sequence[list[str]], words: set[str]) -> set[str]:
    """Those of `words` whose messages mostly have a near-copy without them.

    So have "cancel" and "track" in a generated log, where one stands in for the other. But a
    filler is also just left out at times, or comes on either side of the rest.
    """
    copies: dict[tuple[str, ...], list[frozenset[str]]] = defaultdict(list)
    before, after = Counter[str](), Counter[str]()
    for one in messages:
        places = [at for at, word in enumerate(one) if word not in words]
        if len(places) > 1:  # beside a lone word, any other may be half of the request
            copies[tuple(one[at] for at in places)].append(frozenset(words.intersection(one)))
            before.update(set(one[: places[0]]))
            after.update(set(one[places[-1] + 1 :]))
    times, absent, left_out = Counter[str](), Counter[str](), Counter[str]()
    for group in copies.values():
        for word, count in Counter(word for one in group for word in one).items():
            times[word] += count
            absent[word] += count * (count < len(group))
        distinct = set(group)
        left_out.update(word for one in group for word in one if one - {word} in distinct)
    return {
        word
        for word, count in times.items()
        if absent[word] >= _OPTIONAL * count
        and max(left_out[word], min(before[word], after[word])) >= _AT_TIMES * count
    }

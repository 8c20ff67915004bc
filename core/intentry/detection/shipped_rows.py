"""Chooses the chatter and the requests on other subjects that one bot should learn.

The bot's own examples win: whatever they resemble is left out.
"""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from intentry.data.redaction import PLACEHOLDER
from intentry.detection.chatter import ONE_MEANING, chatter, other_requests
from intentry.detection.features import Embed, features, likeness
from intentry.detection.head import CHATTER, STRANGERS
from intentry.vectors import Floats, Ints

# Likenesses to an example, from which a row may be of that example's intent.
_SAME_CHATTER, _SAME_REQUEST, _SAME_SUBJECT = 0.56, 0.7, 0.25
# From which an example is of its nearest chatter's kind, if that has one meaning. Other kinds need
# _SAME_CHATTER, since they share words with requests: "my account is 123", "my account is locked".
_SAME_MEANING = 0.4
_CLAIMING_SHARE, _ADOPTING_SHARE = 0.2, 0.5  # of an intent's examples that are of one kind
_TEMPTING = 0.25  # the likeness under which a request is rejected with no help
_MOST_REQUESTS = 192


def shipped_texts() -> list[str]:
    """All that `shipped_rows` embeds."""
    return sorted({*chain(*chatter().values(), *other_requests())})


def with_shipped(shipped: Mapping[str, Floats], embed: Embed) -> Embed:
    """`embed`, for an encoder whose embeddings of the shipped texts are known already."""

    def look_up_or_embed(texts: Sequence[str]) -> Floats:
        if texts and all(text in shipped for text in texts):
            return np.array([shipped[text] for text in texts])
        return embed(texts)

    return look_up_or_embed


def shipped_rows(
    own: Floats, texts: Sequence[str], groups: Ints, intents: int, embed: Embed
) -> tuple[Floats, Ints]:
    """Features and their groups, for a bot whose examples are `texts`, with the features `own`."""
    talk, talk_groups = _chatter(own, _masked(texts), groups, intents, embed)
    requests = _other_requests(own[groups < intents], embed)
    request_groups = np.full(len(requests), intents + STRANGERS)
    return np.concatenate([talk, requests]), np.concatenate([talk_groups, request_groups])


def _chatter(
    own: Floats, is_masked: np.ndarray, groups: Ints, intents: int, embed: Embed
) -> tuple[Floats, Ints]:
    """An intent for a kind of chatter claims all of it, and learns it if it has one meaning."""
    texts = [text for kind in chatter().values() for text in kind]
    kinds = np.repeat(np.arange(len(chatter())), [len(kind) for kind in chatter().values()])
    rows, labels = features(embed(texts), texts), np.full(len(texts), intents + CHATTER)
    if not intents:
        return rows, labels
    kernel = likeness(own, rows)
    kernel[np.ix_(~is_masked, _masked(texts))] = 0  # "my phone is lost" hands over no number
    shares = np.zeros((intents + 1, len(chatter())))
    least = np.where(np.isin([*chatter()], ONE_MEANING), _SAME_MEANING, _SAME_CHATTER)
    nearest_kind = kinds[kernel.argmax(1)]
    of_a_kind = (kernel.max(1) >= least[nearest_kind]) / np.bincount(groups)[groups]
    np.add.at(shares, (groups, nearest_kind), of_a_kind)
    nearest_group, is_like = groups[kernel.argmax(0)], kernel.max(0) >= _SAME_CHATTER
    kept = ~is_like
    for kind, name in enumerate(chatter()):
        claimants = np.flatnonzero(shares[:intents, kind] >= _CLAIMING_SHARE)
        kept[kinds == kind] &= not len(claimants)
        alone = len(claimants) == 1 and shares[claimants[0], kind] >= _ADOPTING_SHARE
        if alone and name in ONE_MEANING:
            adopted = (kinds == kind) & (~is_like | (nearest_group == claimants[0]))
            kept[adopted], labels[adopted] = True, claimants[0]
    return rows[kept], labels[kept]


def _masked(texts: Sequence[str]) -> np.ndarray:
    return np.array([bool(PLACEHOLDER.search(text)) for text in texts], bool)


def _other_requests(in_scope: Floats, embed: Embed) -> Floats:
    """Those worded like the examples, such as "cancel my yoga class" beside "cancel my order"."""
    texts, subjects = zip(*other_requests(), strict=True)
    distinct, places = np.unique(subjects, return_inverse=True)
    rows, subject_rows = (features(embed(part), part) for part in (texts, distinct.tolist()))
    to_row, to_subject = (
        likeness(part, in_scope).max(1, initial=0) for part in (rows, subject_rows)
    )
    usable = (to_row >= _TEMPTING) & (to_row < _SAME_REQUEST) & (to_subject[places] < _SAME_SUBJECT)
    return rows[usable][np.argsort(-to_row[usable], kind="stable")[:_MOST_REQUESTS]]

"""Which messages FlanT5 is shown, and which of its proposals fits the cluster best."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from intentry.detection.encoder import Encoder
from intentry.errors import InputError
from intentry.naming.generator import Proposal
from intentry.naming.privacy import without_personal_data
from intentry.naming.style import words_in
from intentry.vectors import Floats, unit

MAX_WORDS = 5
UNLIKELY = -16.0  # the log-probability given to keywords, which win only where FlanT5 is far off
_SAMPLE = 48  # messages that stand for a cluster of any size
_SAME_INTENT = 0.95  # a centre this close is the cluster itself, not a neighbour
# Chosen on the benchmark's training splits.
_NEIGHBOUR_WEIGHT = 0.3
_DOMAIN_WEIGHT = 0.3  # against words that would fit any of the bot's intents
_LIKELIHOOD_WEIGHT = 0.015
_LEAST_SUPPORT = 0.4  # a sound name's mean cosine to the messages

_ARTICLES = {"a", "an", "the"}
_DANGLING = _ARTICLES | {"and", "or", "of", "to", "for", "with", "my", "your", "is"}


@dataclass(frozen=True)
class Sample:
    """Distinct messages of one cluster, with no personal data."""

    texts: list[str]
    embeddings: Floats
    centre: Floats

    @classmethod
    def of(cls, texts: Sequence[str], encoder: Encoder) -> Sample:
        if not any(map(str.strip, texts)):
            raise InputError("Expected at least one message with text to name, but got none.")
        distinct = list(dict.fromkeys(filter(str.strip, texts)))
        rows = np.linspace(0, len(distinct) - 1, min(_SAMPLE, len(distinct)), dtype=int)
        kept = without_personal_data([distinct[row] for row in rows])
        embeddings = encoder.embed(kept)
        return cls(kept, embeddings, unit(embeddings.mean(0)))

    def typical_sets(self) -> list[list[str]]:
        """For one prompt each: the three most central messages, the next three, a wider five."""
        order = np.argsort(-self.embeddings @ self.centre, kind="stable")
        texts = [self.texts[row] for row in order]
        wider = texts[:15:3] if len(texts) >= 15 else texts[:5]
        return [texts[:3], texts[3:6], wider] if len(texts) > 3 else [texts]


@dataclass(frozen=True)
class Wording:
    words: list[str]
    weak: bool


def rank(
    proposals: Sequence[Proposal], sample: Sample, centres: Floats, encoder: Encoder
) -> list[Wording]:
    """Best first: near the cluster's centre, far from the other `centres`, and likely to FlanT5."""
    likelihoods: dict[str, float] = {}
    for proposal in proposals:
        if name := " ".join(shortened(words_in(proposal.text))):
            likelihoods[name] = np.logaddexp(
                likelihoods.get(name, -np.inf), proposal.log_probability
            )
    names, odds = list(likelihoods), np.array(list(likelihoods.values()))
    embeddings = encoder.embed(names)
    fit = embeddings @ sample.centre
    others = centres[centres @ sample.centre < _SAME_INTENT]
    rival = (embeddings @ others.T).max(1, initial=0)
    scores = fit - _NEIGHBOUR_WEIGHT * rival - _DOMAIN_WEIGHT * embeddings @ unit(others.sum(0))
    scores += _LIKELIHOOD_WEIGHT * odds
    weak = (fit < rival) | (embeddings @ sample.embeddings.mean(0) < _LEAST_SUPPORT)
    order = np.argsort(-scores, kind="stable")
    return [Wording(names[row].split(), bool(weak[row] or odds[row] <= UNLIKELY)) for row in order]


def shortened(words: list[str]) -> list[str]:
    """At most `MAX_WORDS`, without ending in mid-phrase."""
    if len(words) > MAX_WORDS:
        words = [word for word in words if word not in _ARTICLES][:MAX_WORDS]
    while words and words[-1] in _DANGLING:
        words = words[:-1]
    return words

"""Draws the texts of one tuning step."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from intentry.vectors import Ints
from intentry_training.encoder_tuning.subjects import Subject

_SUBJECTS, _INTENTS, _MESSAGES = 5, 8, 3  # in a batch, of each subject, of each intent
_NEGATED_SHARE = 0.6  # of the intents that have negations
_MISTYPED_SHARE = 0.15
_ANCHORS, _ANCHOR_WORDS = 24, 12


class Batch(NamedTuple):
    texts: list[str]
    groups: Ints  # equal for messages of one intent; a negation is alone in its own
    typed: list[str]  # the texts, some with a typo
    anchors: list[str]  # messages with rare words, whose embeddings should stay as they were


def draw_batch(
    subjects: Sequence[Subject], words: Sequence[str], rng: np.random.Generator
) -> Batch:
    """words: the vocabulary's, with "##" before one that continues a word."""
    texts, groups = list[str](), list[int]()
    for subject in _some(subjects, _SUBJECTS, rng):
        for intent in _some(subject, _INTENTS, rng):
            negated = int(rng.random() < _NEGATED_SHARE)
            for group in (
                _some(intent.messages, _MESSAGES, rng),
                _some(intent.negations, negated, rng),
            ):
                groups += [len(texts)] * len(group)
                texts += group
    typed = [_mistyped(text, rng) if rng.random() < _MISTYPED_SHARE else text for text in texts]
    anchors = [_with_rare_words(text, words, rng) for text in _some(texts, _ANCHORS, rng)]
    return Batch(texts, np.array(groups), typed, anchors)


def _some[T](items: Sequence[T], count: int, rng: np.random.Generator) -> list[T]:
    return [items[at] for at in rng.permutation(len(items))[:count].tolist()]


def _mistyped(text: str, rng: np.random.Generator) -> str:
    """With one letter dropped, doubled or swapped with the next."""
    places = [at for at in range(1, len(text) - 2) if text[at - 1 : at + 3].isalpha()]
    if not places:
        return text
    at = places[rng.integers(len(places))]
    letter, following = text[at], text[at + 1]
    slips = following, 2 * letter + following, following + letter
    return text[:at] + slips[rng.integers(len(slips))] + text[at + 2 :]


def _with_rare_words(text: str, words: Sequence[str], rng: np.random.Generator) -> str:
    parts = text.split()[:_ANCHOR_WORDS]
    for at in rng.integers(len(parts), size=rng.integers(1, 4)):
        parts[at] = words[int(rng.integers(len(words)))].replace("##", parts[at][:2])
    return " ".join(parts)

"""Splits examples for cross-validation."""

import random
from collections.abc import Iterator, Sequence

from intentry.catalogue.sameness import text_key
from intentry.data.records import Example
from intentry.errors import InputError


def split_folds(
    examples: Sequence[Example], folds: int, seed: int = 0
) -> Iterator[tuple[list[Example], list[Example]]]:
    """Training and test rows for each fold, whatever the order of `examples`.

    Copies of a text stay together, so that none is tested after being trained on. Each intent is
    spread over the folds; one with a single text is always trained on and never tested.
    """
    if folds < 2:
        raise InputError(f"Cross-validation needs at least 2 folds, not {folds}.")
    keys = [text_key(example.text) for example in examples]
    keys_of: dict[str, set[str]] = {}
    for example, key in zip(examples, keys, strict=True):
        keys_of.setdefault(example.intent or "", set()).add(key)
    never_tested = {
        key for intent, own in keys_of.items() if intent and len(own) == 1 for key in own
    }
    shuffler = random.Random(seed)
    fold_of: dict[str, int] = {}
    for intent in sorted(keys_of):
        free = sorted(key for key in keys_of[intent] - never_tested if key not in fold_of)
        for key in shuffler.sample(free, len(free)):
            fold_of[key] = len(fold_of) % folds
    if not fold_of:
        raise InputError("Cross-validation needs an intent with two or more different examples.")
    for fold in range(min(folds, len(fold_of))):
        training: list[Example] = []
        test: list[Example] = []
        for example, key in zip(examples, keys, strict=True):
            (test if fold_of.get(key) == fold else training).append(example)
        yield training, test

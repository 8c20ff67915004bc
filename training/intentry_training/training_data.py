"""Turns examples and logs into the rows that training sees, and says what is wrong with them."""

import hashlib
import heapq
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from intentry.catalogue.edits import masked_examples
from intentry.catalogue.sameness import masked_key, shape, tidy
from intentry.catalogue.snapshot import in_learning_order
from intentry.data.records import Example, LogRecord
from intentry.data.redaction import mask
from intentry.detection.tokens import MAX_TOKENS
from intentry.errors import InputError
from intentry.vectors import Ints
from intentry_training.backbone import load_backbone
from intentry_training.dsscc.task import OUT_OF_SCOPE, UNLABELLED
from intentry_training.encoder_choice import EncoderChoice, choose_encoder
from intentry_training.settings import MULTILINGUAL_ENCODER

MAX_LOG_ROWS = 20_000
FEWEST_LOG_ROWS = 20
_LISTED = 5  # items that a warning spells out


@dataclass(frozen=True)
class TrainingData:
    intents: list[str]
    examples: list[Example]  # masked and distinct: out-of-scope ones first, then by intent
    logs: list[str]  # masked, distinct and readable
    warnings: list[str]
    encoder: EncoderChoice

    @property
    def texts(self) -> list[str]:
        return [example.text for example in self.examples] + self.logs

    @property
    def labels(self) -> Ints:
        number: dict[str | None, int] = {intent: i for i, intent in enumerate(self.intents)}
        labelled = [number.get(example.intent, OUT_OF_SCOPE) for example in self.examples]
        return np.array(labelled + [UNLABELLED] * len(self.logs), np.int64)

    @property
    def fingerprint(self) -> str:
        rows = [[example.text, example.intent] for example in self.examples], self.logs
        return hashlib.sha256(json.dumps(rows).encode()).hexdigest()


def gather(
    examples: Sequence[Example], logs: Iterable[LogRecord] | None, encoder: str, earlier: str | None
) -> TrainingData:
    """The result does not depend on the order of the rows. earlier: the last model's encoder."""
    masked = masked_examples(one for one in examples if one.text.strip())
    distinct = in_learning_order(masked)
    intents = sorted({example.intent for example in distinct if example.intent is not None})
    sample = _sample(logs or (), {shape(example.text) for example in distinct})
    texts = [example.text for example in distinct] + sample
    choice = choose_encoder(encoder, distinct, sample, earlier)
    vocabulary = load_backbone(choice.name).vocabulary
    encodings = vocabulary.encode(texts)
    readable = [vocabulary.can_read(encoding.ids) for encoding in encodings]
    usable = [text for text, ok in zip(sample, readable[len(distinct) :], strict=True) if ok]

    warnings = [*_conflicts(masked), *_single_examples(distinct)]
    foreign = [
        not ok or (not text.isascii() and len(encoding.ids) - 2 > 0.7 * len(text) > 4)
        for text, encoding, ok in zip(texts, encodings, readable, strict=True)
    ]
    parts = {"examples": foreign[: len(distinct)], "log messages": foreign[len(distinct) :]}
    for part, flags in parts.items():
        if flags and np.mean(flags) > 0.2 and choice.name != MULTILINGUAL_ENCODER:
            warnings.append(
                f"The encoder cannot read {np.mean(flags):.0%} of the {part}, or reads them letter "
                f"by letter. Choose one for their language: --encoder {MULTILINGUAL_ENCODER}"
            )
    if long := sum(bool(encoding.overflowing) for encoding in encodings):
        warnings.append(f"Texts truncated to their first {MAX_TOKENS} tokens: {long:,}.")
    if len(usable) < FEWEST_LOG_ROWS and logs is not None:
        warnings.append(
            f"There is too little data to discover intents: the logs hold {len(usable)} usable "
            f"distinct messages, and it takes at least {FEWEST_LOG_ROWS}."
        )
        usable = []
    if not intents and not usable:
        raise InputError(" ".join(["Nothing to train on: no example has an intent.", *warnings]))
    return TrainingData(intents, distinct, usable, warnings, choice)


def clean(text: str) -> str:
    return tidy(mask(text))


def _sample(logs: Iterable[LogRecord], labelled_shapes: set[str]) -> list[str]:
    """Up to MAX_LOG_ROWS messages of distinct shapes, in bounded memory.

    Keeping the shapes with the lowest hashes gives each the same chance, however often it comes.
    """
    kept: dict[bytes, str] = {}
    for record in logs:
        text = clean(record.text)
        if (own := shape(text)) and own not in labelled_shapes:
            key = hashlib.blake2b(own.encode(), digest_size=8).digest()
            kept[key] = min(text, kept.get(key, text))
            if len(kept) >= 4 * MAX_LOG_ROWS:
                kept = dict(heapq.nsmallest(MAX_LOG_ROWS, kept.items()))
    return [text for _, text in heapq.nsmallest(MAX_LOG_ROWS, kept.items())]


def _conflicts(examples: Sequence[Example]) -> Iterator[str]:
    by_text: dict[str, dict[str | None, str]] = defaultdict(dict)
    for example in examples:
        by_text[masked_key(example.text)].setdefault(example.intent, example.location)
    conflicts = sorted((text, labels) for text, labels in by_text.items() if len(labels) > 1)
    for text, labels in conflicts[:_LISTED]:
        places = sorted(
            f"{intent or 'out of scope'}{f' ({place})' if place else ''}"
            for intent, place in labels.items()
        )
        yield f"The text {text[:80]!r} is labelled {' and '.join(places)}."
    if len(conflicts) > _LISTED:
        yield f"{len(conflicts) - _LISTED} more texts have two labels; `intentry check` lists all."


def _single_examples(examples: Sequence[Example]) -> Iterator[str]:
    counts = Counter(example.intent for example in examples)
    if single := [intent for intent, count in counts.items() if intent and count == 1]:
        yield f"Trained on one example, and so not evaluated: {', '.join(single)}."

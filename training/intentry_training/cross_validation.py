"""Cross-validation: each example is tested on a model that was trained without it."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from intentry.catalogue.sameness import text_key
from intentry.data.records import Example, LogRecord
from intentry.data.redaction import MaskPatterns, masking_with
from intentry.detection.detector import Detector
from intentry.evaluation.evaluate import answer
from intentry.evaluation.folds import split_folds
from intentry.evaluation.metrics import score
from intentry.evaluation.results import Evaluation
from intentry.progress import Progress, silent
from intentry_training.dsscc.corpus import CorpusCache
from intentry_training.settings import TrainSettings
from intentry_training.train import train


def cross_validate(
    examples: Sequence[Example],
    logs: Sequence[LogRecord],
    settings: TrainSettings,
    folds: int,
    progress: Progress = silent,
) -> Evaluation:
    """Each fold's model is a real bundle, run as /detect runs it."""
    splits = list(split_folds(examples, folds, settings.seed))
    log_keys = [text_key(record.text) for record in logs]
    unnamed, cache = replace(settings, namer=None), CorpusCache()
    answered = []
    with tempfile.TemporaryDirectory() as scratch:
        for done, (training, test) in enumerate(splits):
            progress("Folds", done, len(splits))
            held_out = {text_key(example.text) for example in test}
            unseen = (one for one, key in zip(logs, log_keys, strict=True) if key not in held_out)
            bundle = train(training, unseen, Path(scratch, "model"), unnamed, cache=cache)
            answered += answer(Detector(bundle, settings.device), test)
    progress("Folds", len(splits), len(splits))
    intents = {example.intent for example in examples if example.intent is not None}
    with masking_with(MaskPatterns(settings.mask_patterns)):
        return score(answered, intents, f"{len(splits)}-fold cross-validation")

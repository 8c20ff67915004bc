"""One trial: train a real bundle on a public set, and score what it answers on the test split."""

import tempfile
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from sklearn.cluster import KMeans
from sklearn.metrics import roc_auc_score

from intentry.data.records import Example, LogRecord
from intentry.detection.bundle import GRAPHS, TOKENIZER, Bundle
from intentry.detection.detector import Detector
from intentry.detection.encoder import Encoder
from intentry.detection.results import Result
from intentry.evaluation.evaluate import answer
from intentry.evaluation.metrics import score
from intentry.progress import Progress
from intentry_training.backbone import load_backbone
from intentry_training.benchmarks.dsscc_splits import few_shot, hide_labels, long_tail
from intentry_training.benchmarks.oracle import Oracle
from intentry_training.benchmarks.results import Results
from intentry_training.benchmarks.scores import clustering_scores, matched
from intentry_training.datasets import load
from intentry_training.dsscc.corpus import CorpusCache
from intentry_training.dsscc.default import DefaultRecipe
from intentry_training.dsscc.hil import HilRecipe
from intentry_training.dsscc.paper import PaperRecipe
from intentry_training.dsscc.task import Recipe
from intentry_training.settings import DEFAULT_ENCODER, RecipeName, TrainSettings
from intentry_training.train import train

Scores = dict[str, float]


@dataclass(frozen=True)
class Trial:
    dataset: str
    known: float | None = 0.75  # the share of intents with a tenth labelled; None labels all rows
    seed: int = 0
    count_given: bool = True
    logs: Literal["clean", "noisy", "none"] = "clean"
    reviewed: bool = False  # an oracle reviews what is discovered, and the model is retrained
    unquantised: bool = False  # also score the float graph
    thinned: bool = False
    shots: int | None = None
    recipe: RecipeName | Literal["frozen"] = "default"
    without: str | None = None  # a field of DefaultRecipe to switch off
    encoder: str = DEFAULT_ENCODER
    max_epochs: int = PaperRecipe.max_epochs

    @property
    def key(self) -> str:
        changed = (f for f in fields(self) if getattr(self, f.name) != f.default)
        return "dsscc." + ".".join(f"{f.name}-{getattr(self, f.name)}" for f in changed)


class Trials:
    def __init__(self, results: Results, data: Path | None, split: str, progress: Progress) -> None:
        self._results, self._data, self._split, self._progress = results, data, split, progress
        self._cache, self._cached_dataset = CorpusCache(), ""

    def __call__(self, trial: Trial) -> Scores:
        return self._results.cell(f"{trial.key}.{self._split}", lambda: self._run(trial))

    def _run(self, trial: Trial) -> Scores:
        if trial.dataset != self._cached_dataset:
            self._cache, self._cached_dataset = CorpusCache(), trial.dataset
        labelled, hidden, test = self._rows(trial)
        count = len({row.intent for row in [*labelled, *hidden]} - {None})
        if trial.recipe == "frozen":
            return self._frozen_kmeans(trial, [*labelled, *hidden], test, count)

        given = count if trial.count_given and hidden else None
        settings = TrainSettings(trial.encoder, trial.recipe, given, trial.seed, namer=None)
        oracle = Oracle([*labelled, *hidden])
        logs = [LogRecord(row.text) for row in hidden]
        with tempfile.TemporaryDirectory() as scratch:
            fit = partial(
                train,
                logs=logs,
                out=Path(scratch, "model"),
                settings=settings,
                recipe=_recipe(trial, oracle),
                cache=self._cache,
                progress=self._progress,
            )
            started = time.process_time()
            bundle = fit(labelled)
            seconds, known = time.process_time() - started, bundle.intents
            extra = _unquantised_scores(bundle, test) if trial.unquantised else {}
            if trial.reviewed:
                unreviewed = _discovery_scores(answer(Detector(bundle), test), known)
                extra["acc_before"] = unreviewed["acc"]
                bundle = fit(labelled + oracle.review(Detector(bundle), logs))
            answered = answer(Detector(bundle), test)
        return {
            "cpu_seconds": seconds,
            "clusters": len(bundle.clusters),
            "questions": oracle.questions,
            **extra,
            **(_discovery_scores(answered, known) if trial.known is not None else {}),
            **_detection_scores(answered, known),
        }

    def _rows(self, trial: Trial) -> tuple[list[Example], list[Example], list[Example]]:
        """Labelled rows, log rows and test rows."""
        rng = np.random.default_rng(trial.seed)
        rows, test = (load(trial.dataset, split, self._data) for split in ("train", self._split))
        if trial.thinned:
            rows, test = long_tail(rows, test, rng)
        if trial.shots:
            rows = few_shot(rows, trial.shots, rng)
        if trial.known is None:
            return rows, [], test
        labelled, hidden = hide_labels(rows, trial.known, rng)
        if trial.logs == "noisy":
            hidden += [row for row in load("clinc150_oos", "test", self._data) if not row.intent]
        return labelled, [] if trial.logs == "none" else hidden, test

    def _frozen_kmeans(
        self, trial: Trial, rows: Sequence[Example], test: Sequence[Example], count: int
    ) -> Scores:
        texts = [row.text for row in [*rows, *test]]
        backbone = load_backbone(trial.encoder)
        corpus = self._cache.corpus(backbone, texts, torch.device("cpu"), self._progress)
        embeddings = corpus.untrained
        kmeans = KMeans(count, random_state=trial.seed).fit(embeddings[: len(rows)])
        clusters = kmeans.predict(embeddings[len(rows) :])
        return clustering_scores([row.intent for row in test], clusters)


def _recipe(trial: Trial, oracle: Oracle) -> Recipe:
    if trial.recipe == "paper":
        return PaperRecipe(max_epochs=trial.max_epochs)
    if trial.recipe == "hil":
        return HilRecipe(max_epochs=trial.max_epochs, expert=oracle.expert)
    return DefaultRecipe(**({trial.without: False} if trial.without else {}))


def _unquantised_scores(bundle: Bundle, test: Sequence[Example]) -> Scores:
    detector = Detector(bundle, "cpu")
    detector.encoder = Encoder(bundle.file(GRAPHS["cuda"]), bundle.file(TOKENIZER))
    scores = _detection_scores(answer(detector, test), bundle.intents)
    return {f"float_{name}": value for name, value in scores.items()}


def _discovery_scores(answered: list[tuple[Example, Result]], known: Collection[str]) -> Scores:
    true = np.array([example.intent for example, _ in answered])
    clusters = [result.cluster or "" for _, result in answered]
    right, is_known = matched(true, clusters) == true, np.isin(true, list(known))
    as_candidate = np.array([result.status == "candidate" for _, result in answered])
    return clustering_scores(true, clusters) | {
        "acc_known": 100 * right[is_known].mean() if known else 0,
        "acc_new": 100 * right[~is_known].mean(),
        "new_as_candidate": 100 * as_candidate[~is_known].mean(),
    }


def _detection_scores(answered: list[tuple[Example, Result]], known: Collection[str]) -> Scores:
    """By the `intent` that /detect returns, on known intents' rows and out-of-scope rows."""
    if not known:
        return {}
    answered = [pair for pair in answered if pair[0].intent is None or pair[0].intent in known]
    evaluation = score(answered, known, "benchmark")
    in_scope = [(example, result) for example, result in answered if example.intent]
    shares: dict[str, float | None] = {
        "overall_accuracy": evaluation.accuracy,
        "in_scope_accuracy": sum(e.intent == r.intent for e, r in in_scope) / len(in_scope),
        "closed_set_accuracy": evaluation.top_intent_accuracy,
        "in_scope_rejected": evaluation.in_scope_rejected,
        "calibration_error": score(in_scope, known, "benchmark").calibration_error,
    }
    if len(in_scope) < len(answered):
        inside = [example.intent is not None for example, _ in answered]
        shares["auroc"] = roc_auc_score(inside, [result.familiarity for _, result in answered])
        shares["out_of_scope_recall"] = evaluation.out_of_scope_recall
    return {name: 100 * float(share or 0) for name, share in shares.items()}

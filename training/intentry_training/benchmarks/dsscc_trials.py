"""One trial: train a real bundle on a public set, and score what it answers on the test split."""

import tempfile
import time
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from sklearn.cluster import KMeans
from sklearn.metrics import roc_auc_score

from intentry.data.records import Example, LogRecord
from intentry.evaluation.evaluate import answer
from intentry.evaluation.metrics import score
from intentry.model.detector import Detector
from intentry.model.results import Result
from intentry.progress import Progress
from intentry.review.merger import Expert, Question
from intentry_training.backbone import load_backbone
from intentry_training.benchmarks.datasets import load
from intentry_training.benchmarks.dsscc_splits import few_shot, hide_labels, long_tail
from intentry_training.benchmarks.results import Results
from intentry_training.benchmarks.scores import clustering_scores, matched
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
        oracle = _Oracle(labelled, hidden)
        logs = [LogRecord(row.text) for row in hidden]
        with tempfile.TemporaryDirectory() as scratch:
            started = time.process_time()
            bundle = train(
                labelled,
                logs,
                Path(scratch, "model"),
                settings,
                recipe=_recipe(trial, oracle),
                cache=self._cache,
                progress=self._progress,
            )
            seconds = time.process_time() - started
            answered = answer(Detector(bundle), test)
        return {
            "cpu_seconds": seconds,
            "clusters": len(bundle.clusters),
            "questions": oracle.questions,
            **(_discovery_scores(answered, bundle.intents) if trial.known is not None else {}),
            **_detection_scores(answered, bundle.intents),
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


class _Oracle:
    """Answers the merger from the true labels of the messages that a person would be shown."""

    def __init__(self, labelled: Sequence[Example], hidden: Sequence[Example]) -> None:
        self._intent_of = {row.text: row.intent for row in [*labelled, *hidden]}
        self.questions = 0

    def __call__(self, shown: Sequence[Sequence[str]]) -> Expert:
        votes = [Counter(self._intent_of.get(text, text) for text in texts) for texts in shown]
        intents = [vote.most_common(1)[0][0] for vote in votes]

        def expert(question: Question) -> Collection[int]:
            self.questions += 1
            return [one for one in question.options if intents[one] == intents[question.query]]

        return expert


def _recipe(trial: Trial, oracle: _Oracle) -> Recipe:
    if trial.recipe == "paper":
        return PaperRecipe(max_epochs=trial.max_epochs)
    if trial.recipe == "hil":
        return HilRecipe(max_epochs=trial.max_epochs, expert=oracle)
    return DefaultRecipe(**({trial.without: False} if trial.without else {}))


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
    shares = {
        "overall_accuracy": evaluation.accuracy,
        "in_scope_accuracy": np.mean([e.intent == r.intent for e, r in in_scope]),
        "closed_set_accuracy": evaluation.top_intent_accuracy,
        "in_scope_rejected": evaluation.in_scope_rejected,
        "calibration_error": score(in_scope, known, "benchmark").calibration_error,
    }
    if len(in_scope) < len(answered):
        inside = [example.intent is not None for example, _ in answered]
        shares["auroc"] = roc_auc_score(inside, [result.familiarity for _, result in answered])
        shares["out_of_scope_recall"] = evaluation.out_of_scope_recall
    return {name: 100 * float(share or 0) for name, share in shares.items()}

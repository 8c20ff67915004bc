"""Gen-PINT's any-way any-shot setting (Tables 1 and 2) and its episodic one (Table 3)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np
from sklearn.metrics import accuracy_score, f1_score

from intentry.data.records import Example
from intentry.naming.classifier import DEFAULT_BLEND, Classifier
from intentry.naming.namer import Namer
from intentry.progress import Progress, silent
from intentry_training.benchmarks.genpint_data import (
    TEST_SETS,
    Bot,
    Split,
    bots,
    by_intent,
    sampled,
)
from intentry_training.benchmarks.genpint_models import recorded_namer, untuned
from intentry_training.benchmarks.results import markdown_table

_PAPER = {  # by shots: accuracy, then macro-F1
    0: [
        [54.73, 68.42, 55.98, 84.14, 86.81, 77.89, 71.46, 81.79],
        [54.68, 70.21, 53.35, 83.57, 49.39, 78.54, 69.82, 80.99],
    ],
    1: [
        [60.29, 77.19, 62.68, 86.57, 86.96, 82.30, 72.53, 90.48],
        [60.55, 78.47, 62.31, 85.79, 67.06, 82.46, 71.54, 87.74],
    ],
}
_PAPER_EPISODIC = {  # by shots
    "BANKING77": {1: 92.72, 5: 94.85},
    "MCID": {1: 81.49, 5: 86.64},
    "HINT3": {1: 81.77, 5: 86.88},
    "StackOverflow": {1: 83.51, 5: 87.17},
}
_WAYS = _QUERIES_AN_INTENT = 5
_ALWAYS_FLAN_T5 = replace(DEFAULT_BLEND, sure_lead=math.inf, encoder_weight=0)


@dataclass(frozen=True)
class Effort:
    rows: int  # of each test set
    draws: int  # of the 1-shot examples


def any_shot(
    model: str,
    main: Effort,
    comparison: Effort,
    split: Split,
    data: Path | None,
    results: Path,
    progress: Progress = silent,
) -> str:
    """The tables, in Markdown. FlanT5 alone answers every row, so it gets the smaller effort."""
    tuned = recorded_namer(model, results, progress)
    plain = Namer(None, tuned.encoder)
    systems = [
        ("/classify", Classifier(tuned), main),
        ("Encoder and spelling", Classifier(plain), main),
        ("Encoder alone", Classifier(plain, replace(DEFAULT_BLEND, spelling=0)), main),
    ]
    if comparison.rows:
        raw = recorded_namer(untuned(model), results, progress)
        systems += [
            ("/classify", Classifier(tuned), comparison),
            ("Tuned FlanT5 alone", Classifier(tuned, _ALWAYS_FLAN_T5), comparison),
            ("Untuned FlanT5 alone", Classifier(raw, _ALWAYS_FLAN_T5), comparison),
        ]
    sets = [bots(name, split, data) for name in TEST_SETS]
    tables = []
    for shots, paper in _PAPER.items():
        scores = {("Gen-PINT paper", "all"): np.array(paper)}
        for title, classifier, effort in systems:
            size = f"{effort.rows} × {effort.draws}" if shots else str(effort.rows)
            cells = []
            for whole in sets:
                cells.append(score(classifier, sampled(whole, effort.rows), shots, effort.draws))
                progress(f"{shots}-shot, {title}, {size} rows", len(cells), len(sets))
            scores[title, size] = np.transpose(cells)
        for place, metric in enumerate(["accuracy", "macro-F1"]):
            header = [f"{shots}-shot {metric}", "Rows", *TEST_SETS, "Mean"]
            rows = [[*key, *both[place], both[place].mean()] for key, both in scores.items()]
            tables.append(markdown_table(header, rows))
    return "\n".join(tables)


def score(classifier: Classifier, sample: Sequence[Bot], shots: int, draws: int) -> np.ndarray:
    """Accuracy and macro-F1 in percent, averaged over draws. Each bot has its own options."""
    true = [f"{bot.name} {query.intent}" for bot in sample for query in bot.queries]
    scores = []
    for draw in range(draws if shots else 1):
        predicted = [
            f"{bot.name} {answer.intent}"
            for bot in sample
            for answer in classifier.classify(
                [query.text for query in bot.queries], list(bot.train), bot.examples(shots, draw)
            )
        ]
        macro_f1 = f1_score(true, predicted, labels=sorted(set(true)), average="macro")
        scores.append([accuracy_score(true, predicted), macro_f1])
    return 100 * np.mean(scores, axis=0)


def episodic(
    model: str, episodes: int, data: Path | None, results: Path, progress: Progress = silent
) -> str:
    tuned = recorded_namer(model, results, progress)
    systems = [Classifier(tuned), Classifier(Namer(None, tuned.encoder))]
    rows = []
    for name, paper in _PAPER_EPISODIC.items():
        whole = bots(name, "test", data)
        for shots in paper:
            scores = []
            for seed in range(episodes):
                bot = episode(whole, shots, seed)
                scores.append([score(classifier, [bot], shots, 1)[0] for classifier in systems])
                progress(f"{name}, {shots}-shot", len(scores), episodes)
            blended, alone = np.mean(scores, axis=0)
            error = np.std(scores, axis=0)[0] / math.sqrt(max(1, episodes - 1))
            rows.append([name, shots, paper[shots], f"{blended:.1f} ± {error:.1f}", alone])
    header = ["5-way accuracy", "Shots", "Gen-PINT paper", "/classify", "Encoder and spelling"]
    return markdown_table(header, rows)


def episode(whole: Sequence[Bot], shots: int, seed: int) -> Bot:
    """Five intents of one bot, with examples from its training split and queries from its test."""
    random = Random(seed)
    bot = random.choice(whole)
    queries = by_intent(bot.queries)
    eligible = [
        intent
        for intent, texts in queries.items()
        if len(texts) >= _QUERIES_AN_INTENT and len(bot.train.get(intent, [])) >= shots
    ]
    intents = random.sample(eligible, _WAYS)
    asked = [
        Example(text, intent)
        for intent in intents
        for text in random.sample(queries[intent], _QUERIES_AN_INTENT)
    ]
    return Bot(bot.name, {i: random.sample(bot.train[i], shots) for i in intents}, asked)

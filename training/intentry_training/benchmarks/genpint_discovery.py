"""Unsupervised discovery through generated labels (Gen-PINT, section 5.3 and appendix D)."""

from pathlib import Path

import numpy as np

from intentry.clustering.neighbours import nearest
from intentry.naming.generator import Generator
from intentry.naming.prompts import naming_prompt
from intentry.progress import Progress, silent
from intentry.vectors import Floats, unit
from intentry_training.benchmarks.clustering import find_clusters
from intentry_training.benchmarks.genpint_data import Split, bots
from intentry_training.benchmarks.genpint_models import recorded_namer
from intentry_training.benchmarks.results import markdown_table
from intentry_training.benchmarks.scores import clustering_scores

_PAPER = {"MCID": [77.10, 77.08], "StackOverflow": [78.83, 83.08]}  # Table 4: NMI, ACC
_SEEDS = 5
_CHUNK = 64


def discovery(
    model: str, split: Split, data: Path | None, results: Path, progress: Progress = silent
) -> str:
    namer = recorded_namer(model, results, progress)
    assert namer.generator
    table = {"Gen-PINT paper (FlanT5-XL)": [score for pair in _PAPER.values() for score in pair]}
    for name in _PAPER:
        (bot,) = bots(name, split, data)
        texts, true = [row.text for row in bot.queries], [row.intent for row in bot.queries]
        messages = namer.encoder.embed(texts)
        labels = namer.encoder.embed(_generated_labels(namer.generator, texts, messages, progress))
        views = {
            "Messages": messages,
            "Generated labels": labels,
            "Messages and generated labels": unit(messages + labels),
        }
        unlabelled = np.full(len(texts), -1)
        for title, points in views.items():
            runs = [
                clustering_scores(true, find_clusters(points, unlabelled, len(set(true)), seed))
                for seed in range(_SEEDS)
            ]
            means = [float(np.mean([run[metric] for run in runs])) for metric in ("nmi", "acc")]
            table.setdefault(title, []).extend(means)
    header = ["Clustered by", *(f"{name} {metric}" for name in _PAPER for metric in ("NMI", "ACC"))]
    return markdown_table(header, [[title, *scores] for title, scores in table.items()])


def _generated_labels(
    generator: Generator, texts: list[str], embeddings: Floats, progress: Progress
) -> list[str]:
    """A label for each message, from the set-level instruction on it and its two neighbours."""
    _, sets = nearest(embeddings, embeddings, 3)
    labels: list[str] = []
    for start in range(0, len(texts), _CHUNK):
        prompts = [naming_prompt([texts[row] for row in rows]) for rows in sets[start:][:_CHUNK]]
        labels += [answers[0].text for answers in generator.propose(prompts, beams=1)]
        progress("Labelling", len(labels), len(texts))
    return labels

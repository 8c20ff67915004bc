"""How good the names of true clusters are, judged by an encoder that takes no part in naming."""

from collections.abc import Callable
from pathlib import Path
from random import Random

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from intentry.data.labels import spoken
from intentry.detection.encoder import Encoder
from intentry.naming.namer import Namer
from intentry.progress import Progress, silent
from intentry_training.backbone import load_reference
from intentry_training.benchmarks.genpint_data import Split, bots, by_intent
from intentry_training.benchmarks.genpint_models import recorded_namer, untuned
from intentry_training.benchmarks.results import markdown_table

JUDGE = "sentence-transformers/all-mpnet-base-v2"
_SETS = ("BANKING77", "MCID", "HINT3")
_SHOWN = 20

Clusters = list[list[str]]


def names(
    model: str, split: Split, data: Path | None, results: Path, progress: Progress = silent
) -> str:
    """The scores, and a random sample of the names, in Markdown."""
    tuned, raw = (recorded_namer(name, results, progress) for name in (model, untuned(model)))
    methods: dict[str, Callable[[Clusters], list[str]]] = {
        "/name": lambda clusters: _named(tuned, clusters, progress),
        "Untuned FlanT5, same ranking": lambda clusters: _named(raw, clusters, progress),
        "TF-IDF keywords": tfidf_keywords,
        "The most central message": lambda clusters: _central(tuned.encoder, clusters),
    }
    judge = load_reference(JUDGE)
    table: dict[str, list[str]] = {title: [] for title in methods}
    given: dict[str, list[tuple[str, str, str]]] = {title: [] for title in methods}
    for name in _SETS:
        groups = [by_intent(bot.queries) for bot in bots(name, split, data)]
        for title, method in methods.items():
            verdicts = []
            for clusters in groups:
                proposed = method(list(clusters.values()))
                given[title] += [(name, *pair) for pair in zip(clusters, proposed, strict=True)]
                labels, guesses = (
                    judge.encode([spoken(text) for text in texts], normalize_embeddings=True)
                    for texts in (clusters, proposed)
                )
                verdicts.append(judged(guesses @ labels.T))
            cosine, is_nearest = np.concatenate(verdicts).mean(0)
            table[title] += [f"{cosine:.3f}", f"{is_nearest:.1%}"]
    for title, rows in given.items():
        table[title].append(f"{np.mean([len(spoken(row[-1]).split()) for row in rows]):.1f}")
    header = ["", *(f"{name} {m}" for name in _SETS for m in ("cosine", "nearest")), "Words"]
    scores = markdown_table(header, [[title, *cells] for title, cells in table.items()])
    sample = sorted(Random(0).sample(given["/name"], _SHOWN))
    return f"{scores}\n{markdown_table(['Set', 'True label', 'Name'], sample)}"


def judged(cosines: np.ndarray) -> np.ndarray:
    """Takes (names, labels). Gives each name's cosine to its label, and if that is nearest."""
    return np.stack([cosines.diagonal(), cosines.argmax(1) == np.arange(len(cosines))], axis=1)


def tfidf_keywords(clusters: Clusters) -> list[str]:
    """The three heaviest words of each cluster, taken as one document."""
    vectoriser = TfidfVectorizer(stop_words="english")
    weights = vectoriser.fit_transform([" ".join(texts) for texts in clusters]).toarray()
    words = vectoriser.get_feature_names_out()
    return [" ".join(words[top] for top in np.argsort(-row)[:3] if row[top]) for row in weights]


def _named(namer: Namer, clusters: Clusters, progress: Progress) -> list[str]:
    return [name.name for name in namer.name_clusters(clusters, progress=progress)]


def _central(encoder: Encoder, clusters: Clusters) -> list[str]:
    embedded = zip(clusters, map(encoder.embed, clusters), strict=True)
    return [texts[np.argmax(points @ points.mean(0))] for texts, points in embedded]

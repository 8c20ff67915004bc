"""Wall-clock time of naming and of /classify, on BANKING77, with nothing cached."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from intentry.naming.classifier import Classifier
from intentry.naming.namer import Namer
from intentry.progress import Progress, silent
from intentry_training.benchmarks.genpint_data import bots, by_intent, sampled
from intentry_training.benchmarks.results import markdown_table
from intentry_training.export.frozen import frozen_encoder
from intentry_training.genpint.convert import prepare_namer
from intentry_training.settings import PUBLISHED_ENCODER

_CLUSTERS = 20
_MESSAGES = 64


def speed(model: str, data: Path | None, progress: Progress = silent) -> str:
    namer = Namer(prepare_namer(model, progress), frozen_encoder(PUBLISHED_ENCODER))
    (bot,) = bots("BANKING77", "test", data)
    clusters = list(by_intent(bot.queries).values())[:_CLUSTERS]
    texts = [query.text for query in sampled([bot], _MESSAGES)[0].queries]
    namer.name(texts)  # warm-up
    rows = [["Naming, a cluster", _milliseconds(partial(namer.name_clusters, clusters), _CLUSTERS)]]
    for shots in (0, 1):
        job = partial(Classifier(namer).classify, texts, list(bot.train), bot.examples(shots, 0))
        rows.append([f"/classify, {shots}-shot, a message", _milliseconds(job, _MESSAGES)])
    return markdown_table(["Job", "Mean ms"], rows)


def _milliseconds(job: Callable[[], object], items: int) -> str:
    start = time.perf_counter()
    job()
    return f"{1000 * (time.perf_counter() - start) / items:.0f}"

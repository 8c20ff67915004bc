"""How many held-back intents discovery finds in a log, beside BERTopic."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np

from intentry.clustering.groups import places_by_number
from intentry.data.records import Example, LogRecord
from intentry.detection.bundle import Bundle
from intentry.detection.detector import Detector
from intentry.discovery.discover import discover
from intentry.naming.namer import Namer
from intentry.progress import Progress
from intentry_training.benchmarks.discovery_bertopic import run_bertopic
from intentry_training.benchmarks.results import Results, markdown_table
from intentry_training.datasets import load
from intentry_training.settings import TrainSettings

DATASETS = ("banking77", "clinc150", "mtop")
_KNOWN_SHARE = 0.75
_FEWEST_MESSAGES = 10  # of an unseen intent that counts
_PURE = 0.6
_MOST_PARTS = 3
_COLUMNS = {
    "unseen": "Unseen intents",
    "recovered": "Recovered, %",
    "in_few_parts": f"In at most {_MOST_PARTS} parts, %",
    "f1": "Best F1, %",
    "candidates": "Candidates",
    "per_intent": "For each unseen intent",
    "of_known": "Mostly of a known intent",
}


@dataclass(frozen=True)
class DiscoveryTrial:
    """A bot that lacks a quarter of a data set's intents, and a log that has them all."""

    key: str
    examples: list[Example]
    log: list[Example]

    @classmethod
    def of(
        cls, dataset: str, data: Path | None, seed: int, *, tuning: bool = False
    ) -> DiscoveryTrial:
        """The log is the test split or, for `tuning`, as many rows held out of the train split."""
        rng = np.random.default_rng(seed)
        rows, log = load(dataset, "train", data), load(dataset, "test", data)
        if tuning:
            shuffled = [rows[row] for row in rng.permutation(len(rows))]
            log, rows = shuffled[: len(log)], shuffled[len(log) :]
        intents = sorted({row.intent for row in rows if row.intent})
        known = set(rng.permutation(intents)[: round(_KNOWN_SHARE * len(intents))])
        key = f"{dataset}-{'tuning' if tuning else 'test'}-seed{seed}"
        return cls(key, [row for row in rows if row.intent in known], log)

    def bundle(self, folder: Path, progress: Progress) -> Bundle:
        """Trained once, with no logs, and kept in `folder`."""
        path = folder / "models" / self.key
        if path.exists():
            return Bundle.open(path)
        from intentry_training.train import train

        return train(self.examples, [], path, TrainSettings(namer=None), progress=progress)


def measure_discovery(
    draws: Mapping[str, Sequence[DiscoveryTrial]],
    out: Path,
    bertopic: Path | None,
    progress: Progress,
) -> str:
    """A Markdown table of means over each data set's draws.

    `bertopic` is the Python of an environment that has it.
    """
    results = Results(out / "discovery")

    def ours(trial: DiscoveryTrial) -> dict[str, float]:
        detector = Detector(trial.bundle(results.folder, progress))
        namer = Namer.from_bundle(detector.bundle, detector.encoder)
        found = discover(detector, namer, [LogRecord(row.text) for row in trial.log])
        numbers = {candidate.id: number for number, candidate in enumerate(found.candidates)}
        groups = [
            numbers[one.cluster] if one.status == "candidate" and one.cluster else -1
            for one in found.assignments()
        ]
        return score(trial, groups)

    @cache
    def topics(texts: tuple[str, ...], python: Path) -> list[int]:
        return run_bertopic(python, texts).topics

    def theirs(python: Path, trial: DiscoveryTrial) -> dict[str, float]:
        return score(trial, topics(tuple(row.text for row in trial.log), python))

    methods: dict[str, Callable[[DiscoveryTrial], dict[str, float]]] = {"Intentry": ours}
    if bertopic:
        methods["BERTopic"] = partial(theirs, bertopic)

    def line(dataset: str, method: str) -> list[object]:
        measure = methods[method]
        cells = [results.cell(f"{t.key}-{method}", partial(measure, t)) for t in draws[dataset]]
        each = ", ".join(f"{cell['recovered']:.0f}" for cell in cells)
        means = (fmean(cell[column] for cell in cells) for column in _COLUMNS)
        return [dataset, method, *means, each]

    header = ["Log", "Method", *_COLUMNS.values(), "Recovered in each draw"]
    return markdown_table(header, (line(*pair) for pair in product(draws, methods)))


def score(trial: DiscoveryTrial, groups: Sequence[int]) -> dict[str, float]:
    """`groups` has a candidate's number, or -1, for each row of the log.

    A candidate belongs to its commonest intent, and recovers it if that share is high enough.
    """
    known = {example.intent for example in trial.examples}
    sizes = Counter(row.intent for row in trial.log)
    best_f1 = {
        intent: 0.0
        for intent, size in sizes.items()
        if intent not in known and size >= _FEWEST_MESSAGES
    }
    parts: Counter[str | None] = Counter()
    for rows in places_by_number(np.array(groups)).values():
        [(intent, shared)] = Counter(trial.log[row].intent for row in rows).most_common(1)
        parts[intent] += 1
        if intent in best_f1 and shared >= _PURE * len(rows):
            best_f1[intent] = max(best_f1[intent], 2 * shared / (len(rows) + sizes[intent]))
    unseen, recovered = len(best_f1), [intent for intent, f1 in best_f1.items() if f1]
    return {
        "unseen": unseen,
        "recovered": 100 * len(recovered) / unseen,
        "in_few_parts": 100 * sum(parts[intent] <= _MOST_PARTS for intent in recovered) / unseen,
        "f1": 100 * sum(best_f1.values()) / unseen,
        "candidates": parts.total(),
        "per_intent": parts.total() / unseen,
        "of_known": sum(parts[intent] for intent in known),
    }

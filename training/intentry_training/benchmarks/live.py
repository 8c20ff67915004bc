"""Detection on live traffic, by bundles trained with the default settings."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from intentry.data.records import Example, LogRecord
from intentry.detection.bundle import Bundle
from intentry.detection.detector import Detector
from intentry.evaluation.evaluate import answer
from intentry.evaluation.metrics import score
from intentry.progress import Progress
from intentry_training.benchmarks import live_splits as splits
from intentry_training.benchmarks.live_inbox import Loop
from intentry_training.benchmarks.live_setfit import setfit_scores
from intentry_training.benchmarks.live_splits import HINT3_BOTS, YOUNG_BOTS, Scenario
from intentry_training.benchmarks.results import Results, markdown_table
from intentry_training.datasets import XSID_LANGUAGES
from intentry_training.dsscc.corpus import CorpusCache
from intentry_training.settings import TrainSettings
from intentry_training.train import train

Figures = dict[str, float]
_LABELLED_LIVE = 100
_DRAWS = 5  # of the inbox's random numbers
_COLUMNS = {
    "In-scope accuracy": "in_scope_accuracy",
    "Out-of-scope recall": "out_of_scope_recall",
    "Precision": "precision",
    "Mean confidence": "mean_confidence",
}


class LiveSuites:
    """Each public method is a suite, and yields its tables in Markdown."""

    def __init__(
        self,
        results: Results,
        data: Path | None,
        split: str,
        setfit: Path | None,
        progress: Progress,
    ) -> None:
        self._results, self._data, self._split = results, data, split
        self._setfit, self._progress, self._cache = setfit, progress, CorpusCache()

    def hint3(self) -> Iterator[str]:
        ways: dict[str, Callable[[Scenario], Figures]] = {
            "Examples alone": self._trained,
            "With the log": lambda one: self._trained(one, logs=one.log),
            f"With {_LABELLED_LIVE} labelled live rows": lambda one: self._trained(
                one, live=one.log[:_LABELLED_LIVE]
            ),
        }
        bots = {bot: splits.hint3(bot, self._split, self._data) for bot in HINT3_BOTS}
        yield self._table("hint3", bots, ways)

    def inbox(self) -> Iterator[str]:
        found = {
            bot: self._cell(
                f"inbox.{bot}", self._looped, splits.hint3(bot, self._split, self._data)
            )
            for bot in HINT3_BOTS
        }

        def row(title: str) -> list[object]:
            each = [found[bot][title] for bot in HINT3_BOTS]
            return [title, *each, float(np.mean(each))]

        yield markdown_table(["", *HINT3_BOTS, "Mean"], map(row, found[HINT3_BOTS[0]]))

    def young(self) -> Iterator[str]:
        bots = {bot: splits.young_bot(bot, self._split, self._data) for bot in YOUNG_BOTS}
        yield self._table("young", bots, {"Examples alone": self._trained})

    def languages(self) -> Iterator[str]:
        bots = {code: splits.language(code, self._split, self._data) for code in XSID_LANGUAGES}
        found = [self._cell(f"xsid.{code}", self._trained, one) for code, one in bots.items()]
        shares = [one["in_scope_accuracy"] for one in found]
        yield markdown_table([*bots, "Mean"], [[*shares, float(np.mean(shares))]])

    def hard(self) -> Iterator[str]:
        rows = []
        for name in ("clinc_banking_oos", "banking77_oos"):
            scenario = splits.near_topics(name, self._split, self._data)
            found = self._cell(f"near.{name}", self._trained, scenario)
            rows.append([name, *(found[column] for column in _COLUMNS.values())])
        yield markdown_table(["Near topics", *_COLUMNS], rows)

        negated = self._cell("negated", self._trained, splits.negations(self._split, self._data))
        plain = splits.near_topics("clinc_banking_oos", self._split, self._data)
        lopsided = Scenario(plain.examples + splits.templated_intent(), plain.traffic)
        before = self._cell("near.clinc_banking_oos", self._trained, plain)["in_scope_accuracy"]
        after = self._cell("lopsided", self._trained, lopsided)["in_scope_accuracy"]
        figures = {
            "Negated messages that keep their intent": negated["in_scope_accuracy"],
            "Accuracy that the other intents lose to one huge intent": before - after,
        }
        yield markdown_table(["Measure", "Share"], figures.items())

    def _table(
        self, suite: str, bots: dict[str, Scenario], ways: dict[str, Callable[[Scenario], Figures]]
    ) -> str:
        """Overall accuracy for each bot, and then means over the bots."""
        if self._setfit:
            ways = ways | {"SetFit, at its best threshold": partial(setfit_scores, self._setfit)}
        rows = []
        for title, way in ways.items():
            found = [self._cell(f"{suite}.{bot}.{title}", way, one) for bot, one in bots.items()]
            columns = ["overall_accuracy", *_COLUMNS.values()]
            means = [float(np.mean([one[column] for one in found])) for column in columns]
            rows.append([title, *(one["overall_accuracy"] for one in found), *means])
        return markdown_table(["", *bots, "Mean", *_COLUMNS], rows)

    def _cell(self, key: str, way: Callable[[Scenario], Figures], scenario: Scenario) -> Figures:
        return self._results.cell(f"live.{key}.{self._split}", lambda: way(scenario))

    def _looped(self, scenario: Scenario) -> Figures:
        with self._bundle(scenario) as bundle:
            loop, figures = Loop(bundle, scenario), Figures()
            for title, from_inbox in (("drawn at random", False), ("from the inbox", True)):
                runs = [
                    loop.after_labels(_LABELLED_LIVE, seed, from_inbox=from_inbox)
                    for seed in range(_DRAWS)
                ]
                figures[f"Accuracy after {_LABELLED_LIVE} labels {title}"] = float(np.mean(runs))
            for name, share in loop.interval_coverage(_LABELLED_LIVE).items():
                figures[f"Intervals that hold the true {name}"] = share
        return figures

    @contextmanager
    def _bundle(
        self, scenario: Scenario, logs: Sequence[Example] = (), live: Sequence[Example] = ()
    ) -> Iterator[Bundle]:
        with tempfile.TemporaryDirectory() as scratch:
            yield train(
                scenario.examples,
                [LogRecord(row.text) for row in logs],
                Path(scratch, "model"),
                TrainSettings(namer=None),
                live=live,
                progress=self._progress,
                cache=self._cache,
            )

    def _trained(
        self, scenario: Scenario, logs: Sequence[Example] = (), live: Sequence[Example] = ()
    ) -> Figures:
        with self._bundle(scenario, logs, live) as bundle:
            answered = answer(Detector(bundle, "cpu"), scenario.traffic)
            intents = bundle.intents
        found = score(answered, intents, "benchmark")
        in_scope = [row.intent == result.intent for row, result in answered if row.intent]
        shares = {
            "overall_accuracy": found.accuracy,
            "in_scope_accuracy": float(np.mean(in_scope)),
            "out_of_scope_recall": found.out_of_scope_recall,
            "precision": found.precision,
            "mean_confidence": found.mean_confidence,
        }
        return {name: 100 * (share or 0) for name, share in shares.items()}

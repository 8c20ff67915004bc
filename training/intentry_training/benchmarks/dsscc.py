"""The DSSCC suites: which trials each table needs, and the published figures beside them."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace

import numpy as np

from intentry_training.benchmarks.dsscc_trials import Trial, Trials
from intentry_training.benchmarks.results import markdown_table
from intentry_training.dsscc.default import DefaultRecipe

_TITLES = {
    "clinc150": "CLINC150",
    "clinc150_oos": "CLINC150-OOS",
    "banking77": "BANKING77",
    "stackoverflow": "StackOverflow",
    "snips": "SNIPS",
    "dbpedia": "DBPedia",
    "mtop": "MTOP",
    "hwu64": "HWU64",
    "hint3_sofmattress": "HINT3 sofmattress",
    "hint3_curekart": "HINT3 curekart",
    "hint3_powerplay11": "HINT3 powerplay11",
}
_KNOWN_SHARES = (0.25, 0.5, 0.75)
# ACC at each known share. The paper is Kumar et al. (2022); docs/benchmarks.md credits the rest.
_PAPER = {
    "clinc150": (80.36, 83.49, 88.47),
    "banking77": (64.93, 69.38, 75.15),
    "stackoverflow": (81.72, 82.43, 82.65),
    "snips": (94.33, 95.20, 94.87),
    "dbpedia": (89.44, 92.14, 92.73),
}
_BEST_PUBLISHED = {
    "clinc150": ("90.67", "92.27", "95.32"),
    "banking77": ("74.97", "78.64", "81.43"),
    "stackoverflow": ("84.90", "the paper", "87.18"),
}
_BEST_FEW_SHOT = {
    "banking77": "84.0 / 89.8",
    "clinc150_oos": "92.6 / 94.8",
    "hwu64": "82.5 / 87.4",
    "mtop": "",
}
_TRUE_COUNT = {"clinc150": 150, "banking77": 77, "stackoverflow": 20}
_PAPER_WITHOUT_COUNT = {"clinc150": "84.59", "banking77": "72.93"}
_PAPER_ON_BERT = {"banking77": "69.82 / 81.24", "clinc150": "87.91 / 93.87"}
_PAPER_HIL = {
    "banking77": "81.21 / 87.35, 259 questions",
    "clinc150": "88.93 / 95.19, 349 questions",
}
_WHOLE_NUMBERS = ("clusters", "questions", "cpu_seconds")
_BERT = "google-bert/bert-base-uncased"

Row = Sequence[object]


class Suites:
    """Each public method is a suite, and yields its tables in Markdown."""

    def __init__(self, trials: Trials, seeds: int, max_epochs: int) -> None:
        self._trials, self._seeds, self._max_epochs = trials, seeds, max_epochs

    def table(self) -> Iterator[str]:
        rows: list[Row] = []
        for name, paper in _PAPER.items():
            best = _BEST_PUBLISHED.get(name, ("",) * 3)
            frozen = self._mean(Trial(name, recipe="frozen"), "acc")
            for share, theirs, record in zip(_KNOWN_SHARES, paper, best, strict=True):
                trial = Trial(name, share)
                acc = self._over_seeds(trial, "acc")
                ours = f"{np.mean(acc):.2f} ± {np.std(acc):.1f}"
                rest = self._means(trial, "nmi", "ari", "acc_known", "acc_new")
                rows.append(
                    [_TITLES[name], f"{share:.0%}", ours, f"{theirs:.2f}", record, frozen, *rest]
                )
        columns = ["ACC", "Paper", "Best published", "Frozen k-means", "NMI", "ARI"]
        yield markdown_table(["Set", "Known", *columns, "ACC, known", "ACC, new"], rows)

    def count(self) -> Iterator[str]:
        def row(name: str) -> Row:
            free = Trial(name, count_given=False)
            found, paper = self._means(free, "clusters", "acc"), _PAPER_WITHOUT_COUNT.get(name, "")
            return [_TITLES[name], _TRUE_COUNT[name], *found, self._mean(Trial(name), "acc"), paper]

        header = ["Set", "Intents", "Found", "ACC", "ACC, count given", "Paper's best"]
        yield markdown_table(header, map(row, _TRUE_COUNT))

        def traffic(name: str) -> Row:
            free, alone = Trial(name, count_given=False), Trial(name, logs="none")
            with_logs = self._means(free, "in_scope_accuracy", "new_as_candidate")
            return [_TITLES[name], self._mean(alone, "in_scope_accuracy"), *with_logs]

        header = ["Set", "Known right, no logs", "Known right, with logs", "New, as candidate"]
        yield markdown_table(header, map(traffic, _PAPER_WITHOUT_COUNT))

    def messy(self) -> Iterator[str]:
        def row(title: str, trial: Trial) -> Row:
            frozen = replace(trial, recipe="frozen", known=0.75, count_given=True, logs="clean")
            ours = self._means(trial, "clusters", "acc", "macro_f1")
            return [title, *ours, *self._means(frozen, "acc", "macro_f1")]

        trials = {
            "MTOP": Trial("mtop"),
            "BANKING77, 10:1": Trial("banking77", thinned=True),
            "BANKING77, no labels, no count": Trial("banking77", known=0, count_given=False),
            "CLINC150, 10:1": Trial("clinc150", thinned=True),
            "CLINC150, clean logs": Trial("clinc150"),
            "CLINC150, 1,000 out-of-scope rows in the logs": Trial("clinc150", logs="noisy"),
        }
        header = ["Setting", "Clusters", "ACC", "Macro-F1", "Frozen ACC", "Frozen macro-F1"]
        yield markdown_table(header, (row(*entry) for entry in trials.items()))

    def detection(self) -> Iterator[str]:
        columns = {
            "Closed-set accuracy": "closed_set_accuracy",
            "In-scope accuracy": "in_scope_accuracy",
            "In-scope rejected": "in_scope_rejected",
            "Calibration error": "calibration_error",
            "Out-of-scope recall": "out_of_scope_recall",
            "AUROC": "auroc",
            "Overall accuracy": "overall_accuracy",
        }
        names = ["banking77", "hwu64", "clinc150_oos", *(n for n in _TITLES if "hint3" in n)]
        rows = [[_TITLES[n], *self._means(Trial(n, None), *columns.values())] for n in names]
        yield markdown_table(["Set", *columns], rows)

    def shots(self) -> Iterator[str]:
        def row(name: str, best: str) -> Row:
            trials = [Trial(name, None, shots=shots) for shots in (5, 10)]
            return [_TITLES[name], *(self._mean(t, "closed_set_accuracy") for t in trials), best]

        header = ["Set", "5-shot", "10-shot", "Best published"]
        yield markdown_table(header, (row(*entry) for entry in _BEST_FEW_SHOT.items()))

    def quantisation(self) -> Iterator[str]:
        def row(name: str) -> Row:
            trial = Trial(name, None, unquantised=True)
            scores = ["closed_set_accuracy", "in_scope_accuracy"]
            both = self._means(trial, *(kind + one for one in scores for kind in ("", "float_")))
            return [_TITLES[name], *(f"{mean:.2f}" for mean in both)]

        header = ["Set", "Closed-set accuracy, int8", "Float", "In-scope accuracy, int8", "Float"]
        yield markdown_table(header, map(row, ["banking77", "hwu64", "clinc150_oos"]))

    def review(self) -> Iterator[str]:
        def row(name: str) -> Row:
            trial = Trial(name, count_given=False, reviewed=True)
            ours = self._means(trial, "acc_before", "acc", "nmi", "questions")
            return [_TITLES[name], *ours, _PAPER_HIL[name]]

        header = ["Set", "ACC before", "ACC after", "NMI", "Questions", "Paper's ACC / NMI"]
        yield markdown_table(header, map(row, _PAPER_HIL))

    def ablation(self) -> Iterator[str]:
        rows = [
            [
                f"without {part.replace('_', ' ')}" if part else "the default recipe",
                *self._means(Trial("banking77", 0.25, without=part), "acc", "nmi", "ari"),
            ]
            for part in [None, *(field.name for field in fields(DefaultRecipe))]
        ]
        yield markdown_table(["BANKING77, 25% known", "ACC", "NMI", "ARI"], rows)

    def recipes(self) -> Iterator[str]:
        rows = []
        for name in _PAPER_ON_BERT:
            paper = Trial(name, recipe="paper", encoder=_BERT, max_epochs=self._max_epochs)
            hil = Trial(name, recipe="hil", count_given=False, max_epochs=self._max_epochs)
            runs = [("paper, BERT-base", paper, _PAPER_ON_BERT), ("hil, MiniLM", hil, _PAPER_HIL)]
            for title, trial, published in runs:
                ours = self._means(trial, "acc", "nmi", "clusters", "questions", "cpu_seconds")
                rows.append([_TITLES[name], title, *ours, published[name]])
        columns = ["ACC", "NMI", "Clusters", "Questions", "CPU seconds", "Paper's ACC / NMI"]
        yield markdown_table(["Set", "Recipe", *columns], rows)

    def _over_seeds(self, trial: Trial, score: str) -> list[float]:
        return [
            self._trials(replace(trial, seed=seed)).get(score, np.nan)
            for seed in range(self._seeds)
        ]

    def _mean(self, trial: Trial, score: str) -> float | str:
        """Empty where the score does not apply."""
        mean = float(np.mean(self._over_seeds(trial, score)))
        return "" if np.isnan(mean) else round(mean) if score in _WHOLE_NUMBERS else mean

    def _means(self, trial: Trial, *scores: str) -> list[object]:
        return [self._mean(trial, score) for score in scores]

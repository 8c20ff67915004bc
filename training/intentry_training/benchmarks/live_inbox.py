"""Plays the daily loop: a reviewer who knows the true labels works through the inbox."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from intentry.catalogue.sameness import masked_key
from intentry.data.records import Example
from intentry.detection.bundle import Bundle
from intentry.detection.detector import Detector
from intentry.detection.encoder import Encoder
from intentry.detection.remembering_encoder import RememberingEncoder
from intentry.discovery.carried import snapshot_in
from intentry.live.inbox import Inbox, Message, wording
from intentry.live.quality import DrawnAnswer, live_quality
from intentry.live.quick_update import quick_update
from intentry_training.benchmarks.live_splits import Scenario
from intentry_training.training_data import clean

_A_SITTING = 25  # labels between two quick updates
_SIMULATIONS = 1000
_DAY_SIZES = (1, 4)


class Loop:
    def __init__(self, bundle: Bundle, scenario: Scenario) -> None:
        self._first = Detector(bundle, encoder=RememberingEncoder(Encoder.from_bundle(bundle)))
        self._log = [Example(clean(one.text), one.intent) for one in scenario.log]
        self._traffic = scenario.traffic

    def after_labels(self, count: int, seed: int, *, from_inbox: bool) -> float:
        """Overall accuracy. Unless `from_inbox`, the messages to label are drawn at random."""
        waiting, labelled, model = self._messages(seed), list[Example](), self._first
        with tempfile.TemporaryDirectory() as scratch:
            while waiting and (room := min(_A_SITTING, count - len(labelled))):
                inbox = Inbox(waiting, waiting)
                if from_inbox:
                    chosen = inbox.items(model, room, len(labelled))
                    leads = [item.message for item in chosen]
                    closed = [one for item in chosen for one in (item.message, *item.copies)]
                else:
                    closed = leads = inbox.drawn[:room]
                labelled += (self._log[one.id] for one in leads)
                done = {wording(one.text) for one in closed}
                waiting = [one for one in waiting if wording(one.text) not in done]
                model = self._updated(labelled, Path(scratch, str(len(labelled))))
            return _percent_right(model, self._traffic)

    def interval_coverage(self, labels: int) -> dict[str, float]:
        """How often the interval of each figure holds its true value.

        The traffic is a quiet day and one four times as busy, each with half of the labels.
        """
        days = [self._log, self._traffic]
        answers = [
            [
                DrawnAnswer(0, result.intent, row.intent, len(rows) / size)
                for row, result in zip(
                    rows, self._first.detect([r.text for r in rows]), strict=True
                )
            ]
            for rows, size in zip(days, _DAY_SIZES, strict=True)
        ]
        truth = live_quality([*answers[0], *answers[1]], 0, 1).overall
        answers = [
            [replace(one, chance=1 / size) for one in day]
            for day, size in zip(answers, _DAY_SIZES, strict=True)
        ]
        rng, held = np.random.default_rng(0), dict[str, list[bool]]()
        for _ in range(_SIMULATIONS):
            drawn = [
                day[row] for day in answers for row in rng.integers(len(day), size=labels // 2)
            ]
            found = live_quality(drawn, 0, 1).overall
            for name in ("precision", "coverage", "accuracy"):
                if one := getattr(found, name):
                    held.setdefault(name, []).append(
                        one.low <= getattr(truth, name).value <= one.high
                    )
        return {name: 100 * float(np.mean(own)) for name, own in held.items()}

    def _messages(self, seed: int) -> list[Message]:
        known = {masked_key(one.text) for one in self._first.bundle.examples}
        results = self._first.detect([one.text for one in self._log])
        draws = np.random.default_rng(seed).random(len(results))
        return [
            Message(row, 0, one.text, bool(result.intent), result.familiarity, float(draws[row]))
            for row, (one, result) in enumerate(zip(self._log, results, strict=True))
            if masked_key(one.text) not in known
        ]

    def _updated(self, labelled: Sequence[Example], folder: Path) -> Detector:
        snapshot, texts = snapshot_in(self._first.bundle), [one.text for one in labelled]
        intents = {one.intent: one.intent for one in labelled if one.intent} | snapshot.intents
        examples = [*snapshot.examples, *labelled]
        snapshot = replace(
            snapshot, intents=intents, examples=examples, corrections=texts, live=texts
        )
        return Detector(quick_update(self._first, snapshot, folder), encoder=self._first.encoder)


def _percent_right(model: Detector, rows: Sequence[Example]) -> float:
    results = model.detect([one.text for one in rows])
    return 100 * float(np.mean([a.intent == b.intent for a, b in zip(rows, results, strict=True)]))

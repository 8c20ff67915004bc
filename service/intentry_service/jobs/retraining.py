"""The steps of a retraining job, which builds a model from one snapshot of the catalogue."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from intentry.catalogue.edits import masked_examples
from intentry.catalogue.sameness import masked_key
from intentry.catalogue.snapshot import Snapshot, take_snapshot
from intentry.data.readers import read_examples
from intentry.detection.detector import Detector
from intentry.progress import Progress
from intentry.review.comparison import HOLD_OUT_ONE_IN, Comparer, Comparison, hold_out
from intentry_service.bots.managed_bot import ManagedBot
from intentry_service.errors import ApiError
from intentry_service.jobs.job_runner import NO_MODEL, JobRunner, new_job_id
from intentry_service.jobs.training_process import train_in
from intentry_service.settings import DEFAULT_BOT
from intentry_service.store.jobs import Job
from intentry_service.store.runs import SAMPLE

SAMPLE_SIZE = 10_000  # messages of a run that are kept for retraining


@dataclass(frozen=True)
class _Logged:
    known: bool  # it belonged to a known intent, and to no candidate
    answered: bool = False  # /detect gave it an intent


@dataclass(frozen=True)
class _Inputs:
    snapshot: Snapshot
    runs: set[str]  # those whose text a model of this snapshot holds
    today: dict[str, str]  # see `Comparer`
    log: dict[str, _Logged]  # messages of the latest runs that are no examples
    options: dict[str, object]


def retraining_job(bot: str, promote: bool, idempotency_key: str | None = None) -> Job:
    options = {"promote": promote}
    return Job(
        new_job_id(), "retrain", "Retraining", options, str(options), idempotency_key, bot=bot
    )


def check_worth_training(bot: ManagedBot) -> None:
    learnt = bot.models.learnt()
    with bot.catalogue.reading() as catalogue:
        has_intents = any(catalogue.example_counts()[0])
        is_new = not learnt.from_base or catalogue.pending_count(learnt)
    if not has_intents:
        message = "No intent has an example. Import some, or accept a candidate."
        raise ApiError(409, "nothing_accepted", message)
    if not (is_new or bot.registry.settings().for_training()):
        message = "There is nothing new to learn. Accept a candidate, or change the examples."
        raise ApiError(409, "nothing_accepted", message)


class Retraining:
    def __init__(self, runner: JobRunner) -> None:
        self._runner = runner

    def train(
        self, version: str, job: Job, progress: Progress, log: Sequence[str] = ()
    ) -> tuple[str, bool]:
        """Train, compare with `version`, and publish. Returns the version, and if it is worse."""
        runner, bot = self._runner, self._runner.bot(job.bot)
        progress("Choosing examples", 0, 0)
        current = None
        if version != NO_MODEL:
            current = Detector(bot.registry.open(version), runner.settings.device)
        inputs = self._inputs(bot, current)
        # The settled rows are the only ones that are kept from it, and they are no examples.
        known = [text for text, seen in inputs.log.items() if seen.known]
        settled = known[::HOLD_OUT_ONE_IN] if current else []
        unlabelled = [*log, *inputs.log.keys() - set(settled)]
        unlabelled += (text for one in inputs.snapshot.candidates for text in one.texts)
        with runner.scratch(job.id) as scratch:
            new = train_in(scratch / "new", inputs.snapshot, unlabelled, inputs.options, progress)
            comparison = None
            if current:
                final = Detector(new, runner.settings.device)
                comparer = Comparer(current, final, inputs.today)
                self._check_accepted(comparer, current, inputs, unlabelled, scratch, progress)
                progress("Comparing", 0, 0)
                comparison = self._compare(comparer, bot, current, inputs, settled)
            progress("Saving", 0, 0)
            bot.models.publish(new, comparison, inputs.snapshot.revision, inputs.runs)
        return new.version, bool(comparison and comparison.worse)

    def finish(self, version: str, new: str, worse: bool, job: Job, progress: Progress) -> None:
        models = self._runner.bot(job.bot).models
        # If someone promoted another model meanwhile, the comparison says nothing about it.
        if job.options["promote"] and not worse and (models.served() or NO_MODEL) == version:
            progress("Promoting", 0, 0)
            models.promote(new)
        result = {"model": new, "held_back": worse, "promoted": models.served() == new}
        self._runner.jobs.end(job.id, "done", result=result)
        self._runner.clear(job.id)

    def _inputs(self, bot: ManagedBot, current: Detector | None) -> _Inputs:
        known = current.bundle.clusters[: len(current.bundle.intents)] if current else []
        with bot.catalogue.reading() as catalogue:
            utterances = catalogue.records.utterances()
            snapshot = take_snapshot(catalogue, utterances)
            today = {
                one.name: entry.name
                for one in known
                if (entry := catalogue.standing_for(one.id, one.name))
                if entry.name in snapshot.intents
            }
            labelled = {one.key for one in utterances if catalogue.label(one)}
            rejected = [one for one in snapshot.candidates if one.rejected]
            held = {one.text for one in snapshot.examples}.union(
                snapshot.unwanted, *(one.texts for one in rejected)
            )
            runs = {one.run for one in utterances if one.run and one.text in held}
            runs |= {seen.run for one in rejected if (seen := catalogue.sightings.get(one.id))}
        log = {
            text: one for text, one in self._log(bot).items() if masked_key(text) not in labelled
        }
        options = {"device": self._runner.settings.device, **bot.registry.settings().for_training()}
        if current:
            options["from"] = current.bundle.path.absolute()
        return _Inputs(snapshot, runs - {""}, today, log, options)

    def _log(self, bot: ManagedBot) -> dict[str, _Logged]:
        """Messages of the latest runs, each as the earliest of those saw it."""
        log: dict[str, _Logged] = {}
        for run in self._runner.jobs.find(bot.name, "discover", ["done"]):
            if len(log) >= SAMPLE_SIZE:
                break
            with suppress(FileNotFoundError):  # it has just been deleted
                for text, *seen in json.loads(
                    self._runner.storage.read(bot.runs.key(run.id, SAMPLE))
                ):
                    if text in log or len(log) < SAMPLE_SIZE:
                        log[text] = _Logged(*seen)
        return log

    def _check_accepted(
        self,
        comparer: Comparer,
        current: Detector,
        inputs: _Inputs,
        unlabelled: list[str],
        scratch: Path,
        progress: Progress,
    ) -> None:
        """The new model has learnt every example, so a trial one stands in for it here."""
        snapshot = inputs.snapshot
        seen = {masked_key(one.text) for one in current.bundle.examples}
        if held_out := hold_out(snapshot.examples, seen):
            hidden = {masked_key(one.text) for one in held_out}
            rest = [one for one in snapshot.examples if masked_key(one.text) not in hidden]
            trial = train_in(
                scratch / "trial",
                replace(snapshot, examples=rest),
                unlabelled,
                inputs.options | {"namer": "none"},
                lambda stage, done, total: progress(f"Trial model: {stage}", done, total),
            )
            comparer.check_accepted(held_out, Detector(trial, self._runner.settings.device))

    def _compare(
        self,
        comparer: Comparer,
        bot: ManagedBot,
        current: Detector,
        inputs: _Inputs,
        settled: list[str],
    ) -> Comparison:
        comparer.check_settled(settled)
        unanswered = {text for text, one in inputs.log.items() if not (one.known or one.answered)}
        unanswered.update(inputs.snapshot.unwanted)
        comparer.check_unanswered(sorted({*inputs.log, *unanswered}), unanswered)
        if bot.name == DEFAULT_BOT and (path := self._runner.settings.test_set):
            examples = [*current.bundle.examples, *inputs.snapshot.examples]
            learnt = {masked_key(one.text) for one in examples}
            tests = masked_examples(read_examples(path))
            comparer.check_test_set([one for one in tests if masked_key(one.text) not in learnt])
        return comparer.conclude()

"""The steps of a retraining job, which builds a model from one snapshot of the catalogue."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from intentry.catalogue.edits import masked_examples
from intentry.catalogue.remasking import remasked
from intentry.catalogue.sameness import masked_key
from intentry.catalogue.snapshot import Snapshot, take_snapshot
from intentry.data.readers import read_examples
from intentry.detection.detector import Detector
from intentry.detection.remembering_encoder import remembering
from intentry.live.quick_update import quick_update
from intentry.progress import Progress
from intentry.review.comparison import HOLD_OUT_ONE_IN, Comparer, Comparison, hold_out
from intentry_service.bots.managed_bot import ManagedBot
from intentry_service.bots.registry import NoModel
from intentry_service.errors import ApiError
from intentry_service.jobs.job_runner import NO_MODEL, JobRunner, new_job_id
from intentry_service.jobs.training_process import train_in
from intentry_service.settings import DEFAULT_BOT
from intentry_service.store.catalogue import digest
from intentry_service.store.inbox import StoredInbox
from intentry_service.store.jobs import Job
from intentry_service.store.runs import SAMPLE

SAMPLE_SIZE = 10_000  # messages of a run that are kept for retraining
_MOST_COMPARED_QUICKLY = 400  # messages; enough to tell a loss of a tenth within about 4 points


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
    captured: list[str]  # and the latest captured ones, which only the comparison reads
    options: dict[str, object]


type _Build = Callable[[str, Snapshot], Detector]  # takes "new" or "trial"


def retraining_job(
    bot: str, promote: bool, idempotency_key: str | None = None, *, quick: bool = False
) -> Job:
    options = {"promote": promote} | ({"quick": True} if quick else {})
    name = "Quick update" if quick else "Retraining"
    return Job(new_job_id(), "retrain", name, options, str(options), idempotency_key, bot=bot)


def check_worth_training(bot: ManagedBot, *, quick: bool = False) -> None:
    if quick and bot.models.served() is None:
        raise NoModel(bot.name)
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
        current = self._current(bot, version, job.quick)
        inputs = self._inputs(bot, current)
        # The settled rows are the only ones that are kept from it, and they are no examples.
        known = [text for text, seen in inputs.log.items() if seen.known]
        settled = known[::HOLD_OUT_ONE_IN] if current else []
        unlabelled = [*log, *inputs.log.keys() - set(settled)]
        unlabelled += (text for one in inputs.snapshot.candidates for text in one.texts)

        def build(name: str, snapshot: Snapshot) -> Detector:
            if current and job.quick:
                progress("Updating", 0, 0)
                bundle = quick_update(current, snapshot, scratch / name)
                return Detector(bundle, encoder=current.encoder)
            options, report = inputs.options, progress
            if name == "trial":
                options, report = options | {"namer": "none"}, _prefixed("Trial model: ", progress)
            bundle = train_in(scratch / name, snapshot, unlabelled, options, report)
            return Detector(bundle, runner.settings.device)

        with runner.scratch(job.id) as scratch:
            new, comparison = build("new", inputs.snapshot), None
            if current:
                comparer = Comparer(current, new, inputs.today)
                _check_accepted(comparer, current, inputs.snapshot, build)
                progress("Comparing", 0, 0)
                comparison = self._compare(comparer, bot, current, inputs, settled, job.quick)
            progress("Saving", 0, 0)
            bot.models.publish(new.bundle, comparison, inputs.snapshot.revision, inputs.runs)
        return new.bundle.version, bool(comparison and comparison.worse)

    def finish(self, version: str, new: str, worse: bool, job: Job, progress: Progress) -> None:
        models = self._runner.bot(job.bot).models
        # If someone promoted another model meanwhile, the comparison says nothing about it.
        if job.options["promote"] and not worse and (models.served() or NO_MODEL) == version:
            progress("Promoting", 0, 0)
            models.promote(new)
        result = {"model": new, "held_back": worse, "promoted": models.served() == new}
        self._runner.jobs.end(job.id, "done", result=result)
        self._runner.clear(job.id)

    def _current(self, bot: ManagedBot, version: str, quick: bool) -> Detector | None:
        if version == NO_MODEL:
            if quick:
                raise NoModel(bot.name)
            return None
        bundle, device = bot.registry.open(version), self._runner.settings.device
        encoder = None
        if quick:
            encoder = remembering(self._runner.context.model(bot.name, version).detector.encoder)
        detector = Detector(bundle, device, encoder=encoder)
        detector.mask_patterns = bot.registry.mask_patterns(bundle)
        return detector

    def _inputs(self, bot: ManagedBot, current: Detector | None) -> _Inputs:
        known = current.bundle.clusters[: len(current.bundle.intents)] if current else []
        with bot.catalogue.reading() as catalogue:
            utterances = catalogue.records.utterances()
            snapshot = take_snapshot(catalogue, utterances)
            drawn = StoredInbox(catalogue).live_digests()
            live = [text for text in snapshot.corrections if digest(masked_key(text)) in drawn]
            snapshot = replace(snapshot, live=live)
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
        recent = dict.fromkeys(row.text for row in bot.traffic.page("", None, SAMPLE_SIZE))
        captured = [text for text in recent if masked_key(text) not in labelled]
        options = {"device": self._runner.settings.device, **bot.registry.settings().for_training()}
        if current:
            options["from"] = current.bundle.path.absolute()
        snapshot = remasked(snapshot, bot.registry.mask_patterns())
        return _Inputs(snapshot, runs - {""}, today, log, captured, options)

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

    def _compare(
        self,
        comparer: Comparer,
        bot: ManagedBot,
        current: Detector,
        inputs: _Inputs,
        settled: list[str],
        quick: bool,
    ) -> Comparison:
        def some(texts: Iterable[str]) -> list[str]:
            """The same ones each time, so that their embeddings are remembered."""
            return sorted(set(texts), key=digest)[: _MOST_COMPARED_QUICKLY if quick else None]

        unanswered = {text for text, one in inputs.log.items() if not (one.known or one.answered)}
        unanswered.update(inputs.snapshot.unwanted)
        logged = some([*inputs.log, *unanswered, *inputs.captured])
        captured = [text for text in inputs.captured if text not in inputs.log]
        comparer.check_settled(logged if quick else [*settled, *captured])
        comparer.check_unanswered(logged, unanswered)
        if bot.name == DEFAULT_BOT and (path := self._runner.settings.test_set):
            examples = [*current.bundle.examples, *inputs.snapshot.examples]
            learnt = {masked_key(one.text) for one in examples}
            tests = masked_examples(read_examples(path))
            comparer.check_test_set([one for one in tests if masked_key(one.text) not in learnt])
        return comparer.conclude()


def _check_accepted(
    comparer: Comparer, current: Detector, snapshot: Snapshot, build: _Build
) -> None:
    """The new model has learnt every example, so a trial one stands in for it here."""
    same = set(current.bundle.examples)
    new = [one for one in snapshot.examples if one not in same]
    if len(new) < HOLD_OUT_ONE_IN:
        return
    if held_out := hold_out(new, {masked_key(one.text) for one in same}):
        hidden = {masked_key(one.text) for one in held_out}
        rest = [one for one in snapshot.examples if masked_key(one.text) not in hidden]
        comparer.check_accepted(held_out, build("trial", replace(snapshot, examples=rest)))


def _prefixed(prefix: str, progress: Progress) -> Progress:
    return lambda stage, done, total: progress(prefix + stage, done, total)

"""The steps of a retraining job. Training is a process of its own, so no torch is loaded here."""

import json
import re
import subprocess
import sys
import threading
from collections import deque
from dataclasses import dataclass
from pathlib import Path

from intentry.data.readers import read_examples
from intentry.data.records import Example, LogRecord
from intentry.data.redaction import mask
from intentry.data.writers import write_examples, write_logs
from intentry.detection.bundle import Bundle
from intentry.detection.detector import Detector
from intentry.errors import SetupError
from intentry.progress import Progress
from intentry.review.comparison import Rows, compare, settled_examples
from intentry.review.lessons import HOLD_OUT_ONE_IN, hold_out
from intentry_service.jobs.discovering import SAMPLE_SIZE
from intentry_service.jobs.job_runner import JobRunner
from intentry_service.store.jobs import Job
from intentry_service.store.runs import SAMPLE, run_key

_PROGRESS_LINE = re.compile(r"(.+): ([\d,]+) of ([\d,]+)")


@dataclass(frozen=True)
class _RetrainingData:
    examples: list[Example]
    unlabelled: list[str]
    held_out: dict[Rows, list[Example]]


class Retraining:
    def __init__(self, runner: JobRunner) -> None:
        self._runner = runner

    def train(self, version: str, job: Job, progress: Progress) -> tuple[str, bool]:
        """Train, compare with `version`, and publish. Returns the version, and if it is worse."""
        runner, device = self._runner, self._runner.settings.device
        progress("Choosing examples", 0, 0)
        current = Detector(runner.context.registry.open(version), device)
        data = self._retraining_data(current)
        with runner.scratch(job.id) as scratch:
            arguments = _write(data, scratch)
            arguments += ["--from", current.bundle.path.absolute(), "--device", device]
            _run_training([*arguments, "--out", scratch / "model"], progress)
            progress("Comparing", 0, 0)
            new = Detector(Bundle.open(scratch / "model"), device)
            comparison = compare(current, new, data.held_out)
            progress("Saving", 0, 0)
            runner.models.publish(new.bundle, comparison)
        return new.bundle.version, comparison.worse

    def finish(self, version: str, new: str, worse: bool, job: Job, progress: Progress) -> None:
        models = self._runner.models
        # If someone promoted another model meanwhile, the comparison says nothing about it.
        if job.options["promote"] and not worse and models.served() == version:
            progress("Promoting", 0, 0)
            models.promote(new)
        result = {"model": new, "held_back": worse, "promoted": models.served() == new}
        self._runner.jobs.end(job.id, "done", result=result)
        self._runner.clear(job.id)

    def _retraining_data(self, current: Detector) -> _RetrainingData:
        """The first model's examples and all that stand accepted, so an undo takes effect too."""
        runner = self._runner
        first = runner.context.registry.base().examples
        labelled = {example.text for example in first}
        accepted = [one for one in runner.runs.accepted() if one.text not in labelled]
        seen = labelled | {example.text for example in current.bundle.examples}
        taught = seen | {example.text for example in accepted}
        sample = self._sample()
        known = [text for text, is_known in sample.items() if is_known and text not in taught]
        held_out: dict[Rows, list[Example]] = {
            "accepted": hold_out(accepted, seen),
            "settled": settled_examples(current, known[::HOLD_OUT_ONE_IN]),
        }
        if path := runner.settings.test_set:
            tests = (Example(mask(one.text), one.intent) for one in read_examples(path))
            held_out["test_set"] = [one for one in tests if one.text not in seen]
        hidden = {example.text for examples in held_out.values() for example in examples}
        examples = first + [example for example in accepted if example.text not in hidden]
        unlabelled = [text for text in sample if text not in hidden and text not in taught]
        return _RetrainingData(examples, unlabelled, held_out)

    def _sample(self) -> dict[str, bool]:
        """Messages of the latest runs, and whether each belonged to a known intent."""
        sample: dict[str, bool] = {}
        for run in self._runner.jobs.find("discover", ["done"]):
            for text, known in json.loads(self._runner.storage.read(run_key(run.id, SAMPLE))):
                if len(sample) == SAMPLE_SIZE:
                    return sample
                sample.setdefault(text, known)
        return sample


def _write(data: _RetrainingData, folder: Path) -> list[str | Path]:
    """The input files of `intentry train`, and the arguments that name them."""
    arguments: list[str | Path] = [folder / "examples.jsonl"]
    with (folder / "examples.jsonl").open("w", encoding="utf-8") as file:
        write_examples(file, data.examples, "jsonl")
    if data.unlabelled:
        with (folder / "log.jsonl").open("w", encoding="utf-8") as file:
            write_logs(file, map(LogRecord, data.unlabelled), "jsonl")
        arguments += ["--logs", folder / "log.jsonl"]
    return arguments


def _run_training(arguments: list[str | Path], progress: Progress) -> None:
    command = [sys.executable, "-P", "-m", "intentry_cli", "train", *arguments]
    last_lines = deque([""], maxlen=1)
    stages = deque([("Loading the encoder", 0, 0)], maxlen=1)

    def listen() -> None:
        for line in map(str.strip, process.stderr or ()):
            if found := _PROGRESS_LINE.fullmatch(line):
                done, total = (int(number.replace(",", "")) for number in found.groups()[1:])
                stages.append((found[1], done, total))
            elif line:
                last_lines.append(line)

    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, errors="replace"
    ) as process:
        listener = threading.Thread(target=listen)
        listener.start()
        try:
            while listener.is_alive():
                progress(*stages[0])
                listener.join(0.5)
        except BaseException:  # cancelled, or the worker is stopping
            process.kill()
            raise
    if process.returncode:
        progress(*stages[0])  # a signal that stops the worker may have reached training first
        cause = last_lines[0].removeprefix("Error: ")
        if process.returncode < 0:
            cause = (
                f"it was ended by signal {-process.returncode}; 9 often means too little memory."
            )
        raise SetupError(f"Training failed: {cause}")

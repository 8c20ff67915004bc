"""Runs `intentry train` in a process of its own, so that no torch is loaded in the worker."""

import re
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path

from intentry.catalogue.snapshot import Snapshot
from intentry.data.records import LogRecord
from intentry.data.writers import write_logs
from intentry.detection.bundle import Bundle
from intentry.errors import SetupError
from intentry.progress import Progress

_PROGRESS_LINE = re.compile(r"(.+): ([\d,]+) of ([\d,]+)")


def train_in(
    folder: Path,
    snapshot: Snapshot,
    unlabelled: Sequence[str],
    options: Mapping[str, object],
    progress: Progress,
) -> Bundle:
    """`options` are the command's, such as {"from": ...}. `folder` is made here."""
    folder.mkdir()
    snapshot.write(folder / "snapshot.json")
    arguments: list[str | Path] = ["--catalogue", folder / "snapshot.json"]
    if unlabelled:
        with (folder / "log.jsonl").open("w", encoding="utf-8") as file:
            write_logs(file, map(LogRecord, unlabelled), "jsonl")
        arguments += ["--logs", folder / "log.jsonl"]
    for name, given in options.items():
        values = given if isinstance(given, list) else [given]
        arguments += (f"--{name.replace('_', '-')}={value}" for value in values)
    _run([*arguments, "--out", folder / "model"], progress)
    return Bundle.open(folder / "model")


def _start(command: list[str | Path]) -> subprocess.Popen[str]:
    """A supervisor's SIGTERM reaches the worker's children too, and would fail the job.

    The child inherits this thread's blocked signals, so only the worker ends it, as it stops.
    """
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM, signal.SIGINT})
    try:
        return subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, errors="replace"
        )
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def _run(arguments: list[str | Path], progress: Progress) -> None:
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

    with _start(command) as process:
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
        cause = last_lines[0].removeprefix("Error: ")
        if process.returncode < 0:
            cause = (
                f"it was ended by signal {-process.returncode}; 9 often means too little memory."
            )
        raise SetupError(f"Training failed: {cause}")

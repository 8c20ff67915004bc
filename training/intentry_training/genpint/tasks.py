"""What the naming model is tuned on. A task is one bot: intents that compete for its messages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from intentry.data.labels import spoken
from intentry.data.records import Example
from intentry.data.redaction import mask
from intentry.errors import InputError
from intentry_training import datasets

PAPER_SETS = ("clinc150", "hwu64", "mtop", "facebook")


@dataclass(frozen=True)
class Intent:
    name: str  # what the model learns to call it
    label: str  # what its data set calls it, which may be terser
    texts: list[str]


Task = list[Intent]


def own_task(examples: Iterable[Example]) -> Task:
    task = [
        Intent(spoken(label), spoken(label), texts) for label, texts in _by_label(examples).items()
    ]
    if len(task) < 2:
        raise InputError(f"Tuning needs examples of at least 2 intents, but got {len(task)}.")
    return task


def paper_tasks(folder: Path | None = None) -> list[Task]:
    return [own_task(datasets.load(name, "train", folder)) for name in PAPER_SETS]


def open_tasks(folder: Path | None = None) -> list[Task]:
    """The shipped adapter's data: openly licensed, and from no test set's domain."""
    tasks = [
        [Intent(name, name, texts) for name, *texts in rows] for _, rows in _sections("written.txt")
    ]
    for dataset, rows in _sections("renamed.txt"):
        texts = _by_label(datasets.load(dataset, "train", folder))
        tasks.append([Intent(name, spoken(label), texts[label]) for label, name in rows])
    return tasks


def _by_label(examples: Iterable[Example]) -> dict[str, list[str]]:
    texts: dict[str, dict[str, None]] = {}
    for example in examples:
        if example.intent is not None:
            texts.setdefault(example.intent, {})[mask(example.text)] = None
    return {label: list(distinct) for label, distinct in texts.items()}


def _sections(file: str) -> Iterator[tuple[str, list[list[str]]]]:
    """A file holds "# title" lines, each followed by rows of fields parted by "|"."""
    content = (files(__package__) / "data" / file).read_text("utf-8")
    for section in f"\n{content}".split("\n# ")[1:]:
        title, *lines = section.splitlines()
        yield title, [line.split("|") for line in lines]

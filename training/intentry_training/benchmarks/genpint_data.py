"""The Meta-Intent Dataset's eight test sets (Zhang et al. 2024), as bots with readable labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Literal

from intentry.data.records import Example
from intentry_training.datasets import load

Split = Literal["dev", "test"]

TEST_SETS = {
    "BANKING77": ["banking77"],
    "MCID": ["mcid"],
    "HINT3": ["hint3_curekart", "hint3_powerplay11", "hint3_sofmattress"],
    "SNIPS": ["snips"],
    "ATIS": ["atis"],
    "StackOverflow": ["stackoverflow"],
    "PolicyIE": ["policyie"],
    "StackExchange": ["stackexchange"],
}
_WITHOUT_DEV = ("HINT3", "StackExchange")
_STACK_OVERFLOW_TAGS = (
    "wordpress oracle svn apache excel matlab visual-studio cocoa osx bash spring hibernate scala "
    "sharepoint ajax qt drupal linq haskell magento"
)


@dataclass(frozen=True)
class Bot:
    """In-scope rows only. The options are the intents that occur in the training split."""

    name: str
    train: dict[str, list[str]]  # texts by intent
    queries: list[Example]

    def examples(self, shots: int, seed: int) -> list[Example]:
        random = Random(f"{self.name} {seed}")
        return [
            Example(text, intent)
            for intent, texts in self.train.items()
            for text in random.sample(texts, min(shots, len(texts)))
        ]


def bots(test_set: str, split: Split, folder: Path | None) -> list[Bot]:
    """Where a set has no dev split, every other training row of each intent stands in for it."""
    found = []
    for name in TEST_SETS[test_set]:
        train = by_intent(_rows(name, "train", folder))
        if split == "dev" and test_set in _WITHOUT_DEV:
            queries = [Example(text, i) for i, texts in train.items() for text in texts[1::2]]
            train = {intent: texts[::2] for intent, texts in train.items()}
        else:
            queries = _rows(name, split, folder)
        found.append(Bot(name, train, queries))
    return found


def sampled(whole: Sequence[Bot], rows: int) -> list[Bot]:
    """The bots with `rows` of their queries in all. A smaller sample is part of a larger one."""
    pooled = [(bot.name, query) for bot in whole for query in bot.queries]
    Random(0).shuffle(pooled)
    return [
        Bot(bot.name, bot.train, [query for name, query in pooled[:rows] if name == bot.name])
        for bot in whole
    ]


def by_intent(examples: Iterable[Example]) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = {}
    for example in examples:
        texts.setdefault(str(example.intent), []).append(example.text)
    return dict(sorted(texts.items()))


def _rows(name: str, split: str, folder: Path | None) -> list[Example]:
    return [
        Example(row.text, _label(name, row.intent))
        for row in load(name, split, folder)
        if row.intent is not None
    ]


def _label(name: str, label: str) -> str:
    if name == "stackoverflow":
        return _STACK_OVERFLOW_TAGS.split()[int(label) - 1]
    return label.replace("atis_", "").replace("#", " and ")

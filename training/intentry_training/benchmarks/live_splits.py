"""The protocols for live traffic: what a bot is taught, and the messages that it then meets."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice, product
from pathlib import Path

from intentry.data.records import Example
from intentry_training.datasets import load

HINT3_BOTS = ("sofmattress", "curekart", "powerplay11")
YOUNG_BOTS = ("airline", "insurance", "software")
_YOUNG_EXAMPLES = 15  # of each intent
_CHATTER = {
    *("contentonly", "confirmation", "rejection", "thankyou"),
    *("openinggreeting", "closinggreeting", "outofdomain"),
}
_TEMPLATED_ROWS = 4500


@dataclass(frozen=True)
class Scenario:
    examples: list[Example]
    traffic: list[Example]  # the rows that are scored
    log: list[Example] = field(default_factory=list)  # earlier traffic, with its true labels


def hint3(bot: str, split: str, folder: Path | None) -> Scenario:
    """The first half of the live messages is the log. For "dev", that half is halved again."""
    live = _by_hash(load(f"hint3_{bot}", "test", folder))
    if split == "dev":
        live = live[: len(live) // 2]
    half = len(live) // 2
    return Scenario(load(f"hint3_{bot}", "train", folder), live[half:], live[:half])


def young_bot(bot: str, split: str, folder: Path | None) -> Scenario:
    """Fifteen examples of each request, and all the turns of real chats as traffic."""
    texts: dict[str | None, set[Example]] = defaultdict(set)
    for row in load(f"multidogo_{bot}", "train", folder):
        texts[row.intent].add(row)
    known = {name for name, rows in texts.items() if len(rows) >= _YOUNG_EXAMPLES} - _CHATTER
    examples = [row for name in known for row in _by_hash(texts[name])[:_YOUNG_EXAMPLES]]
    turns = load(f"multidogo_{bot}", split, folder)
    traffic = [row if row.intent in known else Example(row.text, None) for row in turns]
    return Scenario(_by_hash(examples), traffic)


def near_topics(dataset: str, split: str, folder: Path | None) -> Scenario:
    """The out-of-scope messages are of other intents on the bot's own subject."""
    traffic = load(dataset, split, folder) + load(dataset, f"{split}_near", folder)
    return Scenario(load(dataset, "train", folder), traffic)


def language(code: str, split: str, folder: Path | None) -> Scenario:
    """xSID's dev rows are the examples. For "dev", a third of them are scored instead."""
    rows = load(f"xsid_{code}", "dev", folder)
    if split == "dev":
        rows = _by_hash(rows)
        return Scenario(rows[len(rows) // 3 :], rows[: len(rows) // 3])
    return Scenario(rows, load(f"xsid_{code}", "test", folder))


def negations(split: str, folder: Path | None) -> Scenario:
    """Each negation carries the label that it negates. Like HINT3, they are halved by hash."""
    pairs = (load("negated_banking77", part, folder) for part in ("originals", "negations"))
    rows = _by_hash(Example(new.text, old.intent) for old, new in zip(*pairs, strict=True))
    half = len(rows) // 2
    traffic = rows[:half] if split == "dev" else rows[half:]
    return Scenario(load("banking77", "train", folder), traffic)


def templated_intent() -> list[Example]:
    """A huge generated intent, in the words of a bank's other intents. It is model-written."""
    openings = [
        *("i want to", "i need to", "can i", "how do i", "please help me", "i would like to"),
        *("is it possible to", "can you help me", "help me", "tell me how to"),
    ]
    verbs = ["open", "set up", "start", "apply for", "sign up for", "get"]
    kinds = ["savings", "checking", "joint", "business", "student", "money market", "bank"]
    endings = [
        *("", "today", "at my bank", "online", "with my card", "for my bills", "for my money"),
        *("this month", "please", "with no fees", "at chase"),
    ]
    rows = islice(product(endings, kinds, verbs, openings), _TEMPLATED_ROWS)
    return [
        Example(f"{opening} {verb} a {kind} account {ending}".strip(), "open_account")
        for ending, kind, verb, opening in rows
    ]


def _by_hash(rows: Iterable[Example]) -> list[Example]:
    return sorted(rows, key=lambda row: hashlib.sha256(row.text.encode()).hexdigest())

"""What any bot is sent that is not meant for it: chatter, and requests on other subjects.

Both lists are model-written.
"""

import random
import string
from functools import cache
from importlib.resources import files

# The kinds that a bot may have as intents.
ONE_MEANING = ("greeting", "farewell", "thanks", "yes", "no")
_GIBBERISH_ROWS = 48


@cache
def chatter() -> dict[str, list[str]]:
    """The messages of each kind, such as greetings. Kinds in English are in lower case."""
    lines = (files(__package__) / "chatter.txt").read_text("utf-8").splitlines()
    kinds = zip(lines[::2], lines[1::2], strict=True)
    written = {title.removeprefix("# "): texts.split("|") for title, texts in kinds}
    return written | {"Gibberish": _gibberish()}


@cache
def other_requests() -> list[tuple[str, str]]:
    """Everyday requests, each with its subject: ("cancel my yoga class", "yoga class")."""
    blocks = (files(__package__) / "other_subjects.txt").read_text("utf-8").split("\n\n")
    pairs = ([line.split("|") for line in block.splitlines()] for block in blocks)
    return [
        (frame.format(subject), subject)
        for frames, subjects in pairs
        for frame in frames
        for subject in subjects
    ]


def _gibberish() -> list[str]:
    """What a hand on a keyboard makes. Always the same, so that bundles are repeatable."""
    rng = random.Random(0)
    alphabets = [string.ascii_lowercase, "bcdfghjklmnpqrstvwxz", "asdfghjkl", "qwertyuiop"]

    def word(letters: str) -> str:
        return "".join(rng.choices(letters, k=rng.randint(4, 8)))

    return [
        " ".join(word(alphabets[row % len(alphabets)]) for _ in range(rng.randint(1, 3)))
        for row in range(_GIBBERISH_ROWS)
    ]

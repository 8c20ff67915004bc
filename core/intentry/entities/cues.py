"""What around a mention tells its entity and role: the words beside it, and the intent."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from intentry.entities.phrases import Tokens


class Cues(NamedTuple):
    before: str
    after: str
    intent: str


def cues_at(tokens: Tokens, start: int, end: int, intent: str | None) -> Cues:
    """A text's edge is no cue: nearly anything can stand there. It gives ""."""
    before, after = bisect_right(tokens.ends, start) - 1, bisect_left(tokens.starts, end)
    return Cues(
        f"<{tokens.words[before]}" if before >= 0 else "",
        f">{tokens.words[after]}"
        if after < len(tokens.words) and tokens.words[after].isalpha()
        else "",
        f"@{intent}" if intent else "",
    )


def word_fit(shares: dict[str, float], cues: Cues) -> float:
    """The word before says more than the word after, as in "from Leeds to York"."""
    return 2 * shares.get(cues.before, 0) + shares.get(cues.after, 0)

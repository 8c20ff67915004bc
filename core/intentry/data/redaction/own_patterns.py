"""Patterns that a bot adds to masking, such as its policy numbers."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from intentry.data.redaction.spans import OWN_NAME, OWN_PREFIX, PersonalSpan
from intentry.errors import InputError, LimitError

MOST_PATTERNS = 50
LONGEST_PATTERN = 1000  # characters
# One search by RE2 is linear, but finding every match need not be, so long texts go in windows.
_WINDOW, _OVERLAP = 4000, 1000
_ANCHORED = re.compile(r"^(?:\(\?[a-zA-Z]+\))?(?:\^|\\A)|(?<!\\)(?:\$|\\z)$")


class MaskPatterns:
    """Regular expressions by name. A match of `policy` becomes `[masked:policy]`.

    A pattern with a group named `value` masks only that group.
    """

    def __init__(self, patterns: Mapping[str, str]) -> None:
        if not isinstance(patterns, Mapping):
            raise InputError(
                'Expected masking patterns by name, such as {"policy": "POL-[0-9]+"}, '
                f"but got a {type(patterns).__name__}."
            )
        if len(patterns) > MOST_PATTERNS:
            raise LimitError(
                f"There are {len(patterns)} masking patterns, and the limit is {MOST_PATTERNS}. "
                "Join some with |."
            )
        self._compiled = {name: _compile(name, pattern) for name, pattern in patterns.items()}
        self._sources = dict(patterns)

    def to_dict(self) -> dict[str, str]:
        """What to store as JSON, and to give to the constructor again."""
        return dict(self._sources)

    def __len__(self) -> int:
        return len(self._sources)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MaskPatterns) and self._sources == other._sources

    def __hash__(self) -> int:
        return hash(frozenset(self._sources.items()))

    def __repr__(self) -> str:
        return f"MaskPatterns({self._sources!r})"

    def find(self, text: str) -> Iterator[PersonalSpan]:
        text = text.encode(errors="replace").decode()  # RE2 takes no lone surrogate
        for offset in range(0, max(1, len(text) - _OVERLAP), _WINDOW - _OVERLAP):
            window = text[offset : offset + _WINDOW]
            for name, pattern in self._compiled.items():
                group = pattern.groupindex.get("value", 0)
                for match in pattern.finditer(window):
                    start, end = match.span(group)
                    if start < end:
                        yield PersonalSpan(offset + start, offset + end, OWN_PREFIX + name)


IN_FORCE: ContextVar[MaskPatterns | None] = ContextVar("mask_patterns", default=None)


@contextmanager
def masking_with(patterns: MaskPatterns) -> Iterator[None]:
    """All masking inside the block, however deep, uses a bot's patterns too.

    The outermost block decides, since the service knows of patterns that a model has yet to get.
    """
    outer = IN_FORCE.get()
    with IN_FORCE.set(patterns if outer is None else outer):
        yield


def patterns_by_name(options: Iterable[str]) -> dict[str, str]:
    """Reads NAME=REGEX, as a command or a query gives a pattern."""
    parts = [option.partition("=") for option in options]
    for name, sign, _ in parts:
        if not sign:
            raise InputError(
                f"Expected a masking pattern as NAME=REGEX, such as policy=POL-[0-9]+, "
                f"but got {name!r:.80}."
            )
    return {name: pattern for name, _, pattern in parts}


def overlaid(earlier: Mapping[str, str], later: Mapping[str, str]) -> dict[str, str]:
    """Both sets of patterns, checked. A later one that is empty removes its namesake."""
    both = {**earlier, **later} if isinstance(later, Mapping) else MaskPatterns(later).to_dict()
    return MaskPatterns({name: one for name, one in both.items() if one != ""}).to_dict()


def _compile(name: object, pattern: object) -> Any:
    import re2

    if not isinstance(name, str) or not re.fullmatch(OWN_NAME, name):
        raise InputError(
            f"{name!r} cannot name a masking pattern. Use up to 32 lower-case letters, digits "
            "and underscores, starting with a letter."
        )
    subject = f"The masking pattern {name}"
    if not isinstance(pattern, str):
        raise InputError(f"{subject} must be a string, but is a {type(pattern).__name__}.")
    if len(pattern) > LONGEST_PATTERN:
        raise LimitError(
            f"{subject} has {len(pattern):,} characters, and the limit is {LONGEST_PATTERN:,}."
        )
    if "\0" in pattern:
        raise InputError(rf"{subject} holds a NUL character. Write it as \x00.")
    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(pattern.encode(errors="replace").decode(), options)
    except re2.error as error:
        reason = error.args[0]
        raise InputError(
            f"{subject} is not valid: "
            f"{reason.decode(errors='replace') if isinstance(reason, bytes) else reason}. "
            "Patterns are in RE2's syntax, which has no look-arounds or back-references."
        ) from None
    if compiled.search(""):
        raise InputError(f"{subject} matches an empty text. Use + where it has * or ?.")
    if _ANCHORED.search(pattern):
        raise InputError(
            f"{subject} is tied to the start or end of the text, so it would miss a value inside "
            r"a sentence. Use \b in place of ^ and $."
        )
    return compiled

"""Patterns that a bot adds to masking, such as its policy numbers."""

import re
from collections.abc import Iterator, Mapping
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

"""A bot's regular expressions, run on RE2, which cannot be made to hang."""

import re
from collections.abc import Iterator
from typing import Any

import re2

from intentry.data.annotations import well_formed

_CODE_POINT = re.compile(r"\\(?:u([\da-fA-F]{4})|(Z)|.)")


def for_re2(pattern: str) -> str:
    """The pattern in RE2's spelling. A ValueError says why RE2 cannot run it."""
    spelt = _CODE_POINT.sub(
        lambda escape: rf"\x{{{escape[1]}}}" if escape[1] else r"\z" if escape[2] else escape[0],
        pattern,
    )
    try:
        re2.compile(spelt, _options())
    except re2.error as error:
        cause = error.args[0]
        raise ValueError(
            cause.decode(errors="replace") if isinstance(cause, bytes) else cause
        ) from None
    return spelt


class PatternFinder:
    def __init__(self, patterns: dict[str, list[str]]) -> None:
        self._compiled = [
            (entity, re2.compile(pattern, _options()))
            for entity, some in patterns.items()
            for pattern in some
        ]
        # One pass over the text tells which patterns are worth running.
        together = re2.Set.SearchSet(_options())
        try:
            for _, pattern in self._compiled:
                together.Add(pattern.pattern)
            together.Compile()
            self._together = together
        except re2.error:  # too large for one automaton
            self._together = None

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """The start, end and entity of each match."""
        if not self._compiled:
            return
        text = well_formed(text)
        every = range(len(self._compiled))
        for index in sorted(self._together.Match(text) or ()) if self._together else every:
            entity, pattern = self._compiled[index]
            for match in pattern.finditer(text):
                if words := match[0].strip():
                    start = text.index(words, match.start())
                    yield start, start + len(words), entity


def _options() -> Any:
    options = re2.Options()
    options.case_sensitive = False  # as in Rasa
    options.never_capture = True
    options.log_errors = False
    return options

"""Streams the values of a JSON array or of JSON Lines, a few at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from intentry.data import limits
from intentry.data.files.sources import Source
from intentry.errors import InputError, LimitError

_CHUNK = 1 << 16
_LONGEST_TOKEN = 16  # an error this near the end of a chunk may only mean that more is to come
_NEXT_VALUE = re.compile(r"[^\s,\ufeff]")

# Numbers stay as written: the label 1.10 is not 1.1.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: "")


def json_values(source: Source) -> Iterator[tuple[int, Any]]:
    """Each top-level value, or each item if the file is one array, with its line number."""
    with source.text() as file:
        stream = _Stream(file, source.name)
        if stream.skip_to_value() != "[":
            while stream.skip_to_value():
                yield stream.line, stream.take_value()
            return
        stream.position += 1
        while (first := stream.skip_to_value()) != "]":
            if not first:
                raise stream.malformed("the file ends before its list does")
            yield stream.line, stream.take_value()
        stream.position += 1
        if stream.skip_to_value():
            raise stream.malformed("there is more after the list; JSON Lines takes objects")


class _Stream:
    """Not ijson, which gives no line for a value or an error, and refuses the NaN of pandas."""

    def __init__(self, file: TextIO, name: str) -> None:
        self._file = file
        self._name = name
        self._text = ""
        self._counted_to = 0
        self.position = 0
        self.line = 1

    def skip_to_value(self) -> str:
        """Move to the next value and give its first character, or "" at the end of the file."""
        while not (found := _NEXT_VALUE.search(self._text, self.position)):
            self.position = len(self._text)
            if not self._read_more():
                return ""
        self.position = found.start()
        self._count_lines()
        return found[0]

    def take_value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self.position)
            except RecursionError:
                raise LimitError(
                    f"{self._name}, line {self.line} is nested past the limit for JSON."
                ) from None
            except json.JSONDecodeError as error:
                cut = error.pos > len(self._text) - _LONGEST_TOKEN or "Unterminated" in error.msg
                if not (cut and self._read_more()):
                    self.line += self._text.rstrip().count("\n", self.position, error.pos)
                    raise self.malformed(error.msg.removesuffix(" at")) from None
            else:
                if end < len(self._text) or not self._read_more():  # else a number may go on
                    self.position = end
                    return value

    def malformed(self, cause: str) -> InputError:
        return InputError(f"{self._name}, line {self.line} is not valid JSON: {cause}.")

    def _count_lines(self) -> None:
        self.line += self._text.count("\n", self._counted_to, self.position)
        self._counted_to = self.position

    def _read_more(self) -> bool:
        pending = len(self._text) - self.position
        if pending > limits.MAX_DOCUMENT_CHARACTERS:
            raise LimitError(
                f"{self._name}, line {self.line} starts a JSON value that is over the limit of "
                f"{limits.MAX_DOCUMENT_CHARACTERS:,} characters. Use JSON Lines, or one array."
            )
        # Growing by a factor keeps the re-parsing of one large value linear.
        room = limits.MAX_DOCUMENT_CHARACTERS + 1 - pending
        more = self._file.read(min(room, max(_CHUNK, 3 * pending)))
        if more:
            self._count_lines()
            self._text = self._text[self.position :] + more
            self.position = self._counted_to = 0
        return bool(more)

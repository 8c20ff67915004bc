"""A text file, with the little of it that tells its format."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from intentry.data.columns import plain
from intentry.data.files.json_values import json_values
from intentry.data.files.sources import Source
from intentry.errors import InputError

START_CHARACTERS = 16_384
JSON_SUFFIXES = {".json", ".jsonl", ".ndjson", ".transcript", ".vf"}
TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".parquet"}
DATA_SUFFIXES = {".txt", *TABLE_SUFFIXES, *JSON_SUFFIXES}

_JSON_RECORD = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"[^"]*+"\s*+:')
_JSON_LIST = re.compile(r'\s*+\[\s*+(?:\[\s*+)?(?:"|\]\s*+$)')
_HEADER_WITHIN = 30  # lines
_OUTLINE_DEPTH = 3
_OUTLINE_KEYS = 100  # of each object


@dataclass(frozen=True)
class Document(Source):
    alone: bool = False  # given by itself, so that its name may mean nothing

    @classmethod
    def of(cls, source: Source, alone: bool) -> Document:
        return cls(source.name, source.size, source.opener, source.encoding, alone)

    @property
    def start(self) -> str:
        return self._start if self.alone else self._read_start()  # a folder's would fill memory

    def may_be(self, *suffixes: str) -> bool:
        """Whether the file has one of these extensions, or is alone and could be anything."""
        return self.suffix in suffixes or (self.alone and self.suffix not in DATA_SUFFIXES)

    @cached_property
    def is_json(self) -> bool:
        return (
            self.suffix in JSON_SUFFIXES
            or (self.may_be(*DATA_SUFFIXES) and bool(_JSON_RECORD.match(self.start)))
            or (self.may_be() and bool(_JSON_LIST.match(self.start)))
        )

    @cached_property
    def outline(self) -> dict[str, str]:
        """The dotted keys of the first JSON value, with the start of each that is text.

        A list stands for its first item. Broken JSON has no outline, and fails when it is read.
        """
        with suppress(InputError):
            for _, value in json_values(self) if self.is_json else ():
                return dict(_outline(value, "", _OUTLINE_DEPTH))
        return {}

    def has(self, *keys: str) -> bool:
        return all(key in self.outline for key in keys)

    def has_any(self, *keys: str) -> bool:
        return any(key in self.outline for key in keys)

    def has_header(self, *names: str) -> bool:
        """Whether an early line has these columns, named as `columns.plain` spells them."""
        lines = () if self.is_json else self.start.split("\n")[:_HEADER_WITHIN]
        return any(set(names) <= set(map(plain, re.split(r"[,;\t|]", line))) for line in lines)

    def values(self) -> Iterator[Any]:
        return (value for _, value in json_values(self))

    def object(self) -> dict[str, Any]:
        values = list(islice(self.values(), 2))
        if len(values) != 1 or not isinstance(values[0], dict):
            raise InputError(f"{self.name} should hold one JSON object. Export it again.")
        return values[0]

    @cached_property
    def _start(self) -> str:
        return self._read_start()

    def _read_start(self) -> str:
        with self.text(errors="replace", newline=None) as file:
            return file.read(START_CHARACTERS)


def _outline(value: Any, prefix: str, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, list) and value and prefix:
        value = value[0]
    for key, field in islice(value.items(), _OUTLINE_KEYS) if isinstance(value, dict) else ():
        yield prefix + key, field[:50] if isinstance(field, str) else ""
        if depth > 1:
            yield from _outline(field, f"{prefix}{key}.", depth - 1)

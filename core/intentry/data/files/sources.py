"""One file's bytes and text, wherever the file lies."""

import gzip
import io
import json
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, TextIO

from intentry.data import limits
from intentry.errors import InputError, LimitError, UnclearInputError

BLOCK = 1 << 18

_USUAL_CODE_PAGES = [
    *(f"windows-{number}" for number in (1252, 1250, 1251, 1253, 1254, 1255, 1256)),
    *("shift_jis", "gb18030", "big5", "euc-kr", "macintosh"),
]
_DAMAGE = (
    *(zipfile.BadZipFile, gzip.BadGzipFile, tarfile.TarError, zlib.error),
    *(EOFError, NotImplementedError),  # what zipfile makes of a changed length or flag
)


class UnclearEncodingError(UnclearInputError):
    code = "unclear_encoding"


@dataclass(frozen=True)
class Source:
    """One file. `name` is what messages call it."""

    name: str
    size: int
    opener: Callable[[], IO[bytes]]
    encoding: str | None = None  # None is Unicode: UTF-8, unless the file starts as UTF-16 does

    @classmethod
    def of_file(cls, path: Path, name: str, encoding: str | None) -> Source:
        size = path.stat().st_size
        if size > limits.MAX_FILE_BYTES:
            raise LimitError(
                f"{name} is over the limit of {megabytes(limits.MAX_FILE_BYTES)}. Split it."
            )
        return cls(name, size, lambda: path.open("rb"), encoding)

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as file:
                yield file
        except _DAMAGE as error:
            raise self.damaged(error) from None

    @contextmanager
    def text(self, errors: str = "strict", newline: str | None = "") -> Iterator[TextIO]:
        """The decoded text, by default with its line ends as they are.

        No code page is guessed: one damaged byte makes UTF-8 look like any of them.
        """
        with self.binary() as file:
            encoding = self.encoding or json.detect_encoding(file.read(4))
        with self.binary() as file:
            try:
                text = io.TextIOWrapper(file, encoding, errors, newline)
                yield text
            except UnicodeDecodeError as error:
                offset = file.tell() - len(error.object) + error.start
                raise self._not_text(offset, error.encoding) from None

    def whole_text(self) -> str:
        """The text, with every line end as "\\n"."""
        with self.text(newline=None) as file:
            text = file.read(limits.MAX_DOCUMENT_CHARACTERS + 1)
        if len(text) > limits.MAX_DOCUMENT_CHARACTERS:
            raise LimitError(
                f"{self.name} is over the limit of {limits.MAX_DOCUMENT_CHARACTERS:,} characters "
                "for a file that is parsed whole. Split it, or use CSV or JSON Lines."
            )
        return text

    def lines(self) -> Iterator[str]:
        with self.text() as file:
            read_line = partial(file.readline, limits.MAX_ROW_CHARACTERS + 1)
            for number, line in enumerate(iter(read_line, ""), 1):
                if len(line) > limits.MAX_ROW_CHARACTERS:
                    raise row_too_long(f"{self.name}, line {number}")
                yield line

    def check_unpacked(self, size: int) -> None:
        limit = limits.max_unpacked_bytes(self.size)
        if size > limit:
            raise LimitError(
                f"{self.name} unpacks to more than {megabytes(limit)}, the limit for a packed "
                "file of its size. Give the rows as plain CSV or JSON Lines."
            )

    def damaged(self, cause: object) -> InputError:
        return InputError(f"{self.name} is damaged or cut short ({cause}). Export it again.")

    def _not_text(self, offset: int, codec: str) -> InputError:
        with self.binary() as file:
            starts = range(0, offset, BLOCK)
            line = 1 + sum(file.read(min(BLOCK, offset - at)).count(b"\n") for at in starts)
        return UnclearEncodingError(
            f"{self.name}, line {line} is not text in {(self.encoding or codec).upper()}, at byte "
            f"{offset + 1:,} of the file. If a character is cut there, mend it. Otherwise save the "
            'file as UTF-8 (in Excel, "CSV UTF-8"), or give its code page with --encoding, '
            "such as windows-1252.",
            _USUAL_CODE_PAGES,
        )


def row_too_long(location: str) -> LimitError:
    return LimitError(
        f"{location} is over the limit of {limits.MAX_ROW_CHARACTERS:,} characters a row."
    )


def megabytes(size: int) -> str:
    return f"{size // limits.MEGABYTE:,} MB"

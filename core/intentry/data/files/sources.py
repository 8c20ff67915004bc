"""Gets at the bytes and text of a file, whether it lies in a folder, a zip or a gzip stream."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, TextIO, cast

import charset_normalizer

from intentry.data import limits
from intentry.errors import InputError, LimitError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # in order of preference
_BLOCK = 1 << 18
_NOT_DATA = {"__MACOSX", "node_modules", "venv", "site-packages"}


@dataclass(frozen=True)
class Source:
    """One file. `name` is what messages call it."""

    name: str
    size: int
    opener: Callable[[], IO[bytes]]

    @classmethod
    def of_file(cls, path: Path, name: str) -> Source:
        size = path.stat().st_size
        if size > limits.MAX_FILE_BYTES:
            raise LimitError(
                f"{name} is over the limit of {_megabytes(limits.MAX_FILE_BYTES)}. Split it."
            )
        return cls(name, size, lambda: path.open("rb"))

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as file:
                yield file
        except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise InputError(f"{self.name} is damaged or cut short ({error}).") from None

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        """The decoded text, with its line ends as they are."""
        matches = charset_normalizer.from_bytes(
            self._sample(), cp_isolation=_ENCODINGS, preemptive_behaviour=False, threshold=100
        )
        if not matches:
            raise self.not_text()
        # Not `best()`, which takes a short UTF-8 text such as "€20" for Windows-1252.
        match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding))
        encoding = "utf_8_sig" if match.encoding == "utf_8" else match.encoding
        try:
            with self.binary() as file:
                yield io.TextIOWrapper(file, encoding, newline="")
        except UnicodeDecodeError:
            raise self.not_text() from None

    def not_text(self) -> InputError:
        return InputError(
            f"{self.name} is not text in UTF-8, UTF-16 (with a byte-order mark) or Windows-1252, "
            "or it mixes them. Save it as UTF-8."
        )

    def whole_text(self) -> str:
        with self.text() as file:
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

    def gunzipped(self) -> Source:
        @contextmanager
        def unpack() -> Iterator[gzip.GzipFile]:
            with self.opener() as packed, gzip.open(packed) as file:
                yield file

        opener = cast(Callable[[], IO[bytes]], unpack)
        # gzip does not record its size; a dry run also finds damage before any row is used.
        size = 0
        with Source(self.name, size, opener).binary() as file:
            while block := file.read(_BLOCK):
                size += len(block)
                self.check_unpacked(size)
        return Source(self.name, size, opener)

    def check_unpacked(self, size: int) -> None:
        limit = limits.max_unpacked_bytes(self.size)
        if size > limit:
            raise LimitError(
                f"{self.name} unpacks to more than {_megabytes(limit)}, the limit for a packed "
                "file of its size. Give the rows as plain CSV or JSON Lines."
            )

    def _sample(self) -> bytes:
        """The first block that is not plain ASCII, ending between two characters."""
        with self.binary() as file:
            blocks = iter(partial(file.read, _BLOCK), b"")
            sample = bytearray(next((block for block in blocks if not block.isascii()), b""))
            while _BLOCK <= len(sample) < 2 * _BLOCK and sample[-1] > 127 and (end := file.read(2)):
                sample += end
        return bytes(sample)


def row_too_long(location: str) -> LimitError:
    return LimitError(
        f"{location} is over the limit of {limits.MAX_ROW_CHARACTERS:,} characters a row."
    )


def folder_files(folder: Path) -> list[Source]:
    """The files under a folder, named by their path inside it."""
    paths: list[Path] = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if _may_be_data(name)]
        paths += [Path(parent, name) for name in files if _may_be_data(name)]
        _check_file_count(len(paths), folder.name)
    return [
        Source.of_file(path, path.relative_to(folder).as_posix())
        for path in sorted(paths)
        if path.is_file()
    ]


def zip_files(source: Source, archive: zipfile.ZipFile) -> list[Source]:
    """The files in a zip. They are read in place, never written to disk."""
    members = archive.infolist()
    _check_file_count(len(members), source.name)
    source.check_unpacked(sum(member.file_size for member in members))
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"{source.name} has a password. Unpack it, and give the folder.")
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise InputError(f"{source.name} is packed in a rare way. Unpack it, and give the folder.")
    files = [
        Source(member.filename.replace("\\", "/"), member.file_size, partial(archive.open, member))
        for member in members
        if not member.is_dir()
    ]
    files.sort(key=lambda file: file.name)
    return [file for file in files if all(map(_may_be_data, PurePosixPath(file.name).parts))]


def _may_be_data(name: str) -> bool:
    return not name.startswith((".", "~$")) and name not in _NOT_DATA


def _check_file_count(count: int, name: str) -> None:
    if count > limits.MAX_FILES:
        raise LimitError(f"{name} holds more than the limit of {limits.MAX_FILES:,} files.")


def _megabytes(size: int) -> str:
    return f"{size // limits.MEGABYTE:,} MB"

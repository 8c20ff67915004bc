"""The files in a folder, a zip, a tar archive or a gzip stream."""

import gzip
import os
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, cast

from intentry.data import limits
from intentry.data.files.sources import BLOCK, Source
from intentry.errors import InputError, LimitError

_NOT_DATA = {"__MACOSX", "node_modules", "venv", "site-packages"}

Opener = Callable[[], IO[bytes]]


def folder_files(folder: Path, encoding: str | None) -> list[Source]:
    """The files under a folder, named by their path inside it."""
    paths: list[Path] = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if _may_be_data(name)]
        paths += [Path(parent, name) for name in files if _may_be_data(name)]
        _check_file_count(len(paths), folder.name)
    return [
        Source.of_file(path, path.relative_to(folder).as_posix(), encoding)
        for path in sorted(paths)
        if path.is_file()
    ]


def gunzipped(source: Source) -> Source:
    @contextmanager
    def unpack() -> Iterator[gzip.GzipFile]:
        with source.opener() as packed, gzip.open(packed) as file:
            yield file

    unpacked = replace(source, opener=cast(Opener, unpack))
    # gzip does not record its size; a dry run also finds damage before any row is used.
    size = 0
    with unpacked.binary() as file:
        while block := file.read(BLOCK):
            size += len(block)
            source.check_unpacked(size)
    return replace(unpacked, size=size)


@contextmanager
def zip_files(source: Source) -> Iterator[list[Source]]:
    """The files in a zip. They are read in place, never written to disk."""

    def unpack(member: zipfile.ZipInfo) -> IO[bytes]:
        try:
            return archive.open(member)
        except ValueError as error:
            raise source.damaged(error) from None

    with source.binary() as file:
        try:
            archive = zipfile.ZipFile(file)
        except ValueError as error:  # a name that does not decode, or a seek before the start
            raise source.damaged(error) from None
        members = archive.infolist()
        _check_file_count(len(members), source.name)
        # Seeking to such a place raises an OSError, as if the disk had failed.
        if not all(0 <= member.header_offset < source.size for member in members):
            raise source.damaged("its list of files points outside it")
        if any(member.flag_bits & 1 for member in members):
            raise InputError(f"{source.name} has a password. Unpack it, and give the folder.")
        if {member.compress_type for member in members} - {
            zipfile.ZIP_STORED,
            zipfile.ZIP_DEFLATED,
        }:
            raise InputError(
                f"{source.name} is packed in a rare way. Unpack it, and give the folder."
            )
        files = (one for one in members if not one.filename.endswith(("/", "\\")))
        yield _members(
            source, [(one.filename, one.file_size, partial(unpack, one)) for one in files]
        )


@contextmanager
def tar_files(source: Source) -> Iterator[list[Source]]:
    """The files in a tar archive, read from a private copy since gzip is slow to seek in."""
    with source.binary() as file, tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        copy.seek(0)
        try:
            archive = tarfile.TarFile(fileobj=copy)
            members = list(islice(archive, limits.MAX_FILES + 1))
        except (ValueError, OverflowError, RecursionError) as error:
            raise source.damaged(error) from None
        _check_file_count(len(members), source.name)
        copy.seek(archive.offset)
        if copy.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):  # tarfile just stops there
            raise source.damaged("its list of files breaks off")
        yield _members(
            source,
            [
                (one.name, one.size, cast(Opener, partial(archive.extractfile, one)))
                for one in members
                if one.isfile()
            ],
        )


def _members(archive: Source, members: Iterable[tuple[str, int, Opener]]) -> list[Source]:
    files = [
        Source(name.replace("\\", "/").removeprefix("./"), size, opener, archive.encoding)
        for name, size, opener in members
    ]
    archive.check_unpacked(sum(file.size for file in files))
    files.sort(key=lambda file: file.name)
    return [file for file in files if all(map(_may_be_data, file.path.parts))]


def _may_be_data(name: str) -> bool:
    return not name.startswith((".", "~$")) and name not in _NOT_DATA


def _check_file_count(count: int, name: str) -> None:
    if count > limits.MAX_FILES:
        raise LimitError(f"{name} holds more than the limit of {limits.MAX_FILES:,} files.")

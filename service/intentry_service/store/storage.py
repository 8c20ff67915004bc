"""Files, through fsspec: a local folder or an object store."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from fsspec.core import url_to_fs
from fsspec.implementations.local import LocalFileSystem

from intentry.errors import SetupError


class Storage:
    """Keys are paths with "/". A file appears whole or not at all."""

    def __init__(self, url: str | Path) -> None:
        try:
            # Other processes write here too, so a remembered listing would be wrong.
            self._files, self._root = url_to_fs(str(url), use_listings_cache=False)
        except (ImportError, ValueError) as error:
            raise SetupError(f"The storage URL cannot be used: {error}") from None
        self._local = isinstance(self._files, LocalFileSystem)

    def open(self, key: str) -> IO[bytes]:
        return self._files.open(self._path(key), "rb")

    def read(self, key: str) -> bytes:
        return self._files.cat_file(self._path(key))

    def exists(self, key: str) -> bool:
        return self._files.exists(self._path(key))

    def names(self, folder: str) -> list[str]:
        try:
            paths = self._files.ls(self._path(folder), detail=False)
        except FileNotFoundError:
            return []
        return sorted(path.rstrip("/").rpartition("/")[2] for path in paths)

    @contextmanager
    def create(self, key: str) -> Iterator[IO[bytes]]:
        with self._staged(key) as path, self._files.open(path, "wb") as file:
            yield file
            if self._local:
                file.flush()
                os.fsync(file.fileno())

    def write(self, key: str, content: bytes) -> None:
        with self.create(key) as file:
            file.write(content)

    def upload(self, source: Path, key: str) -> None:
        """`source` must never change afterwards: a local folder may link to it."""
        with self._staged(key) as path:
            if self._local:
                link_or_copy(source, Path(path))
            else:
                self._files.put_file(str(source), path)

    def download(self, key: str, target: Path) -> None:
        """`target` is for reading only: it may be a link to the stored file."""
        if self._local:
            link_or_copy(Path(self._path(key)), target)
        else:
            self._files.get_file(self._path(key), str(target))

    def delete(self, key: str) -> None:
        """Remove a file, or a folder and all in it, if it is there."""
        with suppress(FileNotFoundError):
            self._files.rm(self._path(key), recursive=True)

    @contextmanager
    def _staged(self, key: str) -> Iterator[str]:
        if self._local:
            # Users' messages are in here: only the service's own user may enter.
            Path(self._path(key.partition("/")[0])).mkdir(0o700, parents=True, exist_ok=True)
        self._files.makedirs(self._path(key.rpartition("/")[0]), exist_ok=True)
        staged = f"{key}.{uuid.uuid4().hex}.part"
        try:
            yield self._path(staged)
            self._files.mv(self._path(staged), self._path(key))
        finally:
            self.delete(staged)

    def _path(self, key: str) -> str:
        return f"{self._root}/{key}"


def link_or_copy(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source)
    except OSError:  # another volume, or another user's file
        shutil.copyfile(source, target)

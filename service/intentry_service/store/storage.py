"""Files, through fsspec: a local folder or an object store."""

import errno
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from fsspec.core import url_to_fs
from fsspec.implementations.local import LocalFileSystem

from intentry.errors import SetupError
from intentry_service.settings import DEFAULT_BOT


def bot_prefix(bot: str) -> str:
    """What the keys of a bot's runs and models start with."""
    return "" if bot == DEFAULT_BOT else f"bots/{bot}/"


@contextmanager
def _faults_as_os_errors() -> Iterator[None]:
    """An object store's client has errors of its own for a store that it cannot reach."""
    try:
        yield
    except OSError:
        raise
    except Exception as error:
        raise OSError(errno.EIO, f"it does not answer ({type(error).__name__})") from error


class Storage:
    """Keys are paths with "/". A file appears whole or not at all."""

    def __init__(self, url: str | Path) -> None:
        try:
            # Other processes write here too, so a remembered listing would be wrong.
            self._files, self._root = url_to_fs(str(url), use_listings_cache=False)
        except (ImportError, ValueError) as error:
            raise SetupError(f"The storage URL cannot be used: {error}") from None
        self._local = isinstance(self._files, LocalFileSystem)

    @_faults_as_os_errors()
    def open(self, key: str) -> IO[bytes]:
        return self._files.open(self._path(key), "rb")

    @_faults_as_os_errors()
    def read(self, key: str) -> bytes:
        return self._files.cat_file(self._path(key))

    @_faults_as_os_errors()
    def exists(self, key: str) -> bool:
        return self._files.exists(self._path(key))

    @_faults_as_os_errors()
    def names(self, folder: str) -> list[str]:
        try:
            paths = self._files.ls(self._path(folder), detail=False)
        except FileNotFoundError:
            return []
        return sorted(path.rstrip("/").rpartition("/")[2] for path in paths)

    @contextmanager
    def create(self, key: str) -> Iterator[IO[bytes]]:
        if self._local:  # an object store has no folders
            # Users' messages are in here: only the service's own user may enter.
            Path(self._path(key.partition("/")[0])).mkdir(0o700, parents=True, exist_ok=True)
            Path(self._path(key)).parent.mkdir(parents=True, exist_ok=True)
        staged = f"{key}.{uuid.uuid4().hex}.part"
        try:
            with self._files.open(self._path(staged), "wb") as file:
                yield file
                if self._local:
                    file.flush()
                    os.fsync(file.fileno())
            self._files.mv(self._path(staged), self._path(key))
        finally:
            self.delete(staged)

    def write(self, key: str, content: bytes) -> None:
        with self.create(key) as file:
            file.write(content)

    @_faults_as_os_errors()
    def delete(self, key: str) -> None:
        """Remove a file, or a folder and all in it, if it is there."""
        with suppress(FileNotFoundError):
            self._files.rm(self._path(key), recursive=True)

    @_faults_as_os_errors()
    def local_path(self, key: str, scratch: Path) -> Path:
        """The file on this machine: where it lies, or else downloaded into `scratch`."""
        if self._local:
            return Path(self._path(key))
        self._files.get_file(self._path(key), str(scratch / "download"))
        return scratch / "download"

    def _path(self, key: str) -> str:
        return f"{self._root}/{key}"

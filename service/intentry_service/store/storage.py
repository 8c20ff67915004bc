"""Files, through fsspec: a local folder or an object store."""

import errno
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from fsspec.core import split_protocol, url_to_fs
from fsspec.implementations.local import LocalFileSystem

from intentry.errors import SetupError
from intentry_service.settings import DEFAULT_BOT

UNFINISHED = ".part"  # ends the key of a file that is still being written
# By default s3fs holds ten parts of a file in memory, of 50 MiB each.
_DRIVER_OPTIONS = {"s3": {"max_concurrency": 1}}


def bot_prefix(bot: str) -> str:
    """What the keys of a bot's runs and models start with."""
    return "" if bot == DEFAULT_BOT else f"bots/{bot}/"


class Storage:
    """Keys are paths with "/". A file appears whole or not at all."""

    def __init__(self, url: str | Path) -> None:
        options = _DRIVER_OPTIONS.get(split_protocol(str(url))[0], {})
        try:
            # Other processes write here too, so a remembered listing would be wrong.
            self._files, root = url_to_fs(str(url), use_listings_cache=False, **options)
        except (ImportError, ValueError) as error:
            raise SetupError(f"The storage URL cannot be used: {error}") from None
        self._root = root.rstrip("/")
        # None for an object store.
        self.folder = Path(root) if isinstance(self._files, LocalFileSystem) else None

    def open(self, key: str) -> IO[bytes]:
        with self._faults():
            return self._open(key, "rb")

    def read(self, key: str) -> bytes:
        with self._faults():
            return self._files.cat_file(self._path(key))

    def exists(self, key: str) -> bool:
        with self._faults():
            return self._files.exists(self._path(key))

    def names(self, folder: str) -> list[str]:
        with suppress(FileNotFoundError), self._faults():
            paths = self._files.ls(self._path(folder), detail=False)
            return sorted(path.rstrip("/").rpartition("/")[2] for path in paths)
        return []

    def keys(self, pattern: str) -> list[str]:
        """Of the files that match a glob."""
        with self._faults():
            found = self._files.glob(self._path(pattern), detail=True)
        paths = (path for path, details in found.items() if details["type"] == "file")
        return sorted(path.removeprefix(f"{self._root}/") for path in paths)

    @contextmanager
    def create(self, key: str) -> Iterator[IO[bytes]]:
        if self.folder:  # an object store has no folders
            # Users' messages are in here: only the service's own user may enter.
            (self.folder / key.partition("/")[0]).mkdir(0o700, parents=True, exist_ok=True)
            (self.folder / key).parent.mkdir(parents=True, exist_ok=True)
        staged = f"{key}.{uuid.uuid4().hex}{UNFINISHED}"
        try:
            with self._faults():
                file = self._open(staged, "wb")
            with file:
                yield file
                if self.folder:
                    file.flush()
                    os.fsync(file.fileno())
            with self._faults():
                self._files.mv(self._path(staged), self._path(key))
        except BaseException:
            self.delete(staged)
            raise

    def write(self, key: str, content: bytes) -> None:
        with self.create(key) as file:
            file.write(content)

    def upload(self, source: Path, key: str) -> None:
        """To an object store, where a file is whole once it is there."""
        with self._faults():
            self._files.put_file(str(source), self._path(key))

    def download(self, key: str, target: Path) -> None:
        with self._faults():
            self._files.get_file(self._path(key), str(target))

    def delete(self, key: str) -> None:
        """Remove a file, or a folder and all in it, if it is there."""
        with suppress(FileNotFoundError), self._faults():
            self._files.rm(self._path(key), recursive=True)

    def local_path(self, key: str, scratch: Path) -> Path:
        """The file on this machine: where it lies, or else downloaded into `scratch`."""
        if self.folder:
            return self.folder / key
        self.download(key, scratch / "download")
        return scratch / "download"

    def _open(self, key: str, mode: str) -> IO[bytes]:
        file = self._files.open(self._path(key), mode)
        if not self.folder:
            for method in ("read", "write", "flush", "close"):  # each may be a request
                setattr(file, method, self._faults()(getattr(file, method)))
        return file

    @contextmanager
    def _faults(self) -> Iterator[None]:
        """Whatever an object store's client raises, it is an I/O error that may pass."""
        try:
            yield
        except Exception as error:
            is_told = isinstance(error, OSError) and error.errno == errno.EIO
            if self.folder or is_told or isinstance(error, FileNotFoundError):
                raise
            cause = getattr(error, "strerror", None) or type(error).__name__
            raise OSError(errno.EIO, f"the object store failed ({cause})") from error

    def _path(self, key: str) -> str:
        return f"{self._root}/{key}"

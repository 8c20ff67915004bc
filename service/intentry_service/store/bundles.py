"""One bot's published bundles, in a folder or an object store.

    <storage>/<prefix>models/<version>/    a bundle
    <storage>/weights/<SHA-256>            a file that holds no users' text, once for all bundles

What is published is a copy, so nothing here changes with a file that a user writes to. In a
folder, bundles hold read-only hard links to the shared files. Bundles in an object store are
cached in the data folder, in the same layout, for as long as a process uses them.
"""

import fcntl
import json
import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from intentry.detection.bundle import MANIFEST, NAMER, OF_THE_ENCODER, Bundle, sha256_of
from intentry.detection.manifest import Manifest
from intentry.errors import BundleError
from intentry_service.settings import Settings
from intentry_service.store.storage import Storage

WEIGHTS = "weights"
_VERSION = re.compile(r"\w[\w.+-]{0,99}", re.ASCII)


def is_shared(name: str) -> bool:
    """Whether a bundle's file is kept once, by its hash."""
    return name in OF_THE_ENCODER or _is_namers(name)


class BundleStore:
    def __init__(self, settings: Settings, prefix: str) -> None:
        self._storage = Storage(settings.storage)
        self._root = f"{prefix}models"
        self._remote = self._storage.folder is None
        self._needs_namer = settings.role != "detect"
        top = self._storage.folder or settings.data_dir.absolute() / "model-cache"
        self._weights = top / WEIGHTS
        if not self._remote:
            self._local = top / self._root
        else:
            self._local = top / prefix if self._needs_namer else top / ".detect" / prefix

    def open(self, version: str) -> Bundle:
        """One in an object store is downloaded, and on a /detect replica without its namer."""
        folder = self._local / checked(version)
        if not self._remote:
            return Bundle.open(folder)
        return self._put_in_place(folder, partial(self._download, version))

    def publish(self, bundle: Bundle) -> None:
        """A damaged bundle is refused."""

        def write(name: str, target: Path) -> None:
            bundle.file(name).copy(target)

        def fill(staged: Path) -> None:
            for name, checksum in bundle.manifest.files.items():
                self._place(staged, name, checksum, partial(write, name))
            (bundle.path / MANIFEST).copy(staged / MANIFEST)

        copy = self._put_in_place(self._local / checked(bundle.version), fill)
        if self._remote:
            for name, checksum in copy.manifest.files.items():
                if not is_shared(name):
                    self._storage.upload(copy.path / name, f"{self._root}/{copy.version}/{name}")
                elif not self._storage.exists(key := f"{WEIGHTS}/{checksum}"):
                    self._storage.upload(copy.path / name, key)
            # Last, since it marks an upload as whole.
            self._storage.upload(copy.path / MANIFEST, f"{self._root}/{copy.version}/{MANIFEST}")

    def remove(self, version: str) -> None:
        """Delete a bundle, and the shared files that no other bundle has."""
        with self._spare_folder():
            self._remove_local(self._local / checked(version))
        if self._remote and self._storage.exists(folder := f"{self._root}/{version}"):
            own = self._shared_checksums(f"{folder}/{MANIFEST}")
            self._storage.delete(folder)
            for manifest in manifest_keys(self._storage):
                own -= self._shared_checksums(manifest)
            for checksum in own:
                self._storage.delete(f"{WEIGHTS}/{checked(checksum)}")

    def versions(self) -> list[str]:
        return [key.split("/")[-2] for key in self._storage.keys(f"{self._root}/*/{MANIFEST}")]

    def drop_stale_copies(self) -> None:
        """Delete the cached bundles that no process uses, or that have left the object store."""
        if self._remote:
            for manifest in list(self._local.glob(f"*/{MANIFEST}")):
                is_gone = not self._storage.exists(f"{self._root}/{manifest.parent.name}")
                with self._spare_folder(), suppress(FileNotFoundError):
                    if is_gone or not _is_in_use(manifest):
                        self._remove_local(manifest.parent)

    def unshare(self) -> None:
        """Release 0.1.0 stored hard links to users' files. Put copies in their place."""
        for folder in [manifest.parent for manifest in self._local.glob(f"*/{MANIFEST}")]:
            for path in [one for one in folder.rglob("*") if one.is_file()]:
                if path.stat().st_nlink > 1:
                    with self._spare_folder() as spare:
                        name = path.relative_to(folder).as_posix()
                        self._place(spare, name, sha256_of(path), path.copy)
                        (spare / name).replace(path)

    def _shared_checksums(self, manifest: str) -> set[str]:
        try:
            files = json.loads(self._storage.read(manifest))["files"]
        except FileNotFoundError, ValueError, KeyError:
            return set()
        return {checksum for name, checksum in files.items() if is_shared(name)}

    def _download(self, version: str, folder: Path) -> None:
        def fetch(name: str, checksum: str, target: Path) -> None:
            try:
                self._storage.download(f"{self._root}/{version}/{name}", target)
            except FileNotFoundError:  # release 0.1.0 shared no file, so that is tried first
                self._storage.download(f"{WEIGHTS}/{checksum}", target)

        folder.mkdir()
        try:
            self._storage.download(f"{self._root}/{version}/{MANIFEST}", folder / MANIFEST)
        except FileNotFoundError:
            raise BundleError(f"No model with the version {version} has been published.") from None
        try:
            files = Manifest.model_validate_json((folder / MANIFEST).read_bytes()).files
        except ValidationError:
            files = Bundle.open(folder).manifest.files  # it says what is wrong
        if not self._needs_namer:
            files = {name: checksum for name, checksum in files.items() if not _is_namers(name)}
            fields = json.loads((folder / MANIFEST).read_bytes()) | {"files": files}
            (folder / MANIFEST).write_text(json.dumps(fields), encoding="utf-8")
        for name, checksum in files.items():
            try:
                self._place(folder, name, checksum, partial(fetch, name, checksum))
            except FileNotFoundError:
                raise BundleError(f"The model {version} has lost its {name}.") from None

    def _place(
        self, folder: Path, name: str, checksum: str, write: Callable[[Path], object]
    ) -> None:
        target = folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if is_shared(name):
            shared = self._weights / checked(checksum)
            if not (shared.exists() and sha256_of(shared) == checksum):
                write(target)
                target.chmod(0o400)
                target.replace(shared)
            try:
                target.hardlink_to(shared)
            except OSError:  # a file system without hard links
                shared.replace(target)
        else:
            write(target)

    def _put_in_place(self, folder: Path, fill: Callable[[Path], None]) -> Bundle:
        with self._spare_folder() as spare:
            if not folder.exists():
                fill(spare / folder.name)
                (spare / folder.name).rename(folder)
            bundle = Bundle.open(folder)
            if self._remote:
                _mark_in_use(bundle)
            return bundle

    def _remove_local(self, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        for path in self._weights.glob("[!.]*"):
            if path.stat().st_nlink == 1:
                path.unlink()

    @contextmanager
    def _spare_folder(self) -> Iterator[Path]:
        """An empty folder, with the lock that every change to local bundles takes."""
        self._weights.mkdir(0o700, parents=True, exist_ok=True)
        self._local.mkdir(0o700, parents=True, exist_ok=True)  # bundles hold users' text
        with FileLock(self._weights / ".lock"):
            for left_by_a_kill in self._weights.glob(".part-*"):
                shutil.rmtree(left_by_a_kill)
            with tempfile.TemporaryDirectory(prefix=".part-", dir=self._weights) as spare:
                yield Path(spare)


def manifest_keys(storage: Storage) -> list[str]:
    """Of every bot's bundles."""
    patterns = (f"models/*/{MANIFEST}", f"bots/*/models/*/{MANIFEST}")
    return [key for pattern in patterns for key in storage.keys(pattern)]


def checked(version: str) -> str:
    if not _VERSION.fullmatch(version):
        raise BundleError("A model version is made of letters, digits, dots and dashes.")
    return version


def _is_namers(name: str) -> bool:
    return name.startswith(f"{NAMER}/")


def _mark_in_use(bundle: Bundle) -> None:
    """For all processes to see, until the bundle and every copy of the object have been freed."""
    descriptor = os.open(bundle.path / MANIFEST, os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_SH)
    weakref.finalize(bundle.manifest, os.close, descriptor)


def _is_in_use(manifest: Path) -> bool:
    with manifest.open("r+b") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False

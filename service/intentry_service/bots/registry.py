"""The bundles in shared storage, and the pointer to the promoted one.

    <storage>/models/<version>/            a published bundle
    <storage>/models/<base>.promoted       the version to serve in place of <base>

The base is the model that the server was given. A promotion holds for one base, so a server that
is given a newer model serves that one. The pointer is a file, so /detect needs no database.
"""

import re
import shutil
import tempfile
import uuid
from collections.abc import Callable
from pathlib import Path

import fsspec
from filelock import FileLock
from fsspec.implementations.local import LocalFileSystem

from intentry.detection.bundle import MANIFEST, Bundle, link_or_copy
from intentry.errors import BundleError
from intentry_service.settings import Settings

_VERSION = re.compile(r"\w[\w.+-]{0,99}", re.ASCII)


class Registry:
    def __init__(self, settings: Settings) -> None:
        self._base = settings.model
        self._files, root = fsspec.url_to_fs(settings.storage)
        self._root = f"{root.rstrip('/')}/models"
        self._remote = not isinstance(self._files, LocalFileSystem)
        self._local = settings.data_dir / "model-cache" if self._remote else Path(self._root)

    def base(self) -> Bundle:
        return Bundle.open(self._base)

    def wanted(self) -> Bundle:
        """The bundle that every process should be serving."""
        base = self.base()
        try:
            promoted = self._files.cat_file(self._pointer(base))
        except FileNotFoundError:
            return base
        return self.open(promoted.decode().strip())

    def open(self, version: str) -> Bundle:
        """The base or a published bundle. One in an object store is downloaded once."""
        base = self.base()
        if version == base.version:
            return base
        folder = self._local / _checked(version)
        if self._remote and not folder.exists():
            self._put_in_place(folder, lambda staged: self._download(version, staged))
        return Bundle.open(folder)

    def publish(self, bundle: Bundle) -> None:
        """Make a bundle available to every replica. Nothing serves it until it is promoted."""
        names = [*bundle.manifest.files, MANIFEST]  # the manifest last: it marks an upload as whole

        def link(staged: Path) -> None:
            for name in names:
                link_or_copy(bundle.path / name, staged / name)

        self._put_in_place(self._local / _checked(bundle.version), link)
        if self._remote:
            for name in names:
                self._files.put_file(bundle.path / name, f"{self._root}/{bundle.version}/{name}")

    def promote(self, version: str) -> None:
        """Have every replica serve a published version, or the base. A damaged one is refused."""
        bundle = self.open(version)
        for name in bundle.manifest.files:
            bundle.file(name)
        pointer = self._pointer(self.base())
        staged = f"{pointer}.{uuid.uuid4().hex}"
        self._make_folder()
        self._files.pipe_file(staged, version.encode())
        self._files.mv(staged, pointer)

    def remove(self, version: str) -> None:
        """Delete a published bundle, unless it is the promoted one."""
        if version == self.wanted().version:
            raise BundleError(f"The model {version} is being served. Promote another one first.")
        shutil.rmtree(self._local / _checked(version), ignore_errors=True)
        if self._remote and self._files.exists(f"{self._root}/{version}"):
            self._files.rm(f"{self._root}/{version}", recursive=True)

    def _pointer(self, base: Bundle) -> str:
        return f"{self._root}/{_checked(base.version)}.promoted"

    def _download(self, version: str, folder: Path) -> None:
        self._files.invalidate_cache()
        if not self._files.exists(f"{self._root}/{version}/{MANIFEST}"):
            raise BundleError(f"No model with the version {version} has been published.")
        self._files.get(f"{self._root}/{version}/", str(folder), recursive=True)

    def _make_folder(self) -> None:
        self._local.mkdir(0o700, parents=True, exist_ok=True)  # bundles hold users' text

    def _put_in_place(self, folder: Path, fill: Callable[[Path], None]) -> None:
        self._make_folder()
        with FileLock(self._local / ".lock"), tempfile.TemporaryDirectory(dir=self._local) as spare:
            if not folder.exists():
                staged = Path(spare, folder.name)
                fill(staged)
                staged.rename(folder)


def _checked(version: str) -> str:
    if not _VERSION.fullmatch(version):
        raise BundleError("A model version is made of letters, digits, dots and dashes.")
    return version

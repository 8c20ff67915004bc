"""One bot's published bundles, in a folder or an object store.

    <storage>/<prefix>models/<version>/    a bundle
    <storage>/weights/<SHA-256>            a file of weights, kept once for all bundles

What is published is a copy, so nothing here changes with a file that a user writes to. In a
folder, bundles hold read-only hard links to the weights. Those hold no text of users'.
"""

import json
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import fsspec
from filelock import FileLock
from fsspec.implementations.local import LocalFileSystem

from intentry.detection.bundle import MANIFEST, Bundle, sha256_of
from intentry.errors import BundleError
from intentry_service.settings import Settings

_VERSION = re.compile(r"\w[\w.+-]{0,99}", re.ASCII)
_WEIGHTS = (".onnx", ".bin")


class BundleStore:
    def __init__(self, settings: Settings, prefix: str) -> None:
        self._files, root = fsspec.url_to_fs(settings.storage)
        self._storage = root.rstrip("/")
        self._root = f"{self._storage}/{prefix}models"
        self._remote = not isinstance(self._files, LocalFileSystem)
        cache = settings.data_dir.absolute() / "model-cache"
        self._weights = (cache if self._remote else Path(self._storage)) / "weights"
        self._local = cache / prefix if self._remote else Path(self._root)

    def open(self, version: str) -> Bundle:
        """One in an object store is downloaded once."""
        folder = self._local / checked(version)
        if self._remote and not folder.exists():
            self._put_in_place(folder, lambda staged: self._download(version, staged))
        return Bundle.open(folder)

    def publish(self, bundle: Bundle) -> None:
        """A damaged bundle is refused."""

        def copy(staged: Path) -> None:
            for name, checksum in bundle.manifest.files.items():
                self._place(staged / name, checksum, bundle.file(name).copy)
            (bundle.path / MANIFEST).copy(staged / MANIFEST)

        folder = self._local / checked(bundle.version)
        self._put_in_place(folder, copy)
        if self._remote:
            for name, checksum in bundle.manifest.files.items():
                key = self._key(bundle.version, name, checksum)
                if not (name.endswith(_WEIGHTS) and self._files.exists(key)):
                    self._files.put_file(folder / name, key)
            # Last, since it marks an upload as whole.
            self._files.put_file(folder / MANIFEST, f"{self._root}/{bundle.version}/{MANIFEST}")

    def remove(self, version: str) -> None:
        """Delete a bundle, and the weights that no other bundle has."""
        self._remove_local(checked(version))
        if self._remote and self._files.exists(folder := f"{self._root}/{version}"):
            own = self._checksums(f"{folder}/{MANIFEST}")
            self._files.rm(folder, recursive=True)
            for pattern in ("models/*", "bots/*/models/*"):
                for manifest in self._files.glob(f"{self._storage}/{pattern}/{MANIFEST}"):
                    own -= self._checksums(manifest)
            for checksum in own:
                with suppress(FileNotFoundError):
                    self._files.rm_file(f"{self._storage}/weights/{checksum}")

    def versions(self) -> list[str]:
        self._files.invalidate_cache()
        return [path.split("/")[-2] for path in self._files.glob(f"{self._root}/*/{MANIFEST}")]

    def drop_stale_copies(self) -> None:
        """Delete this machine's copies of bundles that have left the object store."""
        if self._remote:
            for manifest in list(self._local.glob(f"*/{MANIFEST}")):
                version = manifest.parent.name
                self._files.invalidate_cache()
                if not self._files.exists(f"{self._root}/{version}"):
                    self._remove_local(version)

    def unshare(self) -> None:
        """Release 0.1.0 stored hard links to users' files. Put copies in their place."""
        for manifest in self._local.glob(f"*/{MANIFEST}"):
            for path in [one for one in manifest.parent.rglob("*") if one.is_file()]:
                if path.stat().st_nlink > 1:
                    with self._spare_folder() as spare:
                        self._place(spare / path.name, sha256_of(path), path.copy)
                        (spare / path.name).replace(path)

    def _key(self, version: str, name: str, checksum: str) -> str:
        if name.endswith(_WEIGHTS):
            return f"{self._storage}/weights/{checksum}"
        return f"{self._root}/{version}/{name}"

    def _checksums(self, manifest: str) -> set[str]:
        try:
            files = json.loads(self._files.cat_file(manifest))["files"]
        except FileNotFoundError, ValueError, KeyError:
            return set()
        return {checksum for name, checksum in files.items() if name.endswith(_WEIGHTS)}

    def _download(self, version: str, folder: Path) -> None:
        self._files.invalidate_cache()
        if not self._files.exists(f"{self._root}/{version}/{MANIFEST}"):
            raise BundleError(f"No model with the version {version} has been published.")
        self._files.get(f"{self._root}/{version}/", str(folder), recursive=True)
        for name, checksum in json.loads((folder / MANIFEST).read_bytes())["files"].items():
            if not (folder / name).exists():
                fetch = self._fetcher(self._key(version, name, checksum))
                with suppress(FileNotFoundError):  # opening the bundle names what is missing
                    self._place(folder / name, checksum, fetch)

    def _fetcher(self, key: str) -> Callable[[Path], object]:
        return lambda target: self._files.get_file(key, str(target))

    def _place(self, target: Path, checksum: str, write: Callable[[Path], object]) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.name.endswith(_WEIGHTS):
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

    def _put_in_place(self, folder: Path, fill: Callable[[Path], None]) -> None:
        with self._spare_folder() as spare:
            if not folder.exists():
                fill(spare / folder.name)
                (spare / folder.name).rename(folder)

    def _remove_local(self, version: str) -> None:
        with self._spare_folder():
            shutil.rmtree(self._local / version, ignore_errors=True)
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


def checked(version: str) -> str:
    if not _VERSION.fullmatch(version):
        raise BundleError("A model version is made of letters, digits, dots and dashes.")
    return version

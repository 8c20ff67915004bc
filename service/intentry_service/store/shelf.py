"""The models that replicas share, and which of them is promoted. It needs no database."""

import json
import shutil
import tempfile
from pathlib import Path

from intentry.errors import BundleError
from intentry.model.bundle import MANIFEST, Bundle
from intentry.model.manifest import Manifest
from intentry_service.store.storage import Storage


class Shelf:
    """Files are stored by checksum, so models that share FlanT5 hold one copy of it.

    Promotions are recorded under `base`, the version that the service was started with.
    Starting it with another model therefore serves that model.
    """

    def __init__(self, storage: Storage, cache: Path) -> None:
        self._storage = storage
        self._cache = cache

    def promoted(self, base: str) -> str | None:
        """The version to serve; None for `base` itself."""
        promotions = self.promotions(base)
        return promotions[-1] if promotions else None

    def promotions(self, base: str) -> list[str]:
        """The promotions that have not been rolled back, oldest first."""
        try:
            return json.loads(self._storage.read(f"models/promoted/{base}.json"))
        except FileNotFoundError:
            return []

    def set_promotions(self, base: str, versions: list[str]) -> None:
        self._storage.write(f"models/promoted/{base}.json", json.dumps(versions).encode())

    def put(self, bundle: Bundle) -> None:
        if self._storage.exists(_manifest_key(bundle.version)):
            return
        for name, checksum in bundle.manifest.files.items():
            if not self._storage.exists(_file_key(checksum)):
                self._storage.upload(bundle.file(name), _file_key(checksum))
        self._storage.write(_manifest_key(bundle.version), (bundle.path / MANIFEST).read_bytes())

    def fetch(self, version: str) -> Bundle:
        """The bundle, in a local folder."""
        folder = self._cache / version
        if not folder.exists():
            self._cache.mkdir(0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._cache, prefix=".") as scratch:
                staged = Path(scratch, version)
                self._assemble(version, staged)
                try:
                    staged.rename(folder)
                except OSError:
                    if not folder.exists():  # else another process was quicker
                        raise
        return Bundle.open(folder)

    def remove(self, version: str) -> None:
        """Delete a model, and those of its files that no other model has."""
        if self._storage.exists(_manifest_key(version)):
            unshared = self._checksums(version)
            for name in self._storage.names("models/manifests"):
                if name.endswith(".json") and name != f"{version}.json":
                    unshared -= self._checksums(name.removesuffix(".json"))
            self._storage.delete(_manifest_key(version))
            for checksum in unshared:
                self._storage.delete(_file_key(checksum))
        shutil.rmtree(self._cache / version, ignore_errors=True)

    def _checksums(self, version: str) -> set[str]:
        return set(json.loads(self._storage.read(_manifest_key(version)))["files"].values())

    def _assemble(self, version: str, folder: Path) -> None:
        folder.mkdir()
        try:
            self._storage.download(_manifest_key(version), folder / MANIFEST)
            manifest = Manifest.model_validate_json((folder / MANIFEST).read_bytes())
            for name, checksum in manifest.files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                self._storage.download(_file_key(checksum), folder / name)
        except FileNotFoundError:
            raise BundleError(f"The model {version} is not whole in storage. Retrain.") from None
        except ValueError:
            raise BundleError(
                f"The model {version} has a manifest that is damaged, or of a newer format."
            ) from None


def _manifest_key(version: str) -> str:
    return f"models/manifests/{version}.json"


def _file_key(checksum: str) -> str:
    return f"models/files/{checksum}"

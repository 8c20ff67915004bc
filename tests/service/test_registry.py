import shutil
import uuid

import pytest

from intentry.detection.bundle import Bundle
from intentry.errors import BundleError
from intentry_service.bots.registry import Registry
from intentry_service.settings import Settings


@pytest.fixture(params=["folder", "object store"])
def replica(request, small_bundle_path, tmp_path):
    """Makes shelves that share their storage and nothing else."""
    name = uuid.uuid4().hex
    url = str(tmp_path / name) if request.param == "folder" else f"memory://{name}"

    def registry(model=small_bundle_path):
        return Registry(
            Settings(model=model, storage_url=url, data_dir=tmp_path / uuid.uuid4().hex)
        )

    return registry


def test_a_promotion_reaches_other_replicas_and_can_be_undone(replica, bundle_path):
    registry, other, new = replica(), replica(), Bundle.open(bundle_path)
    base = registry.base().version
    registry.publish(new)
    assert other.wanted().version == base
    registry.promote(new.version)
    assert other.wanted().clusters == new.clusters
    assert other.wanted().namer_folder().is_dir()
    with pytest.raises(BundleError, match="being served"):
        registry.remove(new.version)
    registry.promote(base)
    assert other.wanted().version == base
    registry.remove(new.version)
    with pytest.raises(BundleError):
        replica().open(new.version)


def test_a_server_given_another_model_serves_that_one(
    replica, bundle_path, small_bundle_path, tmp_path
):
    promoted = Bundle.open(bundle_path)
    replica().publish(promoted)
    replica().promote(promoted.version)
    manifest = shutil.copytree(small_bundle_path, tmp_path / "newer") / "manifest.json"
    manifest.write_text(manifest.read_text().replace(replica().base().version, "newer"))
    assert replica(manifest.parent).wanted().version == "newer"


def test_a_damaged_bundle_cannot_be_promoted(replica, bundle_path, small_bundle_path, tmp_path):
    copy = shutil.copytree(small_bundle_path, tmp_path / "copy")
    (copy / "calibration.json").write_text("{}")
    registry, damaged = replica(bundle_path), Bundle.open(copy)
    registry.publish(damaged)
    with pytest.raises(BundleError, match=r"calibration\.json does not match"):
        registry.promote(damaged.version)
    assert registry.wanted().version == registry.base().version


@pytest.mark.parametrize("version", ["../model", "/model", "..", "", "a\0"])
def test_a_version_is_never_a_path(replica, version):
    with pytest.raises(BundleError, match="letters, digits"):
        replica().open(version)

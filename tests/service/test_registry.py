import gc
import shutil
import uuid

import pytest

from intentry.detection.bundle import Bundle
from intentry.detection.detector import Detector
from intentry.errors import BundleError
from intentry_service.bots.bot_settings import BotSettings
from intentry_service.bots.registry import Bots, Registry
from intentry_service.errors import ApiError
from intentry_service.settings import Settings


@pytest.fixture(params=["folder", "object store"])
def replica(request, small_bundle_path, tmp_path):
    """Makes registries that share their storage and nothing else."""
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
    with pytest.raises(BundleError, match=r"calibration\.json does not match"):
        registry.publish(damaged)
    registry.publish(Bundle.open(small_bundle_path))
    (registry.open(damaged.version).path / "calibration.json").write_text("{}")
    with pytest.raises(BundleError, match=r"calibration\.json does not match"):
        registry.promote(damaged.version)
    assert registry.wanted().version == registry.base().version


@pytest.mark.parametrize("version", ["../model", "/model", "..", "", "a\0"])
def test_a_version_is_never_a_path(replica, version):
    with pytest.raises(BundleError, match="letters, digits"):
        replica().open(version)


def as_version(bundle_path, folder):
    manifest = shutil.copytree(bundle_path, folder) / "manifest.json"
    manifest.write_text(manifest.read_text().replace(Bundle.open(folder).version, folder.name))
    return Bundle.open(folder)


@pytest.mark.parametrize("spoil", [lambda path: path.write_text("{}"), lambda path: path.unlink()])
def test_a_damaged_promoted_model_gives_way_to_the_one_before(spoil, small_bundle_path, tmp_path):
    settings = Settings(model=small_bundle_path, data_dir=tmp_path)
    running = Registry(settings)
    for version in ("first", "second"):
        running.publish(as_version(small_bundle_path, tmp_path / version))
        running.promote(version)
    spoil(running.wanted().path / "calibration.json")
    assert running.wanted().version == "second"
    restarted = Registry(settings)
    assert restarted.wanted().version == "first"
    assert "calibration.json" in restarted.refused


def test_weights_are_kept_once_and_never_shared_with_a_users_file(
    replica, small_bundle_path, tmp_path
):
    registry, name = replica(), "encoder.int8.onnx"
    first, second = (as_version(small_bundle_path, tmp_path / one) for one in ("first", "second"))
    for bundle in (first, second):
        registry.publish(bundle)
        assert {path.stat().st_nlink for path in bundle.path.iterdir() if path.is_file()} == {1}
    other = replica()
    for shared in (name, "tokenizer.json"):
        assert other.open("first").file(shared).samefile(other.open("second").file(shared))
    assert not other.open("first").file(name).stat().st_mode & 0o222
    registry.remove("first")
    replica().verify("second")
    stored = registry.open("second").file(name)
    weights = next(
        one / "weights" for one in stored.parents if (one / "weights" / ".lock").exists()
    )
    registry.remove("second")
    assert not list(weights.glob("[!.]*"))


def test_a_detect_replica_caches_no_namer_and_only_the_models_in_use(
    s3, bundle_path, small_bundle_path, tmp_path
):
    shared = {"model": None, "storage_url": s3.new_url()}
    worker = Registry(Settings(data_dir=tmp_path / "worker", **shared))
    settings = Settings(data_dir=tmp_path / "detect", role="detect", **shared)
    one, other = Registry(settings), Registry(settings)  # as two processes of one replica

    def cached():
        gc.collect()
        one.store.drop_stale_copies()
        return {path.parent.name for path in settings.data_dir.rglob("manifest.json")}

    worker.publish(as_version(bundle_path, tmp_path / "first"))
    worker.publish(as_version(small_bundle_path, tmp_path / "second"))
    worker.promote("first")
    assert Detector(one.wanted(), "cpu").detect(["where is my order"])
    assert other.wanted().version == "first"
    hashes = Bundle.open(bundle_path).manifest.files
    names = {path.name for path in settings.data_dir.rglob("*")}
    assert names.isdisjoint({"namer", hashes["namer/model.bin"]})

    worker.promote("second")
    assert one.wanted().version == "second"
    assert cached() == {"first", "second"}
    assert other.wanted().version == "second"
    assert cached() == {"second"}
    assert not list(settings.data_dir.rglob(hashes["encoder.int8.onnx"]))
    worker.promote("first")
    assert one.wanted().version == "first"


def test_bots_are_listed_from_storage_and_share_no_model(small_bundle_path, tmp_path):
    settings = Settings(model=small_bundle_path, data_dir=tmp_path)
    worker, front = Bots(settings), Bots(settings)
    before = front.stamp()
    worker.create("shop", BotSettings(retention_days=3))
    assert front.stamp() != before
    assert front.names() == ["default", "shop"]
    assert front.registry("shop").settings().retention_days == 3
    with pytest.raises(ApiError, match="no model yet"):
        front.registry("shop").wanted()
    worker.registry("shop").publish(as_version(small_bundle_path, tmp_path / "own"))
    worker.registry("shop").promote("own")
    assert front.registry("shop").wanted().version == "own"
    with pytest.raises(BundleError):
        front.registry("default").promote("own")
    worker.unlist("shop")
    for name in ("shop", "../bots/default", ""):
        with pytest.raises(ApiError, match="no bot"):
            front.registry(name)

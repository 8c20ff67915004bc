"""Real models, trained once for all tests."""

import os
from importlib.resources import files
from pathlib import Path

import pytest
from filelock import FileLock

from support.loop import retrain_quickly
from support.programs import S3, Postgres

DEMO = Path(str(files("intentry_cli") / "demo_data"))
# The slowest folders, so that none is left to run alone. The first three wait for no other's model.
FIRST = ["catalogue", "review", "training", "service", "operations", "page", "detection", "stored"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """In a parallel run a folder's tests stay together, since they share their servers."""
    order = {name: place for place, name in enumerate(FIRST)}
    items.sort(key=lambda item: order.get(item.path.parent.name, len(order)))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(item.path.parent.name))


def _trained(name, tmp_path_factory, *, with_logs, namer):
    """Set INTENTRY_TEST_BUNDLES to a folder to keep the bundles from one run to the next."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    out = Path(os.environ.get("INTENTRY_TEST_BUNDLES") or shared / "bundles") / name
    out.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(out.with_suffix(".lock")):
        if not out.exists():
            from intentry.data.readers import read_examples, read_logs
            from intentry_training.settings import TrainSettings
            from intentry_training.train import train

            logs = read_logs(DEMO / "logs.csv") if with_logs else None
            train(
                list(read_examples(DEMO / "examples.csv")),
                logs,
                out,
                TrainSettings(namer=namer, calibration_folds=1 if with_logs else 5),
            )
            retrain_quickly(out)
    return out


@pytest.fixture(scope="session")
def s3():
    with S3() as server:
        yield server


@pytest.fixture(scope="session")
def bundle_path(tmp_path_factory):
    """The demo bot, trained with its logs and FlanT5-small."""
    return _trained("demo", tmp_path_factory, with_logs=True, namer="google/flan-t5-small")


@pytest.fixture(scope="session")
def small_bundle_path(tmp_path_factory):
    """The demo bot's labelled examples alone, with no naming model."""
    return _trained("small", tmp_path_factory, with_logs=False, namer=None)


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server

"""Real models, trained once for all tests."""

import os
from importlib.resources import files
from pathlib import Path

import pytest

DEMO = Path(str(files("intentry_cli") / "demo_data"))


def _trained(name, tmp_path_factory, *, with_logs, namer):
    """Set INTENTRY_TEST_BUNDLES to a folder to keep the bundles from one run to the next."""
    kept = os.environ.get("INTENTRY_TEST_BUNDLES")
    out = Path(kept or tmp_path_factory.mktemp("bundles")) / name
    if not out.exists():
        from intentry.data.readers import read_examples, read_logs
        from intentry_training.settings import TrainSettings
        from intentry_training.train import train

        logs = read_logs(DEMO / "logs.csv") if with_logs else []
        train(list(read_examples(DEMO / "examples.csv")), logs, out, TrainSettings(namer=namer))
    return out


@pytest.fixture(scope="session")
def bundle_path(tmp_path_factory):
    """The demo bot, trained with its logs and FlanT5-small."""
    return _trained("demo", tmp_path_factory, with_logs=True, namer="google/flan-t5-small")


@pytest.fixture(scope="session")
def small_bundle_path(tmp_path_factory):
    """The demo bot's labelled examples alone, with no naming model."""
    return _trained("small", tmp_path_factory, with_logs=False, namer=None)

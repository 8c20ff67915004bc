import pytest

from intentry.naming.namer import Namer
from intentry_training.export.frozen import frozen_encoder
from intentry_training.genpint.convert import prepare_namer
from intentry_training.settings import PUBLISHED_ENCODER


@pytest.fixture(scope="session")
def flan_t5_small():
    return prepare_namer("google/flan-t5-small")


@pytest.fixture(scope="session")
def encoder():
    return frozen_encoder(PUBLISHED_ENCODER)


@pytest.fixture(scope="session")
def namer(flan_t5_small, encoder):
    return Namer(flan_t5_small, encoder)

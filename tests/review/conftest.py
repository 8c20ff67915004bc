import pytest

from intentry.data.readers import read_logs
from intentry.detection.detector import Detector
from intentry.discovery.discover import discover
from intentry.naming.namer import Namer
from intentry.review.review_set import make_review_set
from support.loop import DEMO_LOG


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def new_database(request):
    """A function that gives the settings for an empty database of this kind."""
    if request.param == "sqlite":
        return dict
    server = request.getfixturevalue("postgres")
    return lambda: {"database_url": server.new_database()}


@pytest.fixture(scope="session")
def detector(small_bundle_path):
    return Detector.load(small_bundle_path)


@pytest.fixture(scope="session")
def discover_in(detector):
    """Discovery in one process, with no jobs."""
    namer = Namer.from_bundle(detector.bundle, detector.encoder)
    return lambda records, **options: discover(detector, namer, records, **options)


@pytest.fixture(scope="session")
def discovery(discover_in):
    return discover_in(read_logs(DEMO_LOG))


@pytest.fixture(scope="session")
def review_set(discovery):
    return make_review_set(discovery)

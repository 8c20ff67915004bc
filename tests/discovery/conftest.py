import pytest

from intentry.data.readers import read_logs
from intentry.data.records import LogRecord
from intentry.detection.detector import Detector
from intentry.discovery.discover import discover
from intentry.naming.namer import Namer
from intentry_cli.commands.demo import DEMO_DATA


class Bot:
    def __init__(self, path):
        self.detector = Detector.load(path)
        self.namer = Namer.from_bundle(self.detector.bundle, self.detector.encoder)

    def discover(self, rows, **options):
        records = [LogRecord(row) if isinstance(row, str) else row for row in rows]
        return discover(self.detector, self.namer, records, **options)


@pytest.fixture(scope="session")
def bot(small_bundle_path):
    """Has never seen the demo's log."""
    return Bot(small_bundle_path)


@pytest.fixture(scope="session")
def retrained_bot(bundle_path):
    """Was trained with the demo's log, so it has candidates of its own."""
    return Bot(bundle_path)


@pytest.fixture(scope="session")
def demo_log():
    return list(read_logs(DEMO_DATA / "logs.csv"))


@pytest.fixture(scope="session")
def demo_run(bot, demo_log):
    return bot.discover(demo_log)

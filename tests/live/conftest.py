import pytest

from intentry.detection.bundle import Bundle
from intentry.detection.detector import Detector
from intentry.detection.encoder import Encoder
from intentry.detection.remembering_encoder import RememberingEncoder


@pytest.fixture(scope="session")
def detector(bundle_path):
    bundle = Bundle.open(bundle_path)
    return Detector(bundle, encoder=RememberingEncoder(Encoder.from_bundle(bundle)))

import gc
import weakref

import numpy as np

from intentry.detection.bundle import GRAPHS, Bundle
from intentry.detection.encoder import Encoder
from intentry.detection.sessions import open_stages, sharing_weights
from support.variants import variant

TEXTS = ["where is my order", "", "🙂", "I forgot my password " * 50]


def test_bots_trained_apart_share_all_but_their_last_layer(bundle_path, small_bundle_path):
    with sharing_weights():
        one, other = (
            open_stages(it / GRAPHS["cpu"], "cpu") for it in (bundle_path, small_bundle_path)
        )
    assert one[0] is other[0] and one[1] is not other[1]

    last = weakref.ref(one[1])
    del one
    gc.collect()
    assert last() is None


def test_sharing_changes_no_answer(small_bundle_path, tmp_path):
    bundles = [Bundle.open(small_bundle_path), Bundle.open(variant(small_bundle_path, tmp_path, 1))]
    with sharing_weights():
        shared = [Encoder.from_bundle(bundle, "cpu") for bundle in bundles]
    answers = [encoder.encode(TEXTS) for encoder in shared]
    for bundle, got in zip(bundles, answers, strict=True):
        expected = Encoder.from_bundle(bundle, "cpu").encode(TEXTS)
        np.testing.assert_array_equal(got.embeddings, expected.embeddings)
        np.testing.assert_array_equal(got.logits, expected.logits)
    assert not np.array_equal(answers[0].embeddings, answers[1].embeddings)
    assert shared[0].vocabulary is shared[1].vocabulary

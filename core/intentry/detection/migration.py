"""Gives a bundle of format 1 today's head, fitted from its examples. Its files stay as they are."""

import json

from intentry.detection.bundle import CALIBRATION, Bundle
from intentry.detection.calibration import calibrate, usual_floor
from intentry.detection.features import Embed
from intentry.detection.head import Head
from intentry.detection.head_fitting import HeadFit
from intentry.detection.manifest import Calibration

_SEEN_ADVANTAGE = 0.12  # in score, of a left-out example that the encoder was trained on


def fit_format_1(bundle: Bundle, embed: Embed) -> tuple[Head, Calibration]:
    vectors = bundle.vectors
    fit = HeadFit(bundle.intents, bundle.examples, vectors.examples, embed, vectors.strangers)
    fringe = json.loads(bundle.file(CALIBRATION).read_bytes())["candidate_threshold"]
    share = bundle.manifest.settings["reject_share"]
    seen = fit.left_out(example for example in bundle.examples if example.intent)
    unseen = seen._replace(scores=seen.scores - _SEEN_ADVANTAGE)
    known = len(bundle.intents)
    with_log = len(bundle.clusters) > known or bool(len(vectors.strangers))
    floor = usual_floor(vectors.example_clusters, with_log=with_log)
    return fit.head, calibrate(unseen, known, share, fringe, floor)

from dataclasses import replace

import pytest

from intentry.data.readers import read_logs
from intentry.data.records import Example
from intentry.detection.detector import Detector
from intentry.discovery.carried import snapshot_in
from intentry.live.quick_update import quick_update, why_train_fully
from support.loop import DEMO_LOG

LOG = [record.text for record in read_logs(DEMO_LOG)]


def updated(detector, folder, corrections=(), **changes):
    snapshot = snapshot_in(detector.bundle)
    intents = {one.intent: one.intent for one in corrections if one.intent} | snapshot.intents
    examples, texts = [*snapshot.examples, *corrections], [one.text for one in corrections]
    snapshot = replace(snapshot, intents=intents, examples=examples, corrections=texts)
    bundle = quick_update(detector, replace(snapshot, **changes), folder)
    return Detector(bundle, encoder=detector.encoder)


def answers(detector, texts):
    return [result.intent for result in detector.detect(texts)]


def share_kept(before, after):
    return sum(
        a == b for a, b in zip(answers(before, LOG), answers(after, LOG), strict=True)
    ) / len(LOG)


def test_with_no_change_the_answers_hold(detector, tmp_path):
    assert share_kept(detector, updated(detector, tmp_path / "same")) > 0.99


@pytest.mark.parametrize(
    ("text", "intent", "rewordings"),
    [
        (
            "my bell arrived without its screws",
            "report_damaged_item",
            ["the bell arrived without screws", "Hi, my bell came without its screws!"],
        ),
        (
            "can i rent a tandem for the weekend",
            "rent_bike",
            ["could I rent a tandem this weekend", "i'd like to rent a tandem for the weekend"],
        ),
        ("my parcel has arrived", "track_order", []),
        ("cancel my newsletter order", None, ["please cancel the newsletter order"]),
    ],
)
def test_a_correction_reaches_its_rewordings_and_little_else(
    detector, tmp_path, text, intent, rewordings
):
    new = updated(detector, tmp_path / "new", [Example(text, intent)])
    assert set(answers(new, [text, *rewordings])) == {intent}
    assert share_kept(detector, new) > 0.97
    before, after = (one.detect(LOG) for one in (detector, new))
    assert [one.cluster for one in before] == [one.cluster for one in after]


def test_an_update_of_an_update_is_that_of_the_training(detector, tmp_path):
    first = updated(detector, tmp_path / "first", [Example("rent a tandem", "rent_bike")])
    snapshot = snapshot_in(detector.bundle)
    back, same = (
        Detector(quick_update(one, snapshot, tmp_path / name), encoder=detector.encoder)
        for one, name in ((first, "back"), (detector, "same"))
    )
    assert share_kept(same, back) == 1
    assert "rent_bike" in why_train_fully(first.bundle, len(first.bundle.examples))
    assert why_train_fully(back.bundle, len(back.bundle.examples)) is None
    assert "full training" in why_train_fully(back.bundle, 2 * len(back.bundle.examples))


def test_a_removed_intent_is_given_to_no_other(detector, tmp_path):
    snapshot = snapshot_in(detector.bundle)
    gone = [one.text for one in snapshot.examples if one.intent == "opening_hours"]
    examples = [one for one in snapshot.examples if one.intent != "opening_hours"]
    intents = {name: id for name, id in snapshot.intents.items() if name != "opening_hours"}
    new = updated(detector, tmp_path / "new", examples=examples, intents=intents)
    assert answers(new, gone).count(None) >= len(gone) - 1

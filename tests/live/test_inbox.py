import random
from collections import Counter

import pytest

from intentry.data.readers import read_logs
from intentry.live.inbox import Inbox, Message
from intentry.live.quality import DrawnAnswer, live_quality
from support.loop import DEMO_LOG

DAY = 24 * 3600


@pytest.fixture(scope="module")
def messages(detector):
    texts = [detector.mask(record.text) for record in read_logs(DEMO_LOG)]
    texts += [f"{start}is the frame under warranty" for start in ("", "um, ", "hi, ", "ok ") * 3]
    texts += ["thanks"] * 30
    rng = random.Random(0)
    return [
        Message(id, id, text, bool(result.intent), result.familiarity, rng.random())
        for id, (text, result) in enumerate(zip(texts, detector.detect(texts), strict=True))
    ]


def test_every_kind_has_its_turn_and_feedback_comes_first(detector, messages):
    disputed = Message(10**6, 0, "when do you open on sunday", True, 0, 1, "wrong", "check_stock")
    items = Inbox([*messages, disputed], messages).items(detector, 21)
    assert items[0].message == disputed
    kinds = Counter(item.why for item in items)
    assert kinds.keys() == {"wrong", "uncertain", "unanswered", "random"}
    assert kinds["random"] >= 5
    assert len({item.message.text for item in items}) == 21


def test_near_copies_are_one_item_and_courtesies_are_no_gap(detector, messages):
    items = Inbox(messages, []).items(detector, 60)
    (item,) = (one for one in items if "frame under warranty" in one.message.text)
    assert item.count >= 12
    assert "thanks" not in [one.message.text for one in items]


def test_what_is_drawn_does_not_depend_on_the_answers(detector, messages):
    inbox = Inbox(messages, messages)
    drawn = [item.message.draw for item in inbox.items(detector, 40) if item.why == "random"]
    assert drawn == sorted(drawn) and drawn[-1] < 0.1


def test_intervals_hold_the_true_value_when_days_differ():
    """A busy day is four times as large as a quiet one, and less often right."""
    rng, held = random.Random(0), 0
    for _ in range(400):
        answers = [
            DrawnAnswer(day * DAY, "a", "a" if rng.random() < right else None, chance)
            for day, right, chance in ((0, 0.95, 0.4), (1, 0.7, 0.1))
            for _ in range(25)
        ]
        found = live_quality(answers, DAY, 7)
        held += found.overall.precision.low <= 0.75 <= found.overall.precision.high
    assert 0.92 < held / 400 < 0.99
    assert [one.labels for one in found.periods] == [25, 25]


def test_too_few_labels_give_no_figure():
    found = live_quality([DrawnAnswer(0, "a", "a", 1)] * 29, 0, 7)
    assert found.overall.accuracy is None and "too few" in found.note

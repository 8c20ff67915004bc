"""What people really type, to the demo shop and to a bicycle shop with intents for small talk."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import intentry
from intentry.data.records import Example
from intentry.detection.detector import Detector
from intentry.errors import InputError
from intentry_training.api import train

QUICKLY = {"namer": None, "calibration_folds": 1}
SAMPLES = Path(__file__).parent / "samples"
SIGNATURE = (
    "\n\nKind regards,\nJo Bloggs\nSenior Buyer | Acme Ltd\nTel: 020 7946 0123\n\n"
    "This message is confidential. If you are not the intended recipient, please delete it."
)


@pytest.fixture(scope="module", params=["small_bundle_path", "bundle_path"])
def shop(request):
    """Trained without its log, and with it."""
    return Detector.load(request.getfixturevalue(request.param))


def intents(detector, texts, **options):
    return {t: r.intent for t, r in zip(texts, detector.detect(texts, **options), strict=True)}


def test_everyday_replies_get_no_intent(shop):
    replies = [
        *("yes", "no", "yeah sure", "nope, sorry", "ok thanks", "Hannah Whitfield", "NG7 2RD"),
        *("the 14th of August", "8842", "33 Larch Grove, Derby", "07700 900123", "jo@example.com"),
        *("ich möchte ein Fahrrad kaufen", "no tengo ni idea", "[phone]"),
    ]
    assert intents(shop, replies) == dict.fromkeys(replies)
    assert shop.detect(["yes"])[0].reason == "chatter"


def test_a_negated_request_loses_its_intent_and_a_complaint_keeps_it(shop):
    expected = {
        "do not cancel my order": None,
        "no need to reset my password": None,
        "I don't want to return anything": None,
        "I haven't forgotten my password": None,
        "I don't want to return it, where is my parcel": "track_order",
        "My parcel has already arrived.": None,
        "the discount code worked fine": None,
        "I paid, and my card wasn't declined": None,
        "I already know when you open": None,
        "My parcel has arrived. How do I send it back?": "return_item",
        "My order was cancelled unexpectedly": None,
        "my payment was declined, what happened?": "payment_failed",
        "My parcel came today, no need to check.": None,
        "cancel my order, I don't need it": "cancel_order",
        "don't want a bot, get me a human": "talk_to_human",
        "the lamp arrived broken": "report_damaged_item",
        "may I know when you open": "opening_hours",
        "I can't log in": "reset_password",
        "my order hasn't come": "track_order",
        "my card doesn't work at checkout": "payment_failed",
        "I no longer want the order I placed": "cancel_order",
        "I changed my mind, don't send it": "cancel_order",
    }
    assert intents(shop, list(expected)) == expected
    assert shop.detect(["do not cancel my order"])[0].reason == "negated"


@pytest.mark.parametrize(
    "frame",
    [
        "Hi team,\n\n{}" + SIGNATURE,
        "Good morning! Hope you're well. {} Many thanks, Jo",
        "{} My number is 07700 900222",
        "{} You can reach me on jo@example.com",
        "{}\nJo Bloggs\nOffice Manager\nSent from my iPhone",
        "{} 4500123456",
    ],
)
def test_what_surrounds_a_request_changes_nothing(shop, frame):
    requests = ["When are you open?", "Where is my order?", "Who won the match?"]
    framed = shop.detect([frame.format(one) for one in requests])
    assert [replace(one, entities=[]) for one in framed] == shop.detect(requests)


def test_typos_get_the_right_intent(shop):
    expected = {
        "wheres my pakage": "track_order",
        "cancle my ordr": "cancel_order",
        "i forgto my pasword": "reset_password",
        "retrun an itme": "return_item",
    }
    assert intents(shop, list(expected)) == expected


def test_near_topics_get_no_intent_and_new_goods_keep_theirs(shop):
    expected = {
        "cancel my gym membership": None,
        "cancel my dentist appointment": None,
        "where is my cat": None,
        "when does the museum close": None,
        "where is my parcel": "track_order",
        "when will my shoes arrive": "track_order",
        "I want to return the yoga mat": "return_item",
        "my blender arrived broken": "report_damaged_item",
    }
    assert intents(shop, list(expected)) == expected


def test_it_chooses_only_among_the_given_intents(shop):
    among = ["track_order", "opening_hours"]
    tracked, other = shop.detect(["where is my order", "reset my password"], 5, intents=among)
    assert tracked.intent == "track_order"
    assert [one.intent for one in tracked.ranking] == among
    assert (other.status, other.reason) == ("out_of_scope", "other_intent")
    with pytest.raises(InputError, match="no intent 'trak_order'"):
        shop.detect(["hi"], intents=["trak_order"])
    with pytest.raises(InputError, match="list of intents"):
        shop.detect(["hi"], intents=[])


def test_a_floor_takes_away_less_sure_answers(shop):
    [plain] = shop.detect(["agent"])
    [kept] = shop.detect(["agent"], min_confidence=plain.confidence)
    [lost] = shop.detect(["agent"], min_confidence=plain.confidence + 0.01)
    assert kept == plain
    assert (plain.intent, lost.intent, lost.reason) == ("talk_to_human", None, "low_confidence")
    assert lost.ranking == plain.ranking


def test_an_explanation_gives_the_nearest_examples(shop):
    [result] = shop.detect(["please track my package"], explain=True)
    assert (result.examples[0].text, result.examples[0].intent) == (
        "track my package",
        "track_order",
    )
    similarities = [one.similarity for one in result.examples]
    assert similarities == sorted(similarities, reverse=True)
    assert shop.detect(["please track my package"])[0].examples is None


@pytest.fixture(scope="module")
def bike_shops(tmp_path_factory):
    names = ["bike_shop.csv", "bike_shop_lopsided.csv"]
    return {n: train(SAMPLES / n, tmp_path_factory.mktemp("bikes"), **QUICKLY) for n in names}


def test_a_bots_own_small_talk_wins(bike_shops):
    expected = {
        "yup": "affirm",
        "nah mate": "deny",
        "good afternoon": "greet",
        "take care": "goodbye",
        "thank u": "thanks",
        "0161 496 0000": "give_phone",
        "it's jo@example.com": "give_email",
        "John": None,
    }
    assert intents(bike_shops["bike_shop.csv"], list(expected)) == expected


def test_an_intent_about_phones_does_not_take_phone_numbers(tmp_path):
    faults = ["is broken", "is cracked", "is lost", "was stolen", "is dead", "is wet", "is gone"]
    rows = [
        Example(f"my {thing} {one}", "phone_claim")
        for one in faults
        for thing in ("phone", "mobile")
    ]
    rows += list(intentry.read_examples(SAMPLES / "bike_shop.csv"))[66:126]
    expected = {"my phone number is 07700 900123": None, "my phone got smashed": "phone_claim"}
    assert intents(train(rows, tmp_path / "model", **QUICKLY), list(expected)) == expected


def test_the_samples_get_their_answers(bike_shops):
    wrong = []
    for row in map(json.loads, (SAMPLES / "messages.jsonl").read_text("utf-8").splitlines()):
        [result] = bike_shops[row["examples"]].detect([row["text"]])
        got, wanted = result.intent or "no intent", row["should_be"]
        if not (got != wanted[4:] if wanted.startswith("not ") else got in wanted.split(" or ")):
            wrong.append((row["kind"], row["text"], got))
    # Three examples an intent do not always outweigh a template that has the very same words.
    assert [one for one in wrong if one[0] != "lopsided"] == []
    assert len(wrong) <= 3


def test_a_log_does_not_teach_its_own_subjects_as_an_intent(tmp_path):
    things = ["gym membership", "spa day", "car lease", "boiler cover", "wine club", "golf lesson"]
    asks = ["cancel my {}", "please cancel the {}", "I want to cancel my {}", "stop my {} now"]
    strays = [ask.format(thing) for thing in things for ask in asks] + ["don't cancel my order"]
    examples = list(intentry.read_examples(SAMPLES / "bike_shop.csv"))[66:126]
    known = len({one.intent for one in examples})
    # With no cluster of their own, training has to draw them toward a known intent.
    model = train(examples, tmp_path / "model", logs=strays, clusters=known, **QUICKLY)
    alone = train(examples, tmp_path / "alone", **QUICKLY)
    rejected = [text for text, intent in intents(alone, strays).items() if intent is None]
    assert len(rejected) > 15
    assert intents(model, rejected) == dict.fromkeys(rejected)
    assert model.detect(["please cancel my order"])[0].intent == "cancel_order"

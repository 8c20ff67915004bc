"""A Rasa assistant, from its upload to the answers of every interface. It is trained once."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from typer.testing import CliRunner

import intentry
from intentry.discovery.carried import snapshot_in
from intentry_cli.main import app
from intentry_service.settings import Settings
from intentry_service.store.answered import Answered
from intentry_service.store.secret import Secret
from intentry_service.store.storage import Storage
from support import loop
from support.loop import ok
from support.server import Server, wait_for

ASSISTANT = Path(__file__).with_name("assistant")
RASA_PYTHON = os.environ.get("INTENTRY_TEST_RASA_PYTHON")
MESSAGE = "👋 I am jo@example.com, please fix my Seat on Friday"
FOUND = [
    ("email", "jo@example.com", "jo@example.com"),
    ("part", "saddle", "Seat"),
    ("day", "Friday", "Friday"),
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("assistant")
    packed = Path(shutil.make_archive(folder / "assistant", "zip", ASSISTANT))
    with Server(None, folder) as server:
        query = {
            "name": "shop",
            "namer": "none",
            "calibration_folds": 1,
            "mask": "policy=POL-[0-9]+",
        }
        made = ok(server.client.post("/bots", params=query, content=packed.read_bytes()))
        with loop.for_bot(server, "shop") as shop:
            job = loop.ended(shop, made["job"]["id"], "models")
        assert job["state"] == "done", job
        yield server


@pytest.fixture(scope="module")
def bot(server):
    with loop.for_bot(server, "shop") as bot:
        yield bot


@pytest.fixture(scope="module")
def model_path(server):
    return next(server.settings["data_dir"].rglob("entities.json")).parent


def parse(bot, text):
    """As `RasaNLUHttpInterpreter` asks."""
    body = {"text": text, "token": None, "message_id": "b2831e73"}
    return ok(bot.client.post("/model/parse", json=body))


def spelt_out(entities):
    return [(one["entity"], one["value"], MESSAGE[one["start"] : one["end"]]) for one in entities]


def test_every_interface_gives_entities_in_the_callers_text(bot, model_path, tmp_path):
    parsed = parse(bot, MESSAGE)
    assert (parsed["intent"]["name"], spelt_out(parsed["entities"])) == ("book_repair", FOUND)
    [result] = ok(bot.client.post("/detect", json={"text": MESSAGE}))["results"]
    assert spelt_out(result["entities"]) == FOUND
    [own] = intentry.load(model_path).detect([MESSAGE])
    assert [(one.entity, one.value, MESSAGE[one.start : one.end]) for one in own.entities] == FOUND
    (tmp_path / "log.txt").write_text(MESSAGE, "utf-8")
    printed = CliRunner().invoke(app, ["detect", str(model_path), str(tmp_path / "log.txt")])
    assert spelt_out(json.loads(printed.stdout)["entities"]) == FOUND


def test_lookups_and_patterns_reach_the_model(bot):
    found = parse(bot, "where is the mudguard of order bk-99001")["entities"]
    assert [(one["entity"], one["value"]) for one in found] == [
        ("part", "mudguard"),
        ("order_number", "bk-99001"),
    ]


def test_a_button_gives_its_intent_and_entities(bot):
    payload = '/book_repair{"day": "Monday"}'
    parsed = parse(bot, payload)
    assert parsed["intent"] == {"name": "book_repair", "confidence": 1}
    assert [(one["entity"], one["value"]) for one in parsed["entities"]] == [("day", "Monday")]
    assert parse(bot, "/restart")["intent"] == {"name": "restart", "confidence": 1}
    reply = ok(bot.client.post("/detect", json={"texts": [payload, "/restart"]}))
    known, unknown = reply["results"]
    assert (known["intent"], known["confidence"], unknown["intent"]) == ("book_repair", 1, None)
    assert known["entities"][0]["value"] == "Monday"


@pytest.mark.parametrize("text", ["what time do you open", "/faq/hours"])
def test_a_retrieval_intent_comes_with_its_response(bot, text):
    parsed = parse(bot, text)
    assert parsed["intent"]["name"] == "faq"
    assert [one["name"] for one in parsed["intent_ranking"]].count("faq") == 1
    assert parsed["response_selector"]["all_retrieval_intents"] == ["faq"]
    response = parsed["response_selector"]["faq"]["response"]
    assert response["utter_action"] == "utter_faq/hours"
    assert response["responses"] == [{"text": "We are open from nine to five."}]


@pytest.mark.skipif(not RASA_PYTHON, reason="INTENTRY_TEST_RASA_PYTHON names no Python with Rasa")
def test_a_real_assistant_fills_slots_and_answers(server, tmp_path):
    dialogue = {
        "please fix my chain on Friday": ["Booked for Friday."],
        '/book_repair{"day": "Monday"}': ["Booked for Monday."],
        "what time do you open": ["We are open from nine to five."],
        "/faq/address": ["We are at the old mill."],
        "who won the match last night": ["Sorry?"],
    }
    project = shutil.copytree(ASSISTANT, tmp_path / "project")
    script = Path(__file__).with_name("talk_through_rasa.py")
    subprocess.run(
        [RASA_PYTHON, "-I", script, f"{server.url}/bots/shop", *dialogue],
        cwd=project,
        env={"HOME": str(tmp_path), "RASA_TELEMETRY_ENABLED": "false"},
        check=True,
    )
    assert json.loads((project / "answers.json").read_text()) == list(dialogue.values())


def test_a_damaged_zip_fails_its_job_once_and_blocks_no_other(bot, tmp_path):
    whole = Path(shutil.make_archive(tmp_path / "log", "zip", ASSISTANT)).read_bytes()
    damaged = loop.submit(bot, whole[:100] + whole[110:])
    following = loop.submit(bot, whole)
    assert loop.ended(bot, following)["state"] == "done"
    failed = loop.job(bot, damaged)
    assert failed["state"] == "failed" and "damaged or cut short" in failed["error"]
    refused = bot.client.post("/examples/import", content=whole[:100] + whole[110:])
    assert loop.refusal(refused) == (400, "invalid_input")


def test_a_model_hands_its_marks_definitions_and_patterns_to_another_server(model_path, tmp_path):
    assert snapshot_in(intentry.load(model_path).bundle).definitions.responses
    with Server(model_path, tmp_path, role="worker") as other:
        exported = other.client.get("/examples/export?format=rasa").text
        added = {"examples": [{"text": "is POL-77 shipped", "intent": "track_order"}]}
        [example] = ok(other.client.post("/examples", json=added))["examples"]
    assert all(part in exported for part in ("[seat]", "mudguard", "BK-[0-9]{5}", "old mill"))
    assert example["text"] == "is [masked:policy] shipped"


def test_own_patterns_keep_text_out_of_all_that_is_stored(server, bot):
    def phone_found():
        found = parse(bot, "my badge is 415-555-2671")["entities"]
        return any(one["entity"] == "phone-number" for one in found)

    assert phone_found()
    patterns = {"mask_patterns": {"badge": "badge is [0-9-]+", "crate": "CRATE-[A-Z]+"}}
    ok(server.client.patch("/bots/shop", json={"settings": patterns}))
    wait_for(lambda: not phone_found(), "/detect to follow the settings")
    texts = ["where is POL-4471 now", "and CRATE-XYZZY too"]
    run = loop.finished_run(bot, "\n".join(texts).encode())
    stored = bot.client.get(f"/runs/{run}/assignments.csv").text
    assert "[masked:policy]" in stored and "[masked:crate]" in stored
    assert loop.files_with(server, "POL-4471") == loop.files_with(server, "XYZZY") == []


def test_what_is_imported_later_reaches_detect_through_a_quick_update(server, bot):
    def update():
        version = loop.retrained(bot, quick=True, promote=True)["version"]
        wait_for(lambda: ok(bot.client.get("/status"))["model_id"] == version, "the swap")
        return next(path for path in server.settings["data_dir"].rglob(version) if path.is_dir())

    later = """
nlu:
- intent: book_repair
  examples: |
    - the [spokes](part) of frame FRAME-QQ need mending
"""
    ok(bot.client.post("/examples/import?whole=false", content=later))
    update()
    only_definitions = (
        later
        + """
- lookup: colour
  examples: |
    - teal
responses:
  utter_faq/hours:
  - text: We never close.
"""
    )
    ok(bot.client.post("/examples/import?whole=false", content=only_definitions))
    ok(
        server.client.patch(
            "/bots/shop", json={"settings": {"mask_patterns": {"frame": "FRAME-.."}}}
        )
    )
    model = update()

    [result] = ok(bot.client.post("/detect", json={"text": "mend my teal spokes"}))["results"]
    assert [one["value"] for one in result["entities"]] == ["teal", "spokes"]
    response = parse(bot, "when do you open")["response_selector"]["faq"]["response"]
    assert response["responses"] == [{"text": "We never close."}]
    bundle = intentry.load(model).bundle
    assert bundle.mask_patterns.to_dict()["frame"] == "FRAME-.."
    assert not [path for path in model.glob("*.*") if b"FRAME-QQ" in path.read_bytes()]
    assert "[spokes](part) of frame [masked:frame]" in (
        bot.client.get("/examples/export?format=rasa").text
    )


def test_captured_traffic_is_masked_with_the_bots_patterns(server, bot):
    def captured():
        parse(bot, "is POL-9911 in box BOX-ZYZZY")
        return [one["text"] for one in ok(bot.client.get("/traffic"))["messages"]]

    settings = {"capture": True, "mask_patterns": {"box": "BOX-[A-Z]+", "policy": "POL-[0-9]+"}}
    ok(server.client.patch("/bots/shop", json={"settings": settings}))
    assert set(wait_for(captured)) == {"is [masked:policy] in box [masked:box]"}
    assert loop.files_with(server, "ZYZZY") == loop.files_with(server, "POL-9911") == []


def test_a_new_pattern_holds_for_messages_that_were_answered_without_it(server, bot):
    settings = {"capture": True, "mask_patterns": {"locker": "LOCKER-[A-Z]+"}}
    ok(server.client.patch("/bots/shop", json={"settings": settings}))
    row = Answered(time.time(), "open LOCKER-XYLO", None, "v1", None, None, "unfamiliar", 0, 0)
    token = Secret.read(Storage(Settings(data_dir=server.settings["data_dir"]).storage)).token

    sent = server.client.post(
        "/captured", json={"shop": [row]}, headers={"Authorization": f"Bearer {token}"}
    )

    assert sent.status_code == 204
    [stored] = ok(bot.client.get("/traffic?q=open"))["messages"]
    assert stored["text"] == "open [masked:locker]"
    assert loop.files_with(server, "XYLO") == []

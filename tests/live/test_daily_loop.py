"""Capture, feedback, the inbox, quick updates and erasure, through a real server."""

import csv

import pytest

from intentry.catalogue.sameness import masked_key
from support.loop import DEMO_LOG, ended, files_with, finished_run, ok, refusal, retrained
from support.server import Server, wait_for

ADMIN, CLIENT = "admin-key-0123456789", "client-key-0123456789"
AS_BOT = {"Authorization": f"Bearer {CLIENT}"}
WARRANTY = "is the frame still under warranty"


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def server(request, small_bundle_path, tmp_path_factory):
    settings = {"admin_keys": ADMIN, "client_keys": CLIENT, "worker_lease_seconds": 3}
    if request.param == "postgres":
        settings["database_url"] = request.getfixturevalue("postgres").new_database()
    with Server(small_bundle_path, tmp_path_factory.mktemp("loop"), **settings) as server:
        yield server


@pytest.fixture
def shop(server):
    """The bot `default`, capturing. Afterwards it is as it was."""
    configure(server, capture=True)
    yield server
    configure(server, capture=None, capture_days=1e-9, discover_every_days=None)
    wait_for(lambda: not inbox(server)["messages"] or drop_runs(server), "the traffic to expire")
    configure(server, capture_days=None)
    for change in ok(server.client.get("/changes"))["changes"]:
        if change["kind"] == "edit":
            server.client.post(f"/changes/{change['id']}/undo")
    while server.client.post("/models/rollback").is_success:
        pass
    served(server)


def drop_runs(server):
    for run in ok(server.client.get("/discover/jobs"))["jobs"]:
        ended(server, run["id"])
        server.client.delete(f"/runs/{run['id']}").raise_for_status()


def configure(server, **settings):
    ok(server.client.patch("/bots/default", json={"settings": settings}))
    if settings.get("capture"):
        probe = {"text": "a probe", "conversation_id": "probe"}
        wait_for(lambda: ok(server.client.post("/detect", json=probe)) and traffic(server))
        erase(server, conversation_id="probe")


def detect(server, *texts, **options):
    body = {"texts": texts, "capture": False, **options}
    return [one["intent"] for one in ok(server.client.post("/detect", json=body))["results"]]


def say(server, *texts, conversation=None):
    before = server.metric("intentry_captured_messages_total")
    detect(server, *texts, capture=True, conversation_id=conversation)
    wait_for(lambda: server.metric("intentry_captured_messages_total") >= before + len(texts))
    wait_for(lambda: traffic(server))


def traffic(server, **query):
    return ok(server.client.get("/traffic", params={"limit": 1000, **query}))["messages"]


def inbox(server, limit=30):
    return ok(server.client.get("/inbox", params={"limit": limit}))


def item_with(server, words):
    return next((one for one in inbox(server, 200)["items"] if words in one["text"]), None)


def label(server, item, intent, **options):
    return server.client.post(f"/inbox/{item['id']}", json={"intent": intent, **options})


def erase(server, **subject):
    return ok(server.client.post("/traffic/erase", json=subject))


def served(server):
    version = ok(server.client.get("/models"))["current"]
    wait_for(lambda: ok(server.client.get("/status"))["model_id"] == version, "the swap")
    return version


def update(server):
    model = retrained(server, quick=True, promote=True)
    assert model["quick"] and served(server) == model["version"], model["comparison"]
    return model


def demo_texts(name):
    with DEMO_LOG.with_name(name).open(encoding="utf-8") as file:
        return [row["text"] for row in csv.DictReader(file)]


def test_nothing_is_captured_by_default(server):
    detect(server, "where is my order", capture=True)
    configure(server, capture=True)  # what it has sent has arrived by now
    assert not traffic(server)
    assert server.client.post("/captured", json={"default": []}).status_code == 401
    assert refusal(server.client.post("/traffic/discover")) == (409, "no_traffic")


def test_captured_messages_are_masked_and_have_their_answers(shop):
    detect(shop, "only a test")
    say(shop, "where is my order, mail jo@example.com", "thanks", conversation="+14155552671")
    thanks, order = traffic(shop)
    assert (order["text"], order["intent"]) == ("where is my order, mail [email]", "track_order")
    assert (thanks["intent"], thanks["reason"], thanks["model"]) == (None, "chatter", served(shop))
    assert traffic(shop, intent="track_order") == traffic(shop, q="ORDER where") == [order]
    assert not files_with(shop, "jo@example.com") + files_with(shop, "4155552671")


def test_a_correction_goes_live_and_is_taken_back_twice_over(shop):
    others, base = demo_texts("examples.csv"), served(shop)
    before = detect(shop, *others)
    for _ in range(2):
        say(shop, WARRANTY, f"Hi, {WARRANTY}?", f"{WARRANTY} please")
        item = item_with(shop, "warranty")
        assert item["count"] % 3 == 0
        change = ok(label(shop, item, "warranty", create=True, reviewer="A"))["change"]
        assert refusal(label(shop, item, "return_item")) == (409, "conflict")
        assert item_with(shop, "warranty") is None
        assert ok(shop.client.get("/models"))["pending"] == 1

        model = update(shop)
        assert [one["intent"] for one in model["comparison"]["added"]] == ["warranty"]
        assert detect(shop, WARRANTY, "is my frame under warranty?") == ["warranty"] * 2
        assert detect(shop, *others) == before
        listed = ok(shop.client.get("/models"))
        assert listed["pending"] == 0 and "warranty" in listed["full_training"]

        ok(shop.client.post(f"/changes/{change['id']}/undo"))
        assert item_with(shop, "warranty")
        update(shop)
        assert detect(shop, WARRANTY) == [None]
    ok(shop.client.post("/models/rollback"))
    assert served(shop) == model["version"] != base
    assert detect(shop, WARRANTY) == ["warranty"]


def test_feedback_waits_for_a_reviewer(shop):
    text, revision = "i want to send back my order", ok(shop.client.get("/changes"))
    report = {"text": text, "correct": False, "intent": "cancel_order"}
    assert detect(shop, text) == ["return_item"]
    assert shop.client.post("/feedback", json=report, headers=AS_BOT).status_code == 202
    assert ok(shop.client.get("/changes")) == revision
    assert shop.client.post("/feedback", json=report | {"intent": "no_such"}).status_code == 400

    item = inbox(shop)["items"][0]
    assert (item["why"], item["guess"]) == ("wrong", "cancel_order")
    as_bot = shop.client.post(f"/inbox/{item['id']}", json={"intent": None}, headers=AS_BOT)
    assert refusal(as_bot) == (403, "forbidden")
    ok(label(shop, item, item["guess"]))
    update(shop)
    assert detect(shop, text) == ["cancel_order"]

    ok(shop.client.post("/feedback", json=report))
    assert not inbox(shop)["items"]
    ok(shop.client.post("/feedback", json=report | {"intent": "out_of_scope"}))
    ok(label(shop, inbox(shop)["items"][0], None))
    update(shop)
    assert detect(shop, text) == [None]


def test_quality_counts_only_what_was_drawn_and_by_its_answer_then(shop):
    examples = set(map(masked_key, demo_texts("examples.csv")))
    say(shop, *[one for one in demo_texts("logs.csv")[:120] if masked_key(one) not in examples])
    assert "too few" in ok(shop.client.get("/quality"))["note"]
    drawn = []
    while len(drawn) < 30:
        for item in inbox(shop, 50)["items"]:
            if item["why"] == "random" and label(shop, item, None).is_success:
                drawn.append(item["answer"]["intent"])
    quality = ok(shop.client.get("/quality"))
    assert quality["labels"] >= len(drawn) and quality["note"] is None
    figures = quality["overall"]
    assert figures["accuracy"]["value"] == pytest.approx(1 - figures["coverage"]["value"])
    assert figures["coverage"]["low"] < figures["coverage"]["value"] < figures["coverage"]["high"]
    retrained(shop, quick=True, promote=True)
    assert ok(shop.client.get("/quality")) == quality
    wait_for(lambda: shop.metric("intentry_live_labels") == quality["labels"])


def test_an_uploaded_log_feeds_the_inbox_until_its_run_goes(shop):
    run = finished_run(shop, "\n".join(demo_texts("logs.csv")[:60]))
    assert {one["run"] for one in inbox(shop)["items"]} == {run}
    shop.client.delete(f"/runs/{run}").raise_for_status()
    assert not inbox(shop)["items"]


def test_an_erased_conversation_is_in_no_file(shop):
    secret = "my neighbour zebediah borrowed the tandem"
    say(shop, secret, "where is my order", conversation="one")
    say(shop, "where is my order", *demo_texts("logs.csv")[:40], conversation="two")
    configure(shop, discover_every_days=1e-6)
    (run, *_) = wait_for(lambda: ok(shop.client.get("/discover/jobs"))["jobs"], "the schedule")
    configure(shop, discover_every_days=None)
    assert ended(shop, run["id"])["state"] == "done"
    assert secret in shop.client.get(f"/runs/{run['id']}/assignments.csv").text
    ok(label(shop, item_with(shop, "zebediah"), "talk_to_human"))
    ok(shop.client.post("/examples", json={"examples": [{"text": "a b c", "intent": None}]}))
    holding = update(shop)["version"]

    erased = erase(shop, conversation_id="one")
    assert erased == {"messages": 2, "examples": 1, "runs": 1, "models": 1}
    assert len(traffic(shop, q="where is my order")) == 1
    for kind in ("models", "discover"):
        again = ok(shop.client.get(f"/{kind}/jobs"))["jobs"][0]
        assert ended(shop, again["id"], kind)["state"] == "done"
    assert served(shop) != holding and ok(shop.client.get("/models"))["pending"] == 0
    assert not files_with(shop, "zebediah")
    assert erase(shop, text="Where is my ORDER")["messages"] == 1

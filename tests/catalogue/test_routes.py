"""The catalogue's routes and several bots, against one real worker for each database."""

import io
import zipfile

import pytest

from intentry.data.readers import read_examples
from intentry_service.store.jobs import Job, scheduled
from support import loop
from support.loop import DEMO_LOG, decide, finished_run, ok, refusal, view
from support.programs import Postgres
from support.server import Server

ADMIN, SHOP_ADMIN = "an-admin-key-for-tests", "the-shops-own-admin-key"
EXPORT = "text,intent\nwhere is it,track\ntrack my order,track\nstop it,cancel\nhi,out_of_scope\n"


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def worker(request, small_bundle_path, tmp_path_factory):
    settings = {
        "role": "worker",
        "admin_keys": ADMIN,
        "bot_admin_keys": f"shop={SHOP_ADMIN}",
        "bots": f"shop={small_bundle_path}",
    }
    folder = tmp_path_factory.mktemp("catalogue")
    if request.param == "sqlite":
        with Server(small_bundle_path, folder, **settings) as server:
            yield server
        return
    with (
        Postgres() as postgres,
        Server(
            small_bundle_path, folder, database_url=postgres.new_database(), **settings
        ) as server,
    ):
        yield server


@pytest.fixture
def server(worker):
    yield worker
    loop.delete_everything(worker)


@pytest.fixture
def bot(server):
    """A new bot with no model, and a small export."""
    ok(server.client.post("/bots", json={"name": "new"}))
    with loop.for_bot(server, "new") as bot:
        ok(bot.client.post("/examples/import", content=EXPORT))
        yield bot
    server.client.delete("/bots/new").raise_for_status()


def entries(server, **query):
    return {one["name"]: one for one in ok(server.client.get("/intents", params=query))["intents"]}


def examples(server, **query):
    found = ok(server.client.get("/examples", params={"limit": 1000, **query}))["examples"]
    return {one["text"]: one["intent"] for one in found}


def verdicts(server, run):
    return {one["name"]: (one["verdict"], one["target"]) for one in view(server, run)["candidates"]}


def test_a_label_that_was_not_seen_is_not_replaced_and_a_new_intent_is_one_change(bot):
    body = {"examples": [{"text": "Stop it", "intent": "halt"}], "create": True, "replaces": []}
    refused = bot.client.post("/examples", json=body)
    assert refusal(refused) == (409, "already_labelled")
    assert refused.json()["error"]["choices"] == ["cancel"]
    change = ok(bot.client.post("/examples", json=body | {"replaces": ["cancel"]}))["change"]
    assert examples(bot)["stop it"] == "halt"
    ok(bot.client.post(f"/changes/{change['id']}/undo"))
    assert "halt" not in entries(bot)
    body["examples"][0]["intent"] = "two\nlines"
    assert refusal(bot.client.post("/examples", json=body)) == (400, "invalid_input")

    ids = [one["id"] for one in ok(bot.client.get("/examples?intent=track"))["examples"]]
    stale = bot.client.delete("/examples", params={"id": ids, "replaces": "cancel"})
    assert refusal(stale) == (409, "already_labelled")
    change = ok(bot.client.delete("/examples", params={"id": ids, "replaces": "track"}))["change"]
    assert {one["text"] for one in change["texts"]} == {"where is it", "track my order"}
    assert "track" not in examples(bot).values()


def test_examples_are_added_found_relabelled_removed_and_restored(bot):
    odd = "100%_sure\0 '; -- mail jo@example.com"
    body = {"examples": [{"text": odd, "intent": "track"}, {"text": "Stop it!", "intent": None}]}
    reply = ok(bot.client.post("/examples", json={**body, "reviewer": "Ada"}))
    assert "jo@example.com" not in str(reply)
    assert (reply["change"]["reviewer"], reply["change"]["pending"]) == ("Ada", True)
    assert ok(bot.client.post("/examples", json=body))["change"] is None
    assert set(examples(bot, intent="out_of_scope")) == {"hi", "stop it", "Stop it!"}
    assert list(examples(bot, q="ORDER, my")) == ["track my order"]
    assert examples(bot, q="%") == examples(bot, intent="cancel") == {}
    page = ok(bot.client.get("/examples?intent=track&limit=2&offset=1"))
    assert (page["total"], len(page["examples"])) == (3, 2)

    before = examples(bot)
    removal = ok(bot.client.delete(f"/examples/{reply['examples'][1]['id']}"))["change"]
    assert set(examples(bot, intent="out_of_scope")) == {"hi"}
    assert refusal(bot.client.post(f"/changes/{reply['change']['id']}/undo")) == (409, "conflict")
    ok(bot.client.post(f"/changes/{removal['id']}/undo"))
    assert examples(bot) == before
    for path in ("/examples?intent=nobody", "/changes/99", "/intents/nobody"):
        assert refusal(bot.client.get(path)) == (404, "not_found")


def test_intents_are_created_renamed_merged_deleted_and_restored(bot):
    track, cancel = (entries(bot)[name]["id"] for name in ("track", "cancel"))
    assert refusal(bot.client.post("/intents", json={"name": "Track"})) == (400, "invalid_input")
    ok(bot.client.patch(f"/intents/{track}", json={"name": "status", "change": 1}))
    stale = bot.client.patch(f"/intents/{track}", json={"name": "mine", "change": 1})
    assert refusal(stale) == (409, "conflict")
    ok(bot.client.patch(f"/intents/{cancel}", json={"merge_into": track}))
    assert entries(bot, status="intent")["status"]["examples"] == 3
    ok(bot.client.delete(f"/intents/{track}"))
    assert (examples(bot), len(examples(bot, status="set_aside"))) == ({"hi": None}, 3)
    ok(bot.client.post("/intents", json={"name": "status"}))
    taken = bot.client.patch(f"/intents/{track}", json={"status": "intent"})
    assert refusal(taken) == (400, "invalid_input")
    ok(bot.client.patch(f"/intents/{track}", json={"status": "intent", "name": "track"}))
    ok(bot.client.patch(f"/intents/{cancel}", json={"status": "intent"}))
    assert bot.client.get("/examples/export").text.split()[1:4] == [
        "hi,out_of_scope",
        "stop",
        "it,cancel",
    ]


def test_an_import_has_a_preview_flags_two_labels_and_exports_again(bot, tmp_path):
    newer = EXPORT.replace(",track", ",status") + "Stop it!,status\n"
    before = examples(bot)
    preview = ok(bot.client.post("/examples/import?preview=true", content=newer))
    assert (preview["change"], examples(bot)) == (None, before)
    done = ok(bot.client.post("/examples/import", content=newer))
    assert done["report"] == preview["report"]
    assert entries(bot)["track"]["likely_renamed_to"] == entries(bot)["status"]["id"]
    assert examples(bot, conflicts=True) == {"stop it": "cancel", "Stop it!": "status"}
    for format, name in [("csv", "a.csv"), ("rasa", "a.yml"), ("jsonl", "a.jsonl")]:
        content = bot.client.get(f"/examples/export?format={format}").content
        (tmp_path / name).write_bytes(content)
        assert {one.text: one.intent for one in read_examples(tmp_path / name)} == examples(bot)
        assert ok(bot.client.post("/examples/import", content=content))["change"] is None
    ok(bot.client.post(f"/changes/{done['change']['id']}/undo"))
    assert examples(bot) == before
    assert refusal(bot.client.post("/examples/import", content=b"")) == (400, "invalid_input")
    assert not list((bot.settings["data_dir"] / "storage/uploads").iterdir())


def test_decisions_stand_when_the_log_comes_again(server):
    run = finished_run(server)
    first, second, third, fourth, *_ = (one["id"] for one in view(server, run)["candidates"])
    stray, *some = (one for one in loop.messages(server, run, first)[:6])
    ok(decide(server, run, "drop", candidate=first, messages=[stray["id"]]))
    split = ok(decide(server, run, "split", candidate=first, messages=[one["id"] for one in some]))
    ok(decide(server, run, "accept", candidate=split["run"]["candidates"][1]["id"], name="part"))
    ok(decide(server, run, "merge", candidate=second, others=[third]))
    ok(decide(server, run, "accept", candidate=first, name="rest"))
    ok(decide(server, run, "add", candidate=fourth, intent="track_order"))
    accepted = examples(server, source="run")
    assert stray["text"] not in accepted

    again = finished_run(server)
    assert verdicts(server, again) == verdicts(server, run)
    assert not any(one["new_examples"] for one in view(server, again)["candidates"])
    ok(decide(server, again, "accept", candidate=first))
    assert examples(server, source="run") == accepted
    assert refusal(decide(server, again, "accept", candidate=second, name="part"))[0] == 400

    seen = view(server, run)["revision"]
    ok(decide(server, again, "reject", candidate=first))
    assert "rest" not in examples(server).values()
    assert refusal(decide(server, run, "accept", seen, candidate=first)) == (409, "conflict")
    ok(decide(server, again, "add", candidate=second, intent="part"))
    assert verdicts(server, run) == verdicts(server, again)


def test_next_weeks_messages_wait_for_a_reviewer_and_decisions_outlive_their_run(server):
    header, *rows = io.BytesIO(DEMO_LOG.read_bytes())
    run = finished_run(server, b"".join([header, *rows[::2]]))
    gift_cards = loop.candidate_about(server, run, "gift card")
    accepted = ok(decide(server, run, "accept", candidate=gift_cards, name="gift"))["change"]
    first_week = examples(server, intent="gift")
    server.client.delete(f"/runs/{run}").raise_for_status()
    assert [one["name"] for one in entries(server, status="candidate").values()] == []

    later = finished_run(server, b"".join([header, *rows[1::2]]))
    [shown] = (one for one in view(server, later)["candidates"] if one["id"] == gift_cards)
    assert (shown["verdict"], examples(server, intent="gift")) == ("accepted", first_week)
    added = ok(decide(server, later, "add", candidate=gift_cards, intent="gift"))["change"]
    assert (
        len(examples(server, intent="gift"))
        >= len(first_week) + shown["new_examples"]
        > len(first_week)
    )
    assert ok(server.client.get("/changes"))["pending"] == 2
    for id in (added, accepted):
        ok(server.client.post(f"/changes/{id}/undo"))
    assert not examples(server, source="run")
    assert ok(server.client.get("/changes"))["pending"] == 0
    history = ok(server.client.get(f"/runs/{later}/decisions"))["decisions"]
    assert [one["decision"]["action"] for one in history] == ["add", "undo"]
    server.client.delete(f"/runs/{run}?forget=true").raise_for_status()
    assert refusal(server.client.delete(f"/runs/{run}?forget=true")) == (404, "not_found")


def test_nothing_of_one_bot_is_reached_through_another(server):
    key = {"headers": {"Idempotency-Key": "week 10"}}
    run = loop.ended(server, loop.submit(server, **key))["id"]
    candidate = view(server, run)["candidates"][0]["id"]
    change = ok(decide(server, run, "accept", candidate=candidate, name="secret"))["change"]
    example = ok(server.client.get("/examples?intent=secret"))["examples"][0]["id"]
    with loop.for_bot(server, "shop", SHOP_ADMIN) as shop:
        for method, path in [
            ("GET", f"/runs/{run}"),
            ("GET", f"/runs/{run}/assignments.csv"),
            ("GET", f"/discover/jobs/{run}"),
            ("DELETE", f"/discover/jobs/{run}"),
            ("DELETE", f"/runs/{run}"),
            ("DELETE", f"/runs/{run}?forget=true"),
            ("DELETE", f"/intents/{candidate}"),
            ("DELETE", f"/examples/{example}"),
            ("POST", f"/changes/{change}/undo"),
        ]:
            assert refusal(shop.client.request(method, path)) == (404, "not_found"), path
        for path in ("/runs", "/discover/jobs", "/intents", "/changes", "/accepted"):
            assert not {run, "secret"} & set(shop.client.get(path).text.split('"')), path
        own = loop.ended(shop, loop.submit(shop, **key))
        assert own["results"]["run"] == f"/bots/shop/runs/{own['id']}" and own["id"] != run
        assert {verdict for verdict, _ in verdicts(shop, own["id"]).values()} == {"open"}
        assert server.metric("intentry_jobs_total", bot="shop", state="done") == 1
    limited = {"headers": {"Authorization": f"Bearer {SHOP_ADMIN}"}}
    assert [one["name"] for one in ok(server.client.get("/bots", **limited))["bots"]] == ["shop"]
    for method, path in [("GET", "/bots/default"), ("GET", "/bots/none"), ("DELETE", "/bots/shop")]:
        assert server.client.request(method, path, **limited).status_code == 403
    assert examples(server, intent="secret")


def test_a_bot_has_its_own_settings_and_is_deleted_whole(server):
    for name, status in [("../x", 400), ("Shop", 400), ("shop", 409)]:
        assert server.client.post("/bots", json={"name": name}).status_code == status
    assert server.client.post("/bots?name=gone", content=b"no examples").status_code == 400
    ok(server.client.post("/bots", json={"name": "gone", "settings": {"namer": "none"}}))
    changed = ok(server.client.patch("/bots/gone", json={"settings": {"retention_days": 2}}))
    assert (changed["settings"]["namer"], changed["settings"]["retention_days"]) == ("none", 2)
    assert refusal(server.client.post("/bots/gone/name", json={"texts": ["a"]})) == (
        409,
        "no_model",
    )
    ok(server.client.post("/bots/gone/examples/import", content=EXPORT + "a zebra crossing,x\n"))
    server.client.delete("/bots/gone").raise_for_status()
    assert not loop.files_with(server, "a zebra crossing")
    assert refusal(server.client.get("/bots/gone/intents")) == (404, "not_found")
    assert refusal(server.client.delete("/bots/default")) == (409, "conflict")
    ok(server.client.post("/bots", json={"name": "gone"}))
    assert ok(server.client.get("/bots/gone/examples"))["total"] == 0


@pytest.mark.parametrize("kind", ["discover", "retrain"])
def test_a_burst_of_one_bots_jobs_does_not_starve_the_others(kind):
    active = []

    def submit(bot):
        active.append(scheduled(Job(str(len(active)), kind, "", {}, "", bot=bot), active))
        return active[-1]

    def ahead_of(job):
        earlier = active[: active.index(job)]
        return [one.bot for one in earlier if one.lane == job.lane and one.turn <= job.turn]

    for _ in range(10):
        submit("busy")
    assert ahead_of(submit("second")) == ([] if kind == "discover" else ["busy"])
    assert ahead_of(submit("third")).count("busy") <= 1
    assert len({one.lane for one in active if one.bot == "busy"}) == 1


MARKED = """\
nlu:
- intent: track
  examples: |
    - where is it
    - track my order
    - where is the [seat](part:saddle) for POL-1234
- intent: cancel
  examples: |
    - stop it
- lookup: part
  examples: |
    - bell
    - POL-9876
"""


def test_marks_and_definitions_are_masked_exported_and_undone(server, bot):
    def exported():
        return bot.client.get("/examples/export?format=rasa").text

    patterns = {"mask_patterns": {"policy": "POL-[0-9]+"}}
    ok(server.client.patch("/bots/new", json={"settings": patterns}))
    before = exported()
    first = ok(bot.client.post("/examples/import", content=MARKED))["change"]
    after = exported()
    assert "[seat]" in after and "saddle" in after and "- bell" in after and "POL-" not in after
    assert ok(bot.client.post("/examples/import", content=after))["change"] is None
    second = ok(bot.client.post("/examples/import", content=MARKED.replace("bell", "horn")))
    assert second["change"]["pending"] and "- horn" in exported() and "bell" not in exported()
    assert refusal(bot.client.post(f"/changes/{first['id']}/undo")) == (409, "conflict")
    ok(bot.client.post(f"/changes/{second['change']['id']}/undo"))

    relabel = {"examples": [{"text": "where is the seat for POL-5", "intent": "cancel"}]}
    relabelled = ok(bot.client.post("/examples", json=relabel))
    assert relabelled["examples"][0]["text"] == "where is the seat for [masked:policy]"
    ok(bot.client.post(f"/changes/{relabelled['change']['id']}/undo"))
    assert exported() == after
    ok(bot.client.post(f"/changes/{first['id']}/undo"))
    assert exported() == before
    bad = server.client.patch("/bots/new", json={"settings": {"mask_patterns": {"a": "("}}})
    assert refusal(bad) == (400, "invalid_input") and "pattern a is not valid" in bad.text


def test_an_unclear_upload_offers_choices_and_a_damaged_one_blocks_nothing(server):
    def job(content, **query):
        return loop.ended(server, loop.submit(server, content, params=query))

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.write(DEMO_LOG, "log.csv")
    damaged = job(packed.getvalue()[:100] + packed.getvalue()[110:])
    assert (damaged["state"], damaged["problem"]) == ("failed", None)
    assert "damaged" in damaged["error"]

    rows = "Ann,is the café open\nSam,it is\nAnn,thanks\nSam,bye\n"
    log = f"conversation_id,speaker,text\n{''.join(f'1,{row}\n' for row in rows.splitlines())}"
    assert job(log.encode("cp1252"))["problem"]["code"] == "unclear_encoding"
    assert job(log.encode())["problem"] == {"code": "unclear_customer", "choices": ["Ann", "Sam"]}
    done = job(log.encode("cp1252"), encoding="windows-1252", customer="Ann")
    assignments = server.client.get(done["results"]["assignments"]).text
    assert "café" in assignments and "bye" not in assignments
    unnamed = job(b"alpha,beta\n1,where is it\n2,hello\n", text_column="gamma")
    assert unnamed["problem"] == {"code": "unclear_column", "choices": ["alpha", "beta"]}
    wrong = server.client.post("/discover/jobs?encoding=klingon", content=b"hi")
    assert refusal(wrong) == (400, "invalid_input")


def test_an_import_takes_an_encoding_and_offers_columns(bot):
    content = "text,alpha\ncafé hours,hours\n".encode("cp1252")
    error = bot.client.post("/examples/import?encoding=cp1252", content=content).json()["error"]
    assert (error["code"], error["choices"]) == ("unclear_intent_column", ["text", "alpha"])
    ok(bot.client.post("/examples/import?encoding=cp1252&intent_column=alpha", content=content))
    assert list(examples(bot, q="café")) == ["café hours"]

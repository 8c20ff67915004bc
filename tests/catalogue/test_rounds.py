"""The loop's second and later rounds, with real retrainings of the demo shop."""

import json
import shutil

import pytest

from intentry.detection.bundle import Bundle, sha256_of
from intentry.discovery.carried import snapshot_in
from intentry_service.bots.promotions import Models
from intentry_service.bots.registry import Registry
from intentry_service.errors import ApiError
from intentry_service.settings import Settings
from intentry_service.store.database import Database
from support import loop
from support.loop import DEMO_LOG, decide, finished_run, ok, refusal, retrained, view
from support.server import Server, wait_for


def detected(server, texts, version):
    def answers():
        reply = server.client.post("/detect", json={"texts": texts})
        return reply.is_success and reply.json()["model"] == version and reply.json()["results"]

    return wait_for(answers, f"the model {version}")


def texts_of(server, run, candidate):
    return [one["text"] for one in loop.messages(server, run, candidate)]


def test_decisions_reach_each_model_and_leave_it_again(bundle_path, tmp_path):
    with Server(bundle_path, tmp_path) as server:
        base = ok(server.client.get("/models"))["current"]
        run = finished_run(server)
        refunds, gifts, sizes = (
            loop.candidate_about(server, run, word) for word in ("refund", "gift card", "size")
        )
        texts = {id: texts_of(server, run, id) for id in (refunds, gifts, sizes)}
        at_first = detected(server, texts[refunds], base)
        unanswered = [
            text for text, one in zip(texts[refunds], at_first, strict=True) if not one["intent"]
        ]
        assert len(unanswered) >= 15
        found_at_first = view(server, run)["candidates"]
        refund = ok(decide(server, run, "accept", candidate=refunds, name="refund"))["number"]
        ok(decide(server, run, "accept", candidate=gifts, name="gift"))
        ok(decide(server, run, "rename", candidate=sizes, name="my_sizes"))

        first = retrained(server, promote=True)
        assert not first["comparison"]["worse"], first
        assert {one["intent"] for one in first["comparison"]["added"]} == {"refund", "gift"}
        stored = Bundle.open(tmp_path / "data/storage/models" / first["version"])
        learnt = {one.text for one in snapshot_in(stored).examples}
        assert learnt >= {*texts[refunds], *texts[gifts]}
        assert snapshot_in(stored).intents["refund"] == refunds
        assert ok(server.client.get("/models"))["pending"] == 0
        names = {one["candidate"] for one in detected(server, texts[sizes], first["version"])}
        assert "my_sizes" in names

        later = finished_run(server)
        proposed = {one["id"] for one in found_at_first}
        proposed |= {one.id for one in Bundle.open(bundle_path).clusters}
        found_later = {one["id"] for one in view(server, later)["candidates"]}
        assert found_later <= proposed - {refunds, gifts}, "small talk has become a candidate"
        server.client.delete(f"/runs/{later}").raise_for_status()

        def given_an_intent(model):
            assert not model["comparison"]["worse"], model
            return sum(
                bool(one["intent"]) for one in detected(server, unanswered, model["version"])
            )

        ok(decide(server, run, "undo", decision=refund))
        second = retrained(server, promote=True)
        [dropped] = second["comparison"]["dropped"]
        assert (
            dropped["intent"],
            max(dropped["other_model"].items(), key=lambda one: one[1])[0],
        ) == ("refund", "out_of_scope")
        assert given_an_intent(second) <= len(unanswered) // 5

        ok(decide(server, run, "reject", candidate=refunds))
        server.client.delete(f"/runs/{run}").raise_for_status()
        ok(server.client.delete(f"/intents/{gifts}"))
        third = retrained(server, quick=True)
        assert set(third["intents"]) == set(Bundle.open(bundle_path).intents)
        ok(server.client.post(f"/models/{third['version']}/promote", json={"force": True}))
        results = detected(server, unanswered, third["version"])
        assert {one["status"] for one in results} == {"out_of_scope"}

        secret = max(texts[gifts], key=len)
        assert loop.files_with(server, secret)
        server.client.delete(f"/runs/{run}?forget=true").raise_for_status()
        assert [loop.files_with(server, one) for one in (secret, unanswered[0])] == [[], []]
        assert [one["version"] for one in ok(server.client.get("/models"))["models"]] == [base]
        assert detected(server, unanswered, base)


def test_a_bot_starts_from_an_export_or_from_a_log(tmp_path):
    with Server(None, tmp_path) as server:
        assert refusal(server.client.post("/detect", json={"text": "hi"})) == (409, "no_model")
        assert refusal(server.client.post("/models/jobs")) == (409, "nothing_accepted")
        export = DEMO_LOG.with_name("examples.csv").read_bytes().splitlines(keepends=True)
        made = {
            "models": server.client.post(
                "/bots?name=models&namer=none&calibration_folds=1", content=b"".join(export[:46])
            ),
            "discover": server.client.post(
                "/bots?name=discover&namer=none&contains=log",
                content=b"".join(DEMO_LOG.read_bytes().splitlines(keepends=True)[:150]),
            ),
        }
        for kind, reply in made.items():
            with loop.for_bot(server, kind) as bot:
                job = loop.ended(bot, ok(reply)["job"]["id"], kind)
                assert job["state"] == "done", job
                assert detected(bot, ["where is my order"], job["summary"]["model"])
                assert ok(bot.client.get("/intents"))["intents"]
        assert ok(server.client.get("/models"))["models"] == []


def another_version(bundle_path, folder, renames=()):
    """A copy of a bundle, as if it had been trained again from an export with other names."""
    shutil.copytree(bundle_path, folder)
    manifest = json.loads((folder / "manifest.json").read_bytes()) | {"model_version": folder.name}
    for name in ("clusters.json", "examples.jsonl"):
        for old, new in renames:
            (folder / name).write_text((folder / name).read_text().replace(old, new))
        manifest["files"][name] = sha256_of(folder / name)
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


def test_a_new_base_model_is_compared_with_the_last(small_bundle_path, tmp_path):
    model = another_version(small_bundle_path, tmp_path / "model")
    with Server(model, tmp_path, role="worker") as server:
        run = finished_run(server)
        candidate = view(server, run)["candidates"][0]["id"]
        ok(decide(server, run, "add", candidate=candidate, intent="track_order"))
        added = ok(server.client.get("/examples?source=run"))["total"]
        newer = another_version(model, tmp_path / "newer", [("track_order", "order_status")])
        shutil.rmtree(model)
        newer.rename(model)

        assert "track_order" not in server.client.get("/examples/export").text
        entries = {one["name"]: one for one in ok(server.client.get("/intents"))["intents"]}
        old, new = entries["track_order"], entries["order_status"]
        assert (old["set_aside"], old["likely_renamed_to"]) == (added, new["id"])
        merged = server.client.patch(f"/intents/{old['id']}", json={"merge_into": new["id"]})
        assert ok(merged)["made"]["pending"]
        assert ok(server.client.get("/accepted"))["intents"] == [
            {"name": "order_status", "examples": added, "new": False}
        ]


@pytest.mark.parametrize("damage", ["none", "tokenizer.json"])
def test_rollbacks_come_to_an_end_and_pass_over_a_damaged_model(
    damage, small_bundle_path, tmp_path
):
    settings = Settings(model=small_bundle_path, data_dir=tmp_path)
    database = Database(settings)
    database.migrate()
    models, base = Models(database, Registry(settings)), Bundle.open(small_bundle_path).version
    for version in "ab":
        models.publish(
            Bundle.open(another_version(small_bundle_path, tmp_path / version)), None, 0, []
        )
    for version in "aba":
        models.promote(version)
    (tmp_path / "storage/models/a" / damage).unlink(missing_ok=True)

    restarted = Models(database, Registry(settings))
    served = [restarted.served()]
    assert len(restarted.all()) == 3
    with pytest.raises(ApiError, match="none to roll back to"):
        for _ in range(9):
            restarted.roll_back()
            served.append(restarted.served())
    assert served == (["a", "b", "a", base] if damage == "none" else ["b", "b", base])

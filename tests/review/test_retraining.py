"""From a log to a served intent, through the API. tests/page has the loop in a browser."""

import pytest

from intentry.data.records import Example
from intentry.data.writers import write_examples
from intentry.review.comparison import check_answers
from support import loop
from support.loop import decide, ended, finished_run, ok, refusal
from support.server import Server, wait_for
from support.traffic import Traffic

GIFT_CARD = [
    "what is the balance of my gift card please",
    "how much money remains on this gift card",
    "could you check my gift card balance",
    "is there anything left on the gift card I got",
]


def detected(server):
    reply = ok(server.client.post("/detect", json={"text": GIFT_CARD[0]}))
    return reply["model"], reply["results"][0]["intent"]


@pytest.fixture
def server(small_bundle_path, detector, tmp_path):
    """Its test set wants gift cards answered as today, so a model that learns them is worse."""
    test_set = tmp_path / "test.csv"
    answers = [result.intent for result in detector.detect(GIFT_CARD)]
    with test_set.open("w", newline="") as file:
        write_examples(file, map(Example, GIFT_CARD, answers, strict=False), "csv")
    with Server(small_bundle_path, tmp_path, test_set=test_set, workers=2) as server:
        yield server


def test_a_worse_model_is_held_back_and_swaps_fail_no_request(server):
    old, old_intent = detected(server)
    run = finished_run(server)
    gift_cards = loop.candidate_about(server, run, "gift card")
    ok(decide(server, run, "accept", candidate=gift_cards, name="gift_card_balance"))

    (worker,) = server.processes("worker")
    cancelled = ok(server.client.post("/models/jobs"))["id"]
    wait_for(worker.children, "training to start")
    ok(server.client.delete(f"/models/jobs/{cancelled}"))
    wait_for(lambda: not worker.children(), "training to be stopped")

    job = ended(
        server,
        ok(server.client.post("/models/jobs", json={"promote": True, "quick": True}))["id"],
        "models",
    )
    assert job["state"] == "done", job
    new = job["summary"]["model"]
    assert job["summary"] == {"model": new, "held_back": True, "promoted": False}
    newest, _ = ok(server.client.get("/models"))["models"]
    checks = {check["rows"]: check for check in newest["comparison"]["checks"]}
    assert checks["test_set"]["worse"]
    assert checks["accepted"]["new"] > checks["accepted"]["current"] == 0
    assert refusal(server.client.post(f"/models/{new}/promote")) == (409, "held_back")
    assert refusal(server.client.post("/models/rollback")) == (409, "no_earlier_model")
    assert detected(server) == (old, old_intent)

    def served_everywhere(version):
        wait_for(lambda: server.metric("intentry_model_info", version=version) == 2, version)

    with Traffic(lambda: server.url) as traffic:
        ok(server.client.post(f"/models/{new}/promote", json={"force": True}))
        served_everywhere(new)
        traffic.wait_for_more()
        assert detected(server) == (new, "gift_card_balance")
        stale = server.client.post("/models/rollback", json={"current": old})
        assert refusal(stale) == (409, "conflict")
        ok(server.client.post("/models/rollback"))
        served_everywhere(old)
        traffic.wait_for_more()
    assert set(traffic.outcomes) == {(200, old), (200, new)}
    assert detected(server) == (old, old_intent)


@pytest.mark.parametrize(
    ("rows", "lost", "worse"),
    [
        ("settled", range(0, 200, 10), False),
        ("settled", range(0, 200, 9), True),
        ("settled", range(6), True),  # few in all, but most of one intent
        ("test_set", range(0, 200, 100), False),
        ("test_set", range(0, 200, 70), True),
    ],
)
def test_how_much_a_model_may_lose(rows, lost, worse):
    examples = [Example(f"text {n}", f"intent {n // 10}") for n in range(200)]
    check = check_answers(rows, examples, [True] * 200, [n not in lost for n in range(200)])
    assert (check.worse, sum(check.lost.values())) == (worse, len(lost))

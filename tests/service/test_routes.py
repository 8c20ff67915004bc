"""Every route, on the real server and a freshly trained bundle."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from importlib.resources import files

import httpx
import pytest

from intentry.data.readers import read_logs
from intentry.detection.bundle import Bundle
from intentry.detection.detector import Detector
from support.answers import error_of

LOG = [record.text for record in read_logs(files("intentry_cli") / "demo_data" / "logs.csv")]
PARCEL = "where is my order? it has not arrived yet"
GIBBERISH = "qzx vvkj wqpl"


def post(server, path, **body):
    response = server.client.post(path, json=body)
    assert response.status_code == 200, response.text
    return response.json()


def test_detect_answers_one_text(server, bundle_path):
    reply = post(server, "/detect", text=PARCEL, top_k=2)
    (result,) = reply["results"]
    assert reply["model"] == Bundle.open(bundle_path).version
    assert (result["intent"], result["status"]) == ("track_order", "known")
    assert len(result["ranking"]) == 2


def test_detect_gives_what_the_library_gives_whatever_shares_the_queue(server, bundle_path):
    detector = Detector.load(bundle_path)
    texts = [*LOG[:100], "", "🙂", GIBBERISH, "my parcel " * 5000]
    asked = [(texts, 3), ([], 3), *(([text], row % 5) for row, text in enumerate(texts[::4]))]
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda it: post(server, "/detect", texts=it[0], top_k=it[1]), asked)
    statuses = set()
    for (part, top_k), reply in zip(asked, replies, strict=True):
        for got, result in zip(reply["results"], detector.detect(part, top_k), strict=True):
            expected = asdict(result)
            assert [it["intent"] for it in got.pop("ranking")] == [
                it["intent"] for it in expected.pop("ranking")
            ]
            assert got.pop("entities") == expected.pop("entities")
            assert got == pytest.approx(expected, abs=1e-4)
            statuses.add(got["status"])
    assert statuses == {"known", "candidate", "out_of_scope"}


def test_detects_options_give_what_the_library_gives_and_reach_no_other_request(
    server, bundle_path
):
    detector, texts = Detector.load(bundle_path), [PARCEL, *LOG[:12]]
    asked = [{}, {"intents": ["reset_password"]}, {"min_confidence": 1}, {"explain": True}]

    def gist(result):
        examples = [example["text"] for example in result["examples"] or ()]
        return result["intent"], result["reason"], len(result["ranking"]), examples

    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda it: post(server, "/detect", texts=texts, **it), asked * 2)
    answers = [list(map(gist, reply["results"])) for reply in replies]
    expected = [[gist(asdict(one)) for one in detector.detect(texts, **it)] for it in asked]
    assert answers == expected * 2
    assert all(answer != answers[0] for answer in answers[1:4])


def test_detect_processes_load_no_heavy_library(server):
    def loaded(process):
        paths = " ".join(area.path for area in process.memory_maps())
        libraries = ("onnxruntime", "sklearn", "scipy", "faiss", "ctranslate2", "torch")
        return {library for library in libraries if f"/{library}/" in paths}

    assert [loaded(process) for process in server.processes("detect")] == [{"onnxruntime"}] * 2
    (worker,) = server.processes("worker")
    assert "faiss" in loaded(worker) and "torch" not in loaded(worker)


def test_start_up_says_where_each_part_runs(server):
    devices = {}
    for line in server.log.splitlines():
        devices |= json.loads(line).get("devices", {})
    assert devices.keys() == {"detection", "embedding", "search", "naming"}


def test_discover_finds_and_names_new_intents(server):
    reply = post(server, "/discover", texts=LOG, top_k=2)
    assert len(reply["assignments"]) == reply["coverage"]["rows"] == len(LOG)
    assert len(reply["clusters"]) >= 3
    for cluster in reply["clusters"]:
        members = [
            row
            for row in reply["assignments"]
            if (row["status"], row["cluster"]) == ("candidate", cluster["id"])
        ]
        assert cluster["name"] and len(members) == cluster["size"]
        assert all(len(row["nearest"]) == 2 for row in members)


def test_discover_takes_records_and_nothing(server):
    record = {"text": PARCEL, "conversation_id": 7, "thumbs_up": False, "channel": "web"}
    reply = post(server, "/discover", records=[record, {"text": ""}])
    assert [row["intent"] for row in reply["assignments"]] == ["track_order", None]
    assert post(server, "/discover", texts=[])["assignments"] == []


def test_name(server):
    texts = ["do you sell gift cards", "I want to buy a gift card", "how do I get a gift card?"]
    reply = post(server, "/name", texts=texts)
    assert reply.keys() == {"name", "alternatives", "weak"}
    assert "gift" in reply["name"] or "card" in reply["name"]


def test_classify(server):
    reply = post(
        server,
        "/classify",
        texts=["will it rain tomorrow?", "play some jazz"],
        options=["play music", "weather forecast"],
        examples=[{"text": "is it sunny outside", "intent": "weather forecast"}],
    )
    assert [result["intent"] for result in reply["results"]] == ["weather forecast", "play music"]


def test_rasa_parse(server):
    reply = post(server, "/model/parse", text=PARCEL, token=None, message_id="b2831e73")
    assert reply.keys() == {"text", "intent", "entities", "intent_ranking", "response_selector"}
    assert (reply["text"], reply["entities"]) == (PARCEL, [])
    assert reply["intent"] == reply["intent_ranking"][0]
    assert (reply["intent"]["name"], len(reply["intent_ranking"])) == ("track_order", 10)


@pytest.mark.parametrize("text", [GIBBERISH, ""])
def test_rasa_fallback(server, bundle_path, text):
    reply = post(server, "/model/parse", text=text)
    threshold = Bundle.open(bundle_path).read_head()[1].threshold
    assert reply["intent"] == {"name": "nlu_fallback", "confidence": pytest.approx(threshold)}
    assert reply["intent_ranking"][0] == reply["intent"] and len(reply["intent_ranking"]) <= 10


def test_rasa_status_and_version(server, bundle_path):
    assert server.client.get("/status").json() == {
        "model_file": bundle_path.name,
        "model_id": Bundle.open(bundle_path).version,
        "num_active_training_jobs": 0,
        "loaded_models": [Bundle.open(bundle_path).version],
    }
    assert server.client.get("/version").json().keys() >= {"version", "minimum_compatible_version"}


def test_probes(server, bundle_path):
    assert server.client.get("/livez").json() == {"status": "alive"}
    assert server.client.get("/readyz").json()["model"] == Bundle.open(bundle_path).version


@pytest.mark.parametrize("path", ["/detect", "/name"])
def test_json_is_read_as_curl_sends_a_file_from_windows(server, path):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    body = json.dumps({"texts": [PARCEL]}).encode("utf-8-sig")
    response = server.client.post(path, content=body, headers=form)
    assert response.status_code == 200


@pytest.mark.parametrize("path", ["/detect", "/discover", "/name", "/classify", "/model/parse"])
@pytest.mark.parametrize("body", [b'{"texts": ["hi"', b"\xff\xfe{", b"[" * 100_000])
def test_malformed_json(server, path, body):
    assert "JSON" in error_of(server.client.post(path, content=body), 400, "invalid_json")


@pytest.mark.parametrize("path", ["/detect", "/discover", "/name"])
def test_half_of_an_emoji_is_refused_clearly(server, path):
    error_of(server.client.post(path, content=rb'{"texts": ["hi \ud83d"]}'), 400, "invalid_json")


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("/detect", {}, 'either "text" or "texts"'),
        ("/detect", {"text": "a", "texts": ["b"]}, 'either "text" or "texts"'),
        ("/detect", {"message": "hi"}, "message: Extra inputs"),
        ("/detect", {"texts": ["a", 5]}, "texts.1: Input should be a valid string"),
        ("/detect", {"text": "a", "top_k": -1}, "top_k"),
        ("/detect", {"text": "a", "intents": ["trak_order"]}, "no intent 'trak_order'"),
        ("/detect", {"text": "a", "intents": []}, "intents: "),
        ("/detect", {"text": "a", "min_confidence": 80}, "min_confidence: "),
        ("/discover", {"records": [{"txt": "a"}]}, "records.0.text: Field required"),
        ("/name", None, "body: Field required"),
        ("/name", {"texts": []}, "at least 1 item"),
        ("/classify", {"texts": ["a"]}, "options: Field required"),
    ],
)
def test_invalid_input_names_its_cause(server, path, body, cause):
    assert cause in error_of(server.client.post(path, json=body), 400, "invalid_input")


def test_unknown_routes_and_methods(server):
    error_of(server.client.get("/nothing/here"), 404, "not_found")
    for path in ("/detect", "/name"):
        response = server.client.get(path)
        error_of(response, 405, "method_not_allowed")
        assert response.headers["allow"] == "POST"


def test_only_a_busy_process_closes_connections(server):
    with httpx.Client(base_url=server.url, headers=server.client.headers, timeout=60) as client:

        def closes(_):
            reply = client.post("/detect", json={"texts": ["hello"] * 50}).raise_for_status()
            return reply.headers.get("connection") == "close"

        assert not any(map(closes, range(4)))
        with ThreadPoolExecutor(8) as pool:
            assert any(list(pool.map(closes, range(32))))

"""Several bots in one /detect process."""

import shutil
import sys
from pathlib import Path

import pytest

from intentry.detection.bundle import Bundle
from intentry.errors import InputError
from intentry_service.bots.bot_settings import BotSettings
from intentry_service.bots.registry import Bots
from intentry_service.settings import Settings
from support.answers import error_of
from support.server import Server, free_port, wait_for
from support.variants import variant

HELLO = {"text": "where is my order"}
SHOP_KEY, SHOP_ADMIN_KEY = "shop-key-0123456789", "shop-admin-key-0123456789"


@pytest.fixture(scope="module")
def several(small_bundle_path, tmp_path_factory):
    """No default model; `shop` and `bank`, and `broken`, whose model is damaged from the start."""
    folder, port = tmp_path_factory.mktemp("several"), free_port()
    command = [Path(sys.executable).with_name("intentry"), "serve", "--port", port]
    for seed, name in enumerate(["shop", "bank", "broken"]):
        variant(small_bundle_path, folder / f"{name},model", seed)
        command += ["--bot", f"{name}={name},model"]
    (folder / "broken,model" / "encoder.int8.onnx").write_bytes(b"spoilt")
    settings = {
        "role": "detect",
        "storage_url": "relative/storage",
        "admin_keys": "admin-key-0123456789",
        "bot_client_keys": f"shop={SHOP_KEY}",
        "bot_admin_keys": f"shop={SHOP_ADMIN_KEY}",
    }
    with Server("", folder, command=command, port=port, **settings) as server:
        yield server


def detect(server, bot, key=None):
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    return server.client.post(f"/bots/{bot}/detect", json=HELLO, headers=headers)


def test_each_bot_answers_with_its_own_model(several):
    for bot, version in (("shop", "variant-0"), ("bank", "variant-1")):
        before = several.metric("intentry_results_total", bot=bot)
        assert detect(several, bot).json()["model"] == version
        assert several.client.get(f"/bots/{bot}/status").json()["model_id"] == version
        parsed = several.client.post(f"/bots/{bot}/model/parse", json=HELLO).json()
        assert parsed["intent"]["name"] == "track_order"
        assert several.metric("intentry_results_total", bot=bot) == before + 2
        assert several.metric("intentry_model_info", bot=bot, version=version) == 1
        assert several.metric("intentry_requests_total", bot=bot, route="/status") == 1


def test_a_bot_with_no_model_or_a_damaged_one_hurts_no_other(several):
    assert "no model yet" in error_of(several.client.post("/detect", json=HELLO), 409, "no_model")
    error_of(detect(several, "broken"), 409, "bad_bundle")
    assert several.metric("intentry_model_refused") == 1
    assert several.metric("intentry_model_refused", bot="broken") == 1
    assert several.client.get("/readyz").json() == {"status": "ready"}


def test_unknown_bots_get_404_and_no_metrics(several):
    for name in ("zanzibar", "SHOP", "%2e%2e", "shop%0A"):
        assert "There is no bot" in error_of(detect(several, name), 404, "not_found")
    error_of(several.client.get("/bots/shop/metrics"), 404, "not_found")
    error_of(several.client.post("/bots/shop/bots/bank/detect", json=HELLO), 404, "not_found")
    assert several.client.get("/bots/zanzibar/version").is_success
    assert "zanzibar" not in several.client.get("/metrics").text + several.log


@pytest.mark.parametrize("key", [SHOP_KEY, SHOP_ADMIN_KEY])
def test_a_limited_key_opens_one_bot_and_learns_of_no_other(several, key):
    assert detect(several, "shop", key).is_success
    refusals = {error_of(detect(several, bot, key), 403, "forbidden") for bot in ("bank", "none")}
    assert refusals == {"This key is limited to the routes under /bots/shop/, and this is not one."}
    headers = {"Authorization": f"Bearer {key}"}
    error_of(several.client.post("/detect", json=HELLO, headers=headers), 403, "forbidden")
    error_of(several.client.get("/metrics", headers=headers), 403, "forbidden")
    for bot, status in (("shop", 200), ("bank", 403)):
        path, body = f"/bots/{bot}/model/parse", {**HELLO, "token": key}
        assert (
            several.client.post(path, json=body, headers={"Authorization": ""}).status_code
            == status
        )


def test_a_bot_comes_and_goes_while_the_server_runs(several, small_bundle_path):
    storage = several.folder / "relative" / "storage"
    bots = Bots(Settings(model=None, storage_url=str(storage)))
    bundle = Bundle.open(small_bundle_path)
    for _ in range(2):
        bots.create("new", BotSettings())
        error_of(detect(several, "new"), 409, "no_model")
        bots.registry("new").publish(bundle)
        bots.registry("new").promote(bundle.version)
        assert detect(several, "new").json()["model"] == bundle.version

        bots.unlist("new")
        shutil.rmtree(storage / "bots" / "new")
        wait_for(lambda: detect(several, "new").status_code == 404)
        wait_for(lambda: several.metric("intentry_model_info", bot="new") == 0)


@pytest.mark.parametrize("bots", ["shop", "Shop=model", "../x=model", "a=one,a=other", "a="])
def test_a_malformed_list_of_bots_is_refused(monkeypatch, bots):
    monkeypatch.setenv("INTENTRY_BOTS", bots)
    with pytest.raises(InputError, match=r"INTENTRY_BOTS: .*(NAME=MODEL|only once)"):
        Settings.read()

import httpx
import psutil
import pytest

from intentry.errors import InputError
from intentry_service.errors import ApiError
from intentry_service.middleware.access import check_local
from intentry_service.settings import Settings
from support.answers import error_of

CLIENT, METRICS = "client-key-abcdefghij", "metrics-key-0123456789"
OPEN = {"/livez", "/readyz", "/version"}
FOR_CLIENTS = {
    "/detect",
    "/feedback",
    "/classify",
    "/name",
    "/model/parse",
    "/status",
    "/docs.json",
}


@pytest.fixture(scope="module")
def stranger(server):
    with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client:
        yield client


def test_each_key_opens_only_its_own_routes(server, stranger):
    paths = server.client.get("/docs.json").json()["paths"]
    assert paths.keys() > FOR_CLIENTS | {"/discover", "/discover/jobs", "/metrics"}
    grants = {None: set(), "not-a-key": set(), CLIENT: FOR_CLIENTS, METRICS: {"/metrics"}}
    for key, granted in grants.items():
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        for path, methods in paths.items():
            for method in methods:
                response = stranger.request(
                    method, path.replace("{bot}", "default"), headers=headers
                )
                if path.removeprefix("/bots/{bot}") in OPEN | granted:
                    assert response.status_code in (200, 400), (key, path)
                elif granted:
                    error_of(response, 403, "forbidden")
                else:
                    error_of(response, 401, "unauthorized")


def test_one_bots_key_opens_no_route_of_another_bot_or_of_the_server(server, stranger):
    headers = {"Authorization": "Bearer shop-key-0123456789"}
    for template, methods in server.client.get("/docs.json").json()["paths"].items():
        for method in methods:
            path = template.replace("{bot}", "default")
            body = {"settings": {}}  # PATCH /bots/{bot} checks its body first
            response = stranger.request(method, path, headers=headers, json=body)
            if (method, path) == ("get", "/bots"):
                assert response.json()["bots"] == []
            elif template.removeprefix("/bots/{bot}") not in {*OPEN, "/docs.json"}:
                error_of(response, 403, "forbidden")


def test_rasa_clients_send_their_key_as_a_token(stranger):
    body = {"text": "hello"}
    assert stranger.post("/model/parse", json=body, params={"token": CLIENT}).is_success
    assert stranger.post("/model/parse", json={**body, "token": CLIENT}).is_success
    assert stranger.get("/status", params={"token": CLIENT}).is_success
    error_of(stranger.post("/model/parse", json={**body, "token": None}), 401, "unauthorized")
    error_of(stranger.post("/detect", json=body, params={"token": CLIENT}), 401, "unauthorized")


def test_the_page_has_a_content_security_policy(stranger):
    assert "default-src" in stranger.get("/").headers["content-security-policy"]


@pytest.mark.parametrize("keys", ["", "short", "long-enough-0123456789,"])
def test_an_empty_or_short_key_stops_the_server(monkeypatch, keys):
    monkeypatch.setenv("INTENTRY_ADMIN_KEYS", keys)
    with pytest.raises(InputError, match="INTENTRY_ADMIN_KEYS: each key needs 16"):
        Settings.read()


def as_headers(headers):
    return {
        name.encode(): it.encode() for name, it in {"host": "localhost:3000", **headers}.items()
    }


@pytest.mark.parametrize(
    ("peer", "headers"),
    [
        ("127.0.0.1", {}),
        ("::1", {"host": "[::1]:3000"}),
        ("::ffff:127.0.0.1", {"host": "127.0.0.1"}),
        ("127.0.0.1", {"origin": "http://localhost:3000", "sec-fetch-site": "same-origin"}),
    ],
)
def test_without_keys_this_machine_is_served(peer, headers):
    assert check_local(peer, as_headers(headers), "admin") is None


@pytest.mark.parametrize(
    ("peer", "headers", "cause"),
    [
        ("192.0.2.7", {}, "another machine"),
        ("unknown", {}, "another machine"),
        ("127.0.0.1", {"x-forwarded-for": "127.0.0.1"}, "proxy"),
        ("127.0.0.1", {"forwarded": "for=192.0.2.7"}, "proxy"),
        ("127.0.0.1", {"host": "localhost.example.com"}, "Host header"),
        ("127.0.0.1", {"host": "127.0.0.1.example.com"}, "Host header"),
        ("127.0.0.1", {"origin": "https://example.com"}, "another site"),
        ("127.0.0.1", {"origin": "http://localhost:8080"}, "another site"),
        ("127.0.0.1", {"origin": "null"}, "another site"),
        ("127.0.0.1", {"sec-fetch-site": "cross-site"}, "another site"),
    ],
)
def test_without_keys_nobody_else_is(peer, headers, cause):
    with pytest.raises(ApiError, match=cause):
        check_local(peer, as_headers(headers), "client")


def test_the_server_listens_on_its_one_port_alone(server):
    supervisor = psutil.Process(server.process.pid)
    ports = {
        connection.laddr.port
        for process in [supervisor, *supervisor.children(recursive=True)]
        for connection in process.net_connections("tcp")
        if connection.status == psutil.CONN_LISTEN
    }
    assert ports == {server.port}

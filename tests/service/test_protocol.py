"""HTTP as real clients speak it, and requests that are too large or never end."""

import json
import socket
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPResponse
from pathlib import Path

import httpx
import pytest

from support.answers import error_of
from support.programs import require

CLIENTS = Path(__file__).with_name("clients")
KEY = "client-key-0123456789"
BODY = b'{"texts": ["where is my order"]}'
UPGRADE = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n"


def command(client, url):
    if client == "curl":
        options = ["-s", "--http2", "-w", r"\n", "-H", f"Authorization: Bearer {KEY}", "-d", BODY]
        return [require("curl", "curl"), *options, url, url]
    program = {
        "java": lambda: [require("java", "default-jdk-headless"), CLIENTS / "Post.java"],
        "node": lambda: [require("node"), CLIENTS / "post.mjs"],
        "python": lambda: [sys.executable, CLIENTS / "post.py"],
    }
    return [*program[client](), url, KEY, BODY]


@pytest.mark.parametrize(
    ("client", "path", "expected"),
    [(client, "/detect", "results") for client in ("curl", "java", "node", "python")]
    + [("curl", "/name", "name")],
)
def test_real_clients_are_answered_twice(server, client, path, expected):
    output = subprocess.check_output(command(client, server.url + path), env={}, timeout=120)
    assert [expected in json.loads(line) for line in output.splitlines()] == [True, True], output


@contextmanager
def connected(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        yield connection


def answer(connection):
    response = HTTPResponse(connection)
    response.begin()
    return httpx.Response(response.status, headers=response.getheaders(), content=response.read())


def head(path, *more, key=KEY):
    start = f"POST {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {key}\r\n".encode()
    return b"".join([start, *more, b"\r\n"])


@pytest.mark.parametrize("chunked", [False, True])
def test_an_offered_upgrade_is_ignored_wherever_the_request_is_cut(server, chunked):
    framing = (
        b"Transfer-Encoding: chunked\r\n" if chunked else b"Content-Length: %d\r\n" % len(BODY)
    )
    body = b"%x\r\n%s\r\n0\r\n\r\n" % (len(BODY), BODY) if chunked else BODY
    request = head("/detect", UPGRADE, framing) + body
    with connected(server) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for cut in (0, 20, len(request) - len(body), len(request) - 9):
            connection.sendall(request[:cut])
            server.client.get("/livez")  # gives the server time to read that much
            connection.sendall(request[cut:])
            assert answer(connection).json()["results"][0]["intent"] == "track_order"


@pytest.mark.parametrize(
    "request_",
    [
        head("/livez", b"X: ", b"a" * 70_000, b"\r\n"),
        head("/livez", b"X: a\r\n" * 100_000),
        b"GET /livez HTTP/1.1\r\nX: " + b"a" * 2_000_000,
        b"GET /" + b"a" * 2_000_000,
        head("/detect", b"Transfer-Encoding: chunked\r\n") + b"0\r\n" + b"X: a\r\n" * 200_000,
    ],
    ids=["one", "many", "unending", "url", "trailers"],
)
def test_large_headers_are_refused(server, request_):
    with connected(server) as connection:
        connection.sendall(request_)
        assert "65,536 bytes" in error_of(answer(connection), 431, "headers_too_large")


def test_headers_below_the_limit_are_taken_beside_a_large_body(server):
    body = json.dumps({"texts": ["hello " * 20_000]})
    for path in ("/detect", "/name"):
        assert server.client.post(path, content=body, headers={"Cookie": "a" * 60_000}).is_success


@pytest.mark.parametrize("request_", [b"\x16\x03\x01\x02\x00", b"CONNECT / HTTP/1.1\r\n\r\n"])
def test_what_is_not_http_gets_an_error_of_the_one_shape(server, request_):
    with connected(server) as connection:
        connection.sendall(request_)
        error_of(answer(connection), 400, "invalid_request")


def test_half_sent_requests_are_not_held(server):
    with connected(server) as fresh, connected(server) as used, connected(server) as refused:
        used.sendall(b"GET /livez HTTP/1.1\r\nHost: x\r\n\r\n")
        assert answer(used).is_success
        for connection in (fresh, used):
            connection.sendall(b"POST /detect HTTP/1.1\r\nHo")
        refused.sendall(head("/detect", b"Content-Length: 1000\r\n", key="wrong") + b"{")
        error_of(answer(refused), 401, "unauthorized")
        refused.sendall(b" ")
        for connection in (fresh, used):
            error_of(answer(connection), 408, "request_timeout")
        assert [connection.recv(1) for connection in (fresh, used, refused)] == [b""] * 3


@pytest.mark.parametrize("path", ["/name", "/discover/jobs"])
def test_the_worker_refuses_a_stranger_before_the_body_is_sent(server, path):
    with connected(server) as connection:
        connection.sendall(head(path, b"Content-Length: 100000\r\n", key="wrong"))
        error_of(answer(connection), 401, "unauthorized")


def test_little_of_a_body_is_read_in_search_of_a_key(server):
    with connected(server) as connection:
        start = b"POST /model/parse HTTP/1.1\r\nHost: x\r\nContent-Length: 190000\r\n\r\n"
        connection.sendall(start + b" " * 70_000)
        assert "in the query" in error_of(answer(connection), 401, "unauthorized")


@pytest.mark.parametrize("path", ["/detect", "/model/parse", "/name", "/classify"])
def test_an_object_with_very_many_keys_is_refused(server, path):
    many = dict.fromkeys(map(str, range(1001)), float("nan"))
    for body in (many, {"examples": [many]}):
        response = server.client.post(path, content=json.dumps(body))
        assert "1,000 keys" in error_of(response, 413, "too_large")


def test_very_many_values_are_refused_and_a_long_malformed_body_says_where(server):
    response = server.client.post("/detect", json={"texts": [[]] * 20_000})
    assert "10,000 JSON values" in error_of(response, 413, "too_large")
    response = server.client.post("/detect", content='{"texts": [' + '"a",' * 2000 + "oops]}")
    assert "column 8012" in error_of(response, 400, "invalid_json")

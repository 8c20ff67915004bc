import asyncio
import socket
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor

import pytest

from intentry_service.bots.bounded_executor import BoundedExecutor
from intentry_service.errors import ApiError
from support.answers import error_of
from support.server import Server

LONG = "my parcel has still not come and I would like to know where it is now " * 8


@pytest.mark.parametrize("path", ["/detect", "/name", "/discover/jobs"])
def test_a_large_body_is_refused_whether_or_not_it_is_chunked(server, path):
    body = b"hello\n" * 100_000
    error_of(server.client.post(path, content=body), 413, "too_large")
    error_of(server.client.post(path, content=iter([body[:10], body])), 413, "too_large")


def test_a_body_declared_too_large_is_refused_before_it_is_sent(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall(b"POST /detect HTTP/1.1\r\nHost: x\r\nContent-Length: 999999999\r\n\r\n")
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize(
    ("path", "limit", "more"),
    [("/detect", 1000, {}), ("/discover", 2000, {}), ("/classify", 100, {"options": ["a"]})],
)
def test_too_many_texts(server, path, limit, more):
    response = server.client.post(path, json={"texts": ["hi"] * (limit + 1), **more})
    assert f"may have {limit:,} " in error_of(response, 413, "too_large")


@pytest.fixture(scope="module")
def cramped(small_bundle_path, tmp_path_factory):
    limits = {"max_queued_texts": 50, "detect_seconds": 1, "discover_seconds": 0.001}
    with Server(small_bundle_path, tmp_path_factory.mktemp("cramped"), **limits) as server:
        yield server


def test_a_full_queue_sheds_and_then_recovers(cramped):
    def post(_):
        return cramped.client.post("/detect", json={"texts": ["where is my order"] * 30})

    with ThreadPoolExecutor(10) as pool:
        responses = list(pool.map(post, range(30)))
    shed = [response for response in responses if response.status_code == 429]
    assert shed and len(shed) < len(responses)
    for response in shed:
        error_of(response, 429, "overloaded")
        assert response.headers["retry-after"] == "1"
    assert cramped.metric("intentry_shed_total", queue="detect") == len(shed)
    assert cramped.metric("intentry_queue_depth") == 0
    assert cramped.client.post("/detect", json={"text": "hello"}).is_success


def test_each_route_has_its_own_time_limit(cramped):
    slow = cramped.client.post("/detect", json={"texts": [LONG] * 1000})
    assert "has 1 s" in error_of(slow, 504, "timeout")
    assert cramped.metric("intentry_queue_depth", queue="detect") == 0
    assert "has 0.001 s" in error_of(
        cramped.client.post("/discover", json={"texts": [LONG]}), 504, "timeout"
    )
    assert cramped.client.post("/name", json={"texts": [LONG]}).is_success


@pytest.mark.parametrize("path", [b"/detect", b"/discover"])
def test_half_of_a_body_is_waited_for_only_that_long(cramped, path):
    with socket.create_connection(("127.0.0.1", cramped.port), timeout=60) as connection:
        connection.sendall(b"POST %s HTTP/1.1\r\nHost: localhost\r\n" % path)
        connection.sendall(b"Content-Length: 100\r\n\r\n{")
        assert connection.recv(100).startswith(b"HTTP/1.1 504")


def test_the_executor_sheds_when_full_and_stops_abandoned_work():
    started, stopped = threading.Event(), threading.Event()

    def endless(progress):
        started.set()
        with pytest.raises(CancelledError):
            while not stopped.wait(0.001):
                progress("Working", 0, 1)
        stopped.set()

    async def scenario():
        executor = BoundedExecutor(capacity=1)
        first = asyncio.create_task(executor.run(endless))
        await asyncio.to_thread(started.wait)
        with pytest.raises(ApiError) as refusal:
            await executor.run(lambda _: None)
        assert refusal.value.status == 429
        first.cancel()
        assert await asyncio.to_thread(stopped.wait, 60)
        assert await executor.run(lambda _: "room again") == "room again"

    try:
        asyncio.run(scenario())
    finally:
        stopped.set()


def test_bots_take_turns_in_the_worker_and_one_cannot_fill_it():
    release, order = threading.Event(), []

    async def scenario():
        executor, started = BoundedExecutor(capacity=6), threading.Semaphore(0)

        def ask(bot, work):
            return asyncio.create_task(executor.run(work, bot))

        holding = ask("shop", lambda _: (started.release(), hold.wait()))
        tasks = [ask("shop", lambda _: (started.release(), release.wait()))]
        for _ in range(2):
            await asyncio.to_thread(started.acquire)
        bots = ["shop"] * 5 + ["bank"]
        tasks += [ask(bot, lambda _, bot=bot: order.append(bot)) for bot in bots]
        await asyncio.sleep(0)
        release.set()
        outcomes = await asyncio.gather(*tasks, return_exceptions=True)
        hold.set()
        await holding
        return [outcome.status for outcome in outcomes if isinstance(outcome, ApiError)]

    hold = threading.Event()
    assert asyncio.run(scenario()) == [429]
    assert order == ["shop", "bank", "shop", "shop", "shop"]

"""Passes a request on to the worker process, and its answer back, both as streams.

The worker may refuse a request before its body has come, so the two streams must run side by side,
which aiohttp's client does.
"""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from urllib.parse import unquote, urlsplit

import aiohttp
from starlette.requests import Request
from starlette.types import Receive, Scope, Send
from yarl import URL

from intentry_service.errors import ApiError
from intentry_service.middleware.accounting import Exchange

# About one connection, or added again on the way out.
_NOT_PASSED_ON = frozenset(
    b"connection date expect keep-alive te transfer-encoding upgrade x-request-id".split()
)
_START_SECONDS = 45


class Forwarder:
    def __init__(self, worker_url: str) -> None:
        """`worker_url` is BentoML's (a Unix socket, or on WSL a loopback port) or a replica's."""
        address = urlsplit(worker_url)
        self._socket = unquote(address.path) if address.scheme == "file" else None
        self._url = "http://localhost" if self._socket else worker_url.rstrip("/")
        if address.scheme == "tcp":
            self._url = f"http://{address.netloc}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange = Exchange.of(scope)
        try:
            async with self._connected() as session:
                exchange.route = None  # the worker knows the route's template, and counts it
                await self._relay(session, Request(scope, receive), send)
        except aiohttp.ClientError:
            exchange.route = "other"
            message = "The worker process is not answering; the server's log says why. Try again."
            raise ApiError(503, "worker_unavailable", message, {"Retry-After": "10"}) from None

    async def hand_over(self, captured: bytes, token: str) -> None:
        async with self._connected() as session:
            headers = {"Authorization": f"Bearer {token}"}
            await session.post(
                f"{self._url}/captured", data=captured, headers=headers, raise_for_status=True
            )

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[aiohttp.ClientSession]:
        """A connection for each request: a kept one could be closed just as it is used."""
        async with aiohttp.ClientSession(
            connector=aiohttp.UnixConnector(self._socket) if self._socket else None,
            timeout=aiohttp.ClientTimeout(),
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            auto_decompress=False,
        ) as session:
            # The supervisor holds the socket open, so a dead worker looks like a slow one.
            patience = aiohttp.ClientTimeout(sock_read=_START_SECONDS)
            await (await session.get(f"{self._url}/livez", timeout=patience)).read()
            yield session

    async def _relay(self, session: aiohttp.ClientSession, request: Request, send: Send) -> None:
        scope, exchange = request.scope, Exchange.of(request.scope)
        query = b"?" + scope["query_string"] if scope["query_string"] else b""
        headers = [*_passed_on(scope["headers"]), (b"x-request-id", exchange.id.encode())]
        size = exchange.headers.get(b"content-length", b"0")
        has_body = int(size) > 0 or b"transfer-encoding" in exchange.headers
        failures: list[Exception] = []

        async def body() -> AsyncIterator[bytes]:
            try:
                async for chunk in request.stream():
                    yield chunk
            except Exception as error:  # aiohttp would report it as a fault of the connection
                failures.append(error)
                raise

        try:
            async with session.request(
                request.method,
                URL(self._url + _text(scope["raw_path"] + query), encoded=True),
                headers=[(_text(name), _text(value)) for name, value in headers],
                data=body() if has_body else None,
                expect100=has_body,  # so that no body is read before the worker has let it in
                allow_redirects=False,
            ) as response:
                start = {"status": response.status, "headers": _passed_on(response.raw_headers)}
                await send({"type": "http.response.start", **start})
                async for part in response.content.iter_any():
                    await send({"type": "http.response.body", "body": part, "more_body": True})
                await send({"type": "http.response.body"})
        except aiohttp.ClientError:
            if failures:
                raise failures[0] from None
            raise


def _passed_on(headers: Iterable[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    return [(name, value) for name, value in headers if name.lower() not in _NOT_PASSED_ON]


def _text(raw: bytes) -> str:
    return raw.decode(errors="replace")

"""Passes a request on to the worker process, and its answer back, both as streams."""

from contextlib import aclosing
from urllib.parse import unquote, urlsplit

import httpx

from intentry_service.errors import ApiError
from intentry_service.middleware.exchange import Exchange

# About one connection, or added again on the way out.
_NOT_PASSED_ON = frozenset(
    b"connection date expect keep-alive te transfer-encoding upgrade x-request-id".split()
)
_START_SECONDS = 45


class Forwarder:
    def __init__(self, worker_url: str) -> None:
        """`worker_url` is BentoML's: a Unix socket, or on WSL a loopback port."""
        address = urlsplit(worker_url)
        socket = unquote(address.path) if address.scheme == "file" else None
        self._url = "http://worker" if socket else worker_url
        # A connection for each request: a kept one could be closed just as it is used.
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        self._transport = httpx.AsyncHTTPTransport(uds=socket, verify=False, limits=limits)

    async def forward(self, exchange: Exchange) -> None:
        route = exchange.route
        try:
            await self._wait_for_worker()
            exchange.route = None  # the worker knows the route's template, and counts the request
            await self._relay(exchange)
        except httpx.TransportError:
            exchange.route = route
            message = "The worker process is not answering; the server's log says why. Try again."
            raise ApiError(503, "worker_unavailable", message, {"Retry-After": "10"}) from None

    async def _wait_for_worker(self) -> None:
        """The supervisor holds the socket open, so a dead worker looks like a slow one."""
        timeout = httpx.Timeout(_START_SECONDS).as_dict()
        probe = httpx.Request("GET", f"{self._url}/livez", extensions={"timeout": timeout})
        await (await self._transport.handle_async_request(probe)).aread()

    async def _relay(self, exchange: Exchange) -> None:
        scope = exchange.scope
        query = b"?" + scope["query_string"] if scope["query_string"] else b""
        request = httpx.Request(
            scope["method"],
            self._url,
            headers=[*_passed_on(scope["headers"]), (b"x-request-id", exchange.id.encode())],
            content=exchange.chunks(),
            extensions={"target": scope["raw_path"] + query},
        )
        async with aclosing(await self._transport.handle_async_request(request)) as response:
            headers = _passed_on(response.headers.raw)
            start = {"status": response.status_code, "headers": headers}
            await exchange.send({"type": "http.response.start", **start})
            async for part in response.aiter_raw():
                await exchange.send({"type": "http.response.body", "body": part, "more_body": True})
            await exchange.send({"type": "http.response.body"})


def _passed_on(headers: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    return [(name, value) for name, value in headers if name.lower() not in _NOT_PASSED_ON]

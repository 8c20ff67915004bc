"""The ASGI application of every process: it admits a request, times it and accounts for it."""

import asyncio
import gc
import logging
import time
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from functools import cache
from http import HTTPMethod
from typing import Any, Literal, Protocol
from urllib.parse import parse_qs

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic import BaseModel
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from intentry.errors import IntentryError
from intentry_service import metrics
from intentry_service.errors import ApiError, as_api_error
from intentry_service.logs import log, request_id
from intentry_service.middleware.access import Access, bearer_key, check_local
from intentry_service.middleware.exchange import Exchange
from intentry_service.middleware.lifecycle import Lifecycle
from intentry_service.middleware.policy import DETECTION, PROBES, Policies
from intentry_service.settings import Settings

_OWN = (*PROBES, "/metrics")
_FREQUENT = frozenset((*_OWN, *DETECTION))  # logged only at the debug level, unless they fail
_RASA = ("/model/parse", "/status", "/version")
_CLIENT_LEFT = 499


class Routes(Protocol):
    """What a kind of process serves."""

    def running(self) -> AbstractAsyncContextManager[None]: ...

    def ready_model(self) -> str:
        """The version being served. Raises an ApiError if requests would fail."""

    async def answer(self, exchange: Exchange) -> None: ...


class Health(BaseModel):
    status: Literal["alive", "ready"]
    model: str | None = None


class _RasaToken(BaseModel):
    token: str | None = None


class Edge:
    def __init__(self, routes: Routes, settings: Settings, lifecycle: Lifecycle) -> None:
        self._routes = routes
        self._lifecycle = lifecycle
        self._policies = Policies(settings)
        self._access = Access(settings)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            await self._serve(Exchange(scope, receive, send, self._policies.of(scope["path"])))
        elif scope["type"] == "lifespan":
            await self._live(receive, send)
        else:
            await send({"type": "websocket.close"})

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        async with AsyncExitStack() as stack:
            try:
                await stack.enter_async_context(self._routes.running())
                await stack.enter_async_context(self._lifecycle.running())
            except Exception as error:
                log.error("Cannot start: %s", error, exc_info=not isinstance(error, IntentryError))
                await send({"type": "lifespan.startup.failed"})
                return
            gc.freeze()  # so that collections do not walk all that has been imported
            await send({"type": "lifespan.startup.complete"})
            await receive()
        await send({"type": "lifespan.shutdown.complete"})

    async def _serve(self, exchange: Exchange) -> None:
        started = time.perf_counter()
        request_id.set(exchange.id)
        exchange.last = self._lifecycle.draining
        try:
            await self._answer_in_time(exchange)
        except ClientDisconnect:
            exchange.status = exchange.status or _CLIENT_LEFT
        except Exception as error:
            refusal = as_api_error(error)
            if not isinstance(error, IntentryError):
                log.exception("A request failed")
            if not exchange.status:
                await exchange.refuse(refusal)
        if exchange.route:
            _account(exchange, exchange.route, time.perf_counter() - started)

    async def _answer_in_time(self, exchange: Exchange) -> None:
        path = exchange.scope["path"]
        if path in self._policies:
            exchange.route = path
        try:
            async with asyncio.timeout(exchange.policy.seconds) as timer:
                exchange.timer = timer
                exchange.check_size()
                if path not in PROBES:
                    await self._admit(exchange)
                await (self._answer_own if path in _OWN else self._routes.answer)(exchange)
        except TimeoutError:
            if not timer.expired():
                raise
            message = (
                f"This route has {exchange.policy.seconds:g} s, and the request took longer. "
                "Send less at a time, or try again when the server is less busy."
            )
            raise ApiError(504, "timeout", message) from None
        finally:
            exchange.timer = None

    async def _admit(self, exchange: Exchange) -> None:
        if not self._access.has_keys:
            peer = exchange.scope.get("client")
            check_local(peer[0] if peer else None, exchange.headers, exchange.policy.audience)
            return
        key = bearer_key(exchange.headers)
        if key is None and exchange.scope["path"] in _RASA:
            key = await _rasa_token(exchange)
        self._access.check_key(key, exchange.policy.audience)

    async def _answer_own(self, exchange: Exchange) -> None:
        exchange.require_method("GET", "HEAD")
        if exchange.route == "/metrics":
            page = await asyncio.to_thread(metrics.scrape)
            return await exchange.reply(page, content_type=CONTENT_TYPE_PLAIN_0_0_4.encode())
        if exchange.route == "/livez":
            health = Health(status="alive")
        elif self._lifecycle.draining:
            raise ApiError(503, "not_ready", "The server is shutting down.")
        else:
            health = Health(status="ready", model=self._routes.ready_model())
        return await exchange.reply(health.model_dump_json(exclude_none=True).encode())


async def _rasa_token(exchange: Exchange) -> bytes | None:
    """Rasa's clients send their key as `token`, in the query or in the body."""
    if tokens := parse_qs(exchange.scope["query_string"].decode("latin-1")).get("token"):
        return tokens[0].encode()
    try:
        return ((await exchange.parse(_RasaToken)).token or "").encode()
    except ApiError:
        return None


def _account(exchange: Exchange, route: str, seconds: float) -> None:
    method, status = exchange.scope["method"], exchange.status
    method = method if method in HTTPMethod.__members__ else "other"
    requests, latency = _series(route, method, status)
    requests.inc()
    latency.observe(seconds)
    routine = status == 429 or (status < 400 and route in _FREQUENT)
    level = logging.DEBUG if routine else logging.WARNING if status >= 500 else logging.INFO
    if log.isEnabledFor(level):
        fields = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
        log.log(level, "%s %s %d", method, route, status, extra={"fields": fields})


@cache
def _series(route: str, method: str, status: int) -> tuple[Any, Any]:
    return metrics.REQUESTS.labels(route, method, status), metrics.REQUEST_SECONDS.labels(route)

"""The outermost layer: it gives a request its id, writes any error, and counts and logs it."""

import logging
import os
import re
import time
from dataclasses import dataclass
from functools import cache
from http import HTTPMethod
from typing import Any

from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from intentry.errors import IntentryError
from intentry_service import metrics
from intentry_service.errors import ApiError, ErrorReply, Problem, as_api_error
from intentry_service.logs import log, request_id
from intentry_service.middleware.lifecycle import Lifecycle

_USABLE_ID = re.compile(rb"[\w.-]{1,64}")
_CLIENT_LEFT = 499


@dataclass(slots=True)
class Exchange:
    """What the layers learn about a request on its way."""

    id: str
    headers: dict[bytes, bytes]
    route: str | None = "other"  # the metrics' label; None when the worker counts the request
    bot: str = ""  # the metrics' label, once the bot is known to exist
    frequent: bool = False  # logged only at the debug level, unless it fails
    last: bool = False  # close the connection afterwards
    status: int = 0  # until the answer starts

    @staticmethod
    def of(scope: Scope) -> Exchange:
        return scope["exchange"]


class Accounting:
    def __init__(self, app: ASGIApp, lifecycle: Lifecycle) -> None:
        self._app = app
        self._lifecycle = lifecycle

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        headers = dict(scope["headers"])
        given = headers.get(b"x-request-id", b"")
        id = given.decode() if _USABLE_ID.fullmatch(given) else os.urandom(8).hex()
        exchange = scope["exchange"] = Exchange(id, headers, last=self._lifecycle.draining)
        request_id.set(id)

        async def send_with_id(message: Message) -> None:
            if message["type"] == "http.response.start":
                exchange.status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", id.encode())]
                if exchange.last:
                    message["headers"].append((b"connection", b"close"))
            await send(message)

        try:
            await self._app(scope, receive, send_with_id)
        except ClientDisconnect:
            exchange.status = exchange.status or _CLIENT_LEFT
        except Exception as error:
            if not isinstance(error, IntentryError):
                log.exception("A request failed")
            if not exchange.status:
                await error_response(as_api_error(error), id)(scope, receive, send_with_id)
        if exchange.route:
            _account(exchange, scope["method"], time.perf_counter() - started)
        return None


def error_response(error: ApiError, id: str) -> Response:
    problem = Problem(code=error.code, message=str(error), request_id=id, choices=error.choices)
    reply = ErrorReply(error=problem)
    return Response(reply.model_dump_json(), error.status, error.headers, "application/json")


def _account(exchange: Exchange, method: str, seconds: float) -> None:
    route, status = exchange.route, exchange.status
    method = method if method in HTTPMethod.__members__ else "other"
    requests, latency = _series(exchange.bot, route, method, status)
    requests.inc()
    latency.observe(seconds)
    routine = status == 429 or (status < 400 and exchange.frequent)
    level = logging.DEBUG if routine else logging.WARNING if status >= 500 else logging.INFO
    if log.isEnabledFor(level):
        fields = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
        if exchange.bot:
            fields["bot"] = exchange.bot
        log.log(level, "%s %s %d", method, route, status, extra={"fields": fields})


@cache
def _series(bot: str, route: str, method: str, status: int) -> tuple[Any, Any]:
    return (
        metrics.REQUESTS.labels(bot, route, method, status),
        metrics.REQUEST_SECONDS.labels(bot, route),
    )

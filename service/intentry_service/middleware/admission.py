"""The layer around each route: who may call it, how much they may send, how long it may take."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal, TypedDict
from urllib.parse import parse_qs

from pydantic import BaseModel
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from intentry.errors import IntentryError, LimitError
from intentry_service.errors import ApiError, unknown_bot
from intentry_service.middleware.access import Access, KeyRole, bearer_key, check_local
from intentry_service.middleware.accounting import Exchange
from intentry_service.middleware.bodies import check_size, limited, parse, read_json
from intentry_service.middleware.caller import Caller
from intentry_service.settings import Settings

LimitsName = Literal["request", "detect", "discover", "upload", "forwarded"]
# "server" routes refuse a key that is limited to a bot. Those of "everyone" let it in.
Owner = Literal["bot", "server", "everyone"]

_MAX_VALUES = 1_000_000
_VALUES_FOR_EACH_TEXT = 10  # room for /detect's other fields, and for a clearer refusal
_MAX_BYTES_BEFORE_KEY = 64 * 2**10


@dataclass(frozen=True, slots=True)
class Policy:
    role: KeyRole = "admin"
    limits: LimitsName = "request"
    belongs_to: Owner = "bot"
    frequent: bool = False  # logged only at the debug level, unless it fails
    probe: bool = False  # answers any machine, even when no key is set
    takes_token: bool = False  # Rasa's clients send their key as `token`, in the query or the body


class _Limits(TypedDict):
    size: int
    seconds: float  # until the answer starts
    values: int  # of a JSON body; 0 where the route streams the body itself


class _Token(BaseModel):
    token: str | None = None


def _limits(name: LimitsName, settings: Settings) -> _Limits:
    size, values = settings.max_body_bytes, _MAX_VALUES
    seconds = {
        "request": settings.request_seconds,
        "detect": settings.detect_seconds,
        "discover": settings.discover_seconds,
        "upload": settings.upload_seconds,
    }
    match name:
        case "forwarded":  # the worker applies the route's own limits
            size = max(size, settings.max_upload_bytes)
            return _Limits(size=size, seconds=max(seconds.values()) + 1, values=0)
        case "upload":
            size, values = settings.max_upload_bytes, 0
        case "detect":
            values = _VALUES_FOR_EACH_TEXT * max(settings.max_texts, 1000)
    return _Limits(size=size, seconds=seconds[name], values=values)


class Admission:
    """A JSON body is read here, and left in the scope as `body`."""

    def __init__(
        self,
        app: ASGIApp,
        route: str,
        policy: Policy,
        settings: Settings,
        has_bot: Callable[[str], Awaitable[bool]],
    ) -> None:
        self._app = app
        self._route = route
        self._policy = policy
        self._limits = _limits(policy.limits, settings)
        self._access = Access(settings)
        self._has_bot = has_bot

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange, limits = Exchange.of(scope), self._limits
        exchange.route, exchange.frequent = self._route, self._policy.frequent
        check_size(int(exchange.headers.get(b"content-length", 0)), limits["size"])
        receive = limited(receive, limits["size"])

        async def send_in_time(message: Message) -> None:
            if message["type"] == "http.response.start" and not timer.expired():
                timer.reschedule(None)
            await send(message)

        try:
            async with asyncio.timeout(limits["seconds"]) as timer:
                await self._check_caller(scope, receive)
                await self._check_bot(scope)
                if limits["values"] and "body" not in scope:
                    scope["body"] = await read_json(scope, receive, limits["values"])
                await self._app(scope, receive, send_in_time)
        except TimeoutError:
            if not timer.expired():
                raise
            message = (
                f"This route has {limits['seconds']:g} s, and the request took longer. "
                "Send less at a time, or try again when the server is less busy."
            )
            raise ApiError(504, "timeout", message) from None

    async def _check_caller(self, scope: Scope, receive: Receive) -> None:
        policy, headers = self._policy, Exchange.of(scope).headers
        if not self._access.has_keys:
            if not policy.probe:
                peer = scope.get("client")
                check_local(peer[0] if peer else None, headers, policy.role)
        elif policy.role != "anyone":
            key = bearer_key(headers)
            if key is None and policy.takes_token:
                key = await self._token(scope, receive)
            scope["caller"].bots = self._access.check_key(key, policy.role)

    async def _check_bot(self, scope: Scope) -> None:
        caller: Caller = scope["caller"]
        owner = self._policy.belongs_to
        if caller.bots is not None and (
            owner == "server" or (owner == "bot" and caller.bot not in caller.bots)
        ):
            prefixes = " or ".join(f"/bots/{bot}/" for bot in sorted(caller.bots))
            message = f"This key is limited to the routes under {prefixes}, and this is not one."
            raise ApiError(403, "forbidden", message)
        # An open route does not say which bots exist.
        if owner == "bot" and self._policy.role != "anyone":
            if not await self._has_bot(caller.bot):
                raise unknown_bot(caller.bot)
            Exchange.of(scope).bot = caller.bot

    async def _token(self, scope: Scope, receive: Receive) -> bytes | None:
        if tokens := parse_qs(scope["query_string"].decode("latin-1")).get("token"):
            return tokens[0].encode()
        try:
            receive = limited(receive, _MAX_BYTES_BEFORE_KEY)
            scope["body"] = await read_json(scope, receive, self._limits["values"])
            return (parse(_Token, scope["body"]).token or "").encode()
        except LimitError:
            message = (
                f"A key is looked for only in a body of up to {_MAX_BYTES_BEFORE_KEY:,} bytes. "
                "Send it in the query as `token`, or as the header `Authorization: Bearer KEY`."
            )
            raise ApiError(401, "unauthorized", message, {"WWW-Authenticate": "Bearer"}) from None
        except IntentryError:
            return None

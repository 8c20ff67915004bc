"""Builds a process's Starlette application from the table of routes."""

import gc
from collections.abc import AsyncIterator, Iterable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from typing import Any, NoReturn, Protocol, get_type_hints

from pydantic_core import to_json
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Match, Route, request_response
from starlette.types import ASGIApp, Receive, Scope, Send

from intentry_service.errors import ApiError
from intentry_service.middleware.accounting import Accounting
from intentry_service.middleware.admission import Admission, Policy
from intentry_service.middleware.bodies import parse
from intentry_service.middleware.caller import BotPrefix
from intentry_service.middleware.lifecycle import Lifecycle, starting
from intentry_service.routes import operations
from intentry_service.routes.table import Operation
from intentry_service.settings import Settings

# With no role here, a forwarded request meets its own route's in the worker.
_UNMATCHED = Policy("anyone", "forwarded", "everyone")


class Process(Protocol):
    """What a kind of process serves. Handlers find it at `request.app.state.process`."""

    forwarder: ASGIApp | None  # takes what no route here does
    not_found: str  # what to do instead

    def endpoints(self) -> Iterable[tuple[Operation, ASGIApp]]: ...

    def running(self) -> AbstractAsyncContextManager[None]: ...

    async def has_bot(self, name: str) -> bool: ...

    def ready_model(self) -> str | None:
        """The default bot's version, if it has one. Raises an ApiError if requests would fail."""


class _TableRoute(Route):
    def __init__(self, operation: Operation, endpoint: Admission) -> None:
        super().__init__(operation.path, endpoint, methods=[operation.method])
        self._takes_prefix = operation.policy.belongs_to == "bot"

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        match, found = super().matches(scope)
        # A wrong method is left to `unmatched`, which knows all of the path's methods.
        if match is Match.PARTIAL or (scope["root_path"] and not self._takes_prefix):
            return Match.NONE, {}
        return match, found


def build(process: Process, settings: Settings, lifecycle: Lifecycle) -> Starlette:
    def admitted(endpoint: ASGIApp, route: str, policy: Policy) -> Admission:
        return Admission(endpoint, route, policy, settings, process.has_bot)

    async def unmatched(scope: Scope, receive: Receive, send: Send) -> None:
        methods = {
            method
            for route in routes
            for method in route.methods or ()
            if route.matches({**scope, "method": method})[0] is Match.FULL
        }
        if methods or not process.forwarder:
            _refuse(scope, sorted(methods), process.not_found)
        await process.forwarder(scope, receive, send)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            with starting(lifecycle.kind):
                await stack.enter_async_context(process.running())
                await stack.enter_async_context(lifecycle.running())
            gc.freeze()  # so that collections do not walk all that has been imported
            yield

    endpoints = [*process.endpoints(), *((one, direct(one)) for one in operations.router)]
    routes = [_TableRoute(one, admitted(app, one.path, one.policy)) for one, app in endpoints]
    middleware = [Middleware(Accounting, lifecycle), Middleware(BotPrefix)]
    app = Starlette(routes=routes, middleware=middleware, lifespan=lifespan)
    app.router.default = admitted(unmatched, "other", _UNMATCHED)
    app.router.redirect_slashes = False
    app.state.process, app.state.lifecycle = process, lifecycle
    return app


def direct(operation: Operation) -> ASGIApp:
    """Serves an async handler without FastAPI, which would add 50 µs to each request.

    The handler takes the `request` and perhaps a `body`, and returns a model or a response.
    """
    schema = get_type_hints(operation.handler).get("body")

    async def endpoint(request: Request) -> Response:
        body: dict[str, Any] = {"body": parse(schema, request.scope["body"])} if schema else {}
        reply = await operation.handler(request=request, **body)
        if isinstance(reply, Response):
            return reply
        return Response(to_json(reply), media_type="application/json")

    return request_response(endpoint)


def _refuse(scope: Scope, methods: list[str], advice: str) -> NoReturn:
    if methods:
        message = f"This route takes {' or '.join(methods)}, not {scope['method']}."
        raise ApiError(405, "method_not_allowed", message, {"Allow": ", ".join(methods)})
    raise ApiError(404, "not_found", f"Not Found: {scope['method']} {scope['path']}. {advice}")

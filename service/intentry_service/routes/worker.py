"""The worker's FastAPI application, behind the same edge as every other process."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus
from typing import Any, NoReturn

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import RootModel
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import Message, Receive

from intentry_service.bots.context import Context
from intentry_service.errors import ApiError, invalid_request
from intentry_service.middleware.exchange import JSON, Exchange
from intentry_service.middleware.lifecycle import in_background
from intentry_service.middleware.policy import UPLOADS
from intentry_service.routes import analysis, openapi, review
from intentry_service.settings import Settings

_BROWSER_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def create_app() -> FastAPI:
    """A router's lifespan finds the `Context` at `app.state.context`."""
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.add_exception_handler(RequestValidationError, _raise_for_the_edge)
    app.add_exception_handler(HTTPException, _raise_for_the_edge)
    app.add_exception_handler(Exception, _raise_for_the_edge)
    app.include_router(analysis.router)
    app.include_router(review.router)
    app.include_router(openapi.router)
    return app


class WorkerRoutes:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._app = create_app()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        context = self._app.state.context = Context(self._settings)
        async with (
            in_background(context.models.follow(self._settings.model_poll_seconds)),
            self._app.router.lifespan_context(self._app),
        ):
            yield

    def ready_model(self) -> str:
        return self._app.state.context.models.version

    async def answer(self, exchange: Exchange) -> None:
        async def send(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _BROWSER_HEADERS.items():
                    headers.setdefault(name, value)
            await exchange.send(message)

        scope = exchange.scope
        receive = exchange.receive if scope["path"] in UPLOADS else await _json_body(exchange)
        try:
            await self._app(scope, receive, send)
        finally:
            exchange.route = getattr(scope.get("route"), "path", exchange.route)


async def _json_body(exchange: Exchange) -> Receive:
    """Checks the body as /detect does: FastAPI's parser lets half of a surrogate pair through."""
    if await exchange.body():
        await exchange.parse(RootModel[Any])
    MutableHeaders(scope=exchange.scope)["content-type"] = JSON.decode()  # `curl -d` says a form
    unread = [{"type": "http.request", "body": await exchange.body()}]

    async def receive() -> Message:
        return unread.pop() if unread else await exchange.receive()

    return receive


async def _raise_for_the_edge(request: Request, error: Exception) -> NoReturn:
    """Errors are written in one place, so FastAPI's are translated and passed up."""
    if isinstance(error, RequestValidationError):
        raise invalid_request(error.errors())
    if not isinstance(error, HTTPException):
        raise error
    status = HTTPStatus(error.status_code)
    message = error.detail
    if message == status.phrase:
        message = f"{status.phrase}: {request.method} {request.url.path}. /docs.json lists routes."
    raise ApiError(status.value, status.name.lower(), message, error.headers)

"""The worker process, whose handlers run under FastAPI."""

from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager
from functools import cache
from http import HTTPStatus
from typing import Any, NoReturn

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import RootModel
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from intentry_service.errors import ApiError, invalid_request
from intentry_service.middleware.bodies import parse
from intentry_service.routes import detection, openapi, operations, review
from intentry_service.routes.table import Operation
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


class WorkerProcess:
    forwarder: ASGIApp | None = None

    def __init__(self, settings: Settings) -> None:
        self.not_found = "/docs.json lists routes."
        if settings.role == "worker":
            self.not_found += " This replica leaves /detect and Rasa's API to the others."
        self._table = [*review.router, *openapi.router]
        self._app = FastAPI(
            routes=list(map(openapi.as_fastapi_route, self._table)),
            openapi_url=None,
            lifespan=review.lifespan,
            exception_handlers=dict.fromkeys(
                (RequestValidationError, HTTPException, Exception), _raise_as_api_error
            ),
        )
        self._app.state.settings = settings
        everything = [*detection.router, *self._table, *operations.router]
        self._app.openapi = cache(lambda: openapi.specification(everything))  # type: ignore[method-assign]

    def endpoints(self) -> Iterator[tuple[Operation, ASGIApp]]:
        return ((operation, self._answer) for operation in self._table)

    def running(self) -> AbstractAsyncContextManager[Any]:
        return self._app.router.lifespan_context(self._app)

    async def has_bot(self, name: str) -> bool:
        return review.has_bot(self._app, name)

    def ready_model(self) -> str | None:
        return review.default_model(self._app)

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_for_browsers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _BROWSER_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if "body" in scope:
            receive = _replayed(scope, receive)
        await self._app(scope, receive, send_for_browsers)


def _replayed(scope: Scope, receive: Receive) -> Receive:
    """Checks the body as /detect does: FastAPI's parser lets half of a surrogate pair through."""
    if scope["body"]:
        parse(RootModel[Any], scope["body"])
    MutableHeaders(scope=scope)["content-type"] = "application/json"  # `curl -d` says a form
    unread = [{"type": "http.request", "body": scope["body"]}]

    async def receive_again() -> Message:
        return unread.pop() if unread else await receive()

    return receive_again


async def _raise_as_api_error(request: Request, error: Exception) -> NoReturn:
    """Errors are written in one place, so FastAPI's are translated and passed up."""
    if isinstance(error, RequestValidationError):
        raise invalid_request(error.errors())
    if not isinstance(error, HTTPException):
        raise error
    status = HTTPStatus(error.status_code)
    raise ApiError(status.value, status.name.lower(), error.detail, error.headers)

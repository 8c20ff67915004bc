"""One request and its answer, over plain ASGI."""

import asyncio
import os
import re
from codecs import BOM_UTF8
from collections.abc import AsyncIterator, Iterable

from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive, Scope, Send

from intentry.errors import LimitError
from intentry_service.errors import ApiError, ErrorReply, Problem, invalid_request
from intentry_service.middleware.policy import Policy

JSON = b"application/json"
_USABLE_ID = re.compile(rb"[\w.-]{1,64}")


class Exchange:
    """Its `receive` holds the body to the route's limit, and its `send` adds the request id."""

    timer: asyncio.Timeout | None = None

    def __init__(self, scope: Scope, receive: Receive, send: Send, policy: Policy) -> None:
        self.scope = scope
        self.policy = policy
        self.headers: dict[bytes, bytes] = dict(scope["headers"])
        given = self.headers.get(b"x-request-id", b"")
        self.id = given.decode() if _USABLE_ID.fullmatch(given) else os.urandom(8).hex()
        self.route: str | None = "other"  # the metrics' label; None when the worker counts it
        self.status = 0  # until the answer starts
        self.last = False  # close the connection afterwards
        self._receive = receive
        self._send = send
        self._received = 0
        self._body: bytes | None = None

    def check_size(self) -> None:
        size = max(self._received, int(self.headers.get(b"content-length", 0)))
        if size > self.policy.max_bytes:
            raise LimitError(
                f"This route takes a body of {self.policy.max_bytes:,} bytes, and this one is "
                "larger. Send it in parts; a large log goes to /discover/jobs, and may be gzipped."
            )

    async def receive(self) -> Message:
        message = await self._receive()
        self._received += len(message.get("body", b""))
        if self._received > self.policy.max_bytes:
            self.check_size()
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status = message["status"]
            if self.timer:
                self.timer.reschedule(None)
            message["headers"] = [*message["headers"], (b"x-request-id", self.id.encode())]
            if self.last:
                message["headers"].append((b"connection", b"close"))
        await self._send(message)

    async def chunks(self) -> AsyncIterator[bytes]:
        more = True
        while more:
            message = await self.receive()
            if message["type"] == "http.disconnect":
                raise ClientDisconnect
            more = message.get("more_body", False)
            yield message.get("body", b"")

    async def body(self) -> bytes:
        if self._body is None:
            body = b"".join([chunk async for chunk in self.chunks()])
            self._body = body.removeprefix(BOM_UTF8)  # Windows tools write one
        return self._body

    async def parse[Body: BaseModel](self, schema: type[Body]) -> Body:
        try:
            return schema.model_validate_json(await self.body())
        except ValidationError as error:
            raise invalid_request(error.errors(include_url=False, include_input=False)) from None

    async def reply(
        self,
        body: bytes,
        status: int = 200,
        content_type: bytes = JSON,
        headers: Iterable[tuple[bytes, bytes]] = (),
    ) -> None:
        framing = [(b"content-type", content_type), (b"content-length", b"%d" % len(body))]
        start = {"type": "http.response.start", "status": status, "headers": [*framing, *headers]}
        await self.send(start)
        await self._send({"type": "http.response.body", "body": body})

    async def refuse(self, error: ApiError) -> None:
        reply = ErrorReply(error=Problem(code=error.code, message=str(error), request_id=self.id))
        headers = [(name.encode(), value.encode()) for name, value in error.headers.items()]
        await self.reply(reply.model_dump_json().encode(), error.status, headers=headers)

    def require_method(self, *allowed: str) -> None:
        if self.scope["method"] not in allowed:
            message = f"This route takes {allowed[0]}, not {self.scope['method']}."
            raise ApiError(405, "method_not_allowed", message, {"Allow": ", ".join(allowed)})

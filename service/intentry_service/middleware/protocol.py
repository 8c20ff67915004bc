"""uvicorn's HTTP/1.1 on httptools, with the limits that it lacks.

Its other parser, h11, doubles the cost of a request, and it too waits for ever for half of one.
"""

import asyncio
import os
from typing import Any, ClassVar

import httptools
import uvicorn.config
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from intentry_service import metrics
from intentry_service.errors import ApiError
from intentry_service.middleware.accounting import error_response
from intentry_service.settings import Settings

_LINGER_SECONDS = 2  # closing on unread bytes resets the connection, which loses the answer


def install(settings: Settings) -> None:
    """BentoML starts uvicorn with its defaults, so those are what must change."""
    LimitedProtocol.settings = settings
    uvicorn.config.HTTP_PROTOCOLS["auto"] = f"{__name__}:{LimitedProtocol.__name__}"
    uvicorn.config.WS_PROTOCOLS["auto"] = None


class LimitedProtocol(HttpToolsProtocol):
    settings: ClassVar[Settings]

    _framing_bytes = 0  # received since the last part of a body, or the end of the last headers
    _mid_request = False
    _offers_upgrade = False
    _refused = False
    _deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._limit_waiting()

    def connection_lost(self, exc: Exception | None) -> None:
        self._cancel_deadline()
        self._unset_keepalive_if_required()
        super().connection_lost(exc)

    def data_received(self, data: bytes | memoryview) -> None:
        if self._refused:
            return
        self._unset_keepalive_if_required()
        self._framing_bytes += len(data)
        try:
            self._parse(data)
            self._check_header_size(self._framing_bytes)
        except ApiError as error:
            self._refuse(error)
        except httptools.HttpParserError as error:
            cause = error.__context__  # what a callback raised
            message = "The request is not valid HTTP/1.1. If it used https://, use http://."
            malformed = ApiError(400, "invalid_request", message)
            self._refuse(cause if isinstance(cause, ApiError) else malformed)
        else:
            if self.cycle is None or self.cycle.response_complete:
                self._limit_waiting()

    def on_message_begin(self) -> None:
        self._mid_request = True
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        if self._framing_bytes > self.settings.max_header_bytes:  # with some body, perhaps
            sizes = (len(name) + len(value) for name, value in self.headers)
            self._check_header_size(len(self.url) + sum(sizes))
        self._framing_bytes = 0
        self._cancel_deadline()
        self._offers_upgrade = self.parser.should_upgrade()
        if not self._offers_upgrade:
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._framing_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._mid_request = False
        self._cancel_deadline()
        if not self._offers_upgrade:
            super().on_message_complete()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        if self._mid_request and self.cycle.response_complete:
            self._limit_waiting()

    def _parse(self, data: bytes | memoryview) -> None:
        """Java's client and `curl --http2` offer an upgrade, after which httptools reads no body.

        An offer may be ignored, so such a request is parsed again without it.
        """
        while True:
            try:
                return self.parser.feed_data(data)
            except httptools.HttpParserUpgrade as upgrade:
                kept = [b"%s: %s\r\n" % one for one in self.headers if one[0] != b"upgrade"]
                if len(kept) == len(self.headers):  # CONNECT
                    raise httptools.HttpParserError from None
                version = self.parser.get_http_version().encode()
                first = b"%s %s HTTP/%s\r\n" % (self.parser.get_method(), self.url, version)
                data = b"".join([first, *kept, b"\r\n", data[upgrade.args[0] :]])
                self.parser = httptools.HttpRequestParser(self)
                self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # as uvicorn's

    def _check_header_size(self, size: int) -> None:
        if size > (limit := self.settings.max_header_bytes):
            message = f"A request's URL and headers may take {limit:,} bytes, and these take more."
            raise ApiError(431, "headers_too_large", message)

    def _limit_waiting(self) -> None:
        """For when no route is reading: its own time limit covers the rest."""
        if self._mid_request:
            if self._deadline is None:
                self._deadline = self.loop.call_later(self.settings.header_seconds, self._give_up)
        else:
            self.timeout_keep_alive_task = self.loop.call_later(
                self.timeout_keep_alive, self.timeout_keep_alive_handler
            )

    def _give_up(self) -> None:
        seconds = self.settings.header_seconds
        message = f"A request's headers must arrive within {seconds:g} s, and these did not."
        self._refuse(ApiError(408, "request_timeout", message))

    def _refuse(self, error: ApiError) -> None:
        self._refused = True
        self._cancel_deadline()
        cycle = self.cycle
        answered = (
            cycle and cycle.scope is self.scope and self._mid_request and cycle.response_started
        )
        if answered or (cycle and cycle.response_started and not cycle.response_complete):
            self.transport.close()
            return
        if cycle:
            cycle.disconnected = True
            cycle.message_event.set()
        metrics.REQUESTS.labels("", "other", "other", error.status).inc()
        id = os.urandom(8).hex()
        response = error_response(error, id)
        headers = [*response.raw_headers, (b"x-request-id", id.encode()), (b"connection", b"close")]
        lines = [STATUS_LINE[error.status], *(b"%s: %s\r\n" % one for one in headers), b"\r\n"]
        self.transport.write(b"".join([*lines, response.body]))
        self.transport.write_eof()
        self._deadline = self.loop.call_later(_LINGER_SECONDS, self.transport.close)

    def _cancel_deadline(self) -> None:
        if self._deadline:
            self._deadline.cancel()
            self._deadline = None

"""Which bot a request is for, and which bots its key may use."""

import re
from dataclasses import dataclass

from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from intentry_service.settings import DEFAULT_BOT

_PREFIX = re.compile(r"/bots/([^/]+)(?=/)")


@dataclass(slots=True)
class Caller:
    bot: str = DEFAULT_BOT
    prefix: str = ""  # "/bots/NAME", if the path began with it
    bots: frozenset[str] | None = None  # those that the key is limited to

    @staticmethod
    def of(request: Request) -> Caller:
        return request.scope["caller"]

    def may_use(self, bot: str) -> bool:
        return self.bots is None or bot in self.bots


class BotPrefix:
    """Makes /bots/NAME the root path, so that routes are matched against what follows it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            prefix = _PREFIX.match(scope["path"])
            caller = scope["caller"] = Caller(prefix[1], prefix[0]) if prefix else Caller()
            scope["root_path"] = caller.prefix
        await self._app(scope, receive, send)

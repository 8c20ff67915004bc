"""Who is let in: holders of a key, or, when no key is set, programs on this machine."""

import hashlib
import ipaddress
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal

from intentry_service.errors import ApiError
from intentry_service.settings import Settings

Headers = Mapping[bytes, bytes]
KeyRole = Literal["anyone", "client", "metrics", "admin"]

_FORWARDING = frozenset(
    b"forwarded via x-forwarded-for x-forwarded-host x-forwarded-proto x-real-ip".split()
)
_LOCAL_HOST = re.compile(rb"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)
_SET_KEYS = "To serve others, set INTENTRY_CLIENT_KEYS and INTENTRY_ADMIN_KEYS."


class Access:
    def __init__(self, settings: Settings) -> None:
        self.has_keys = settings.has_keys
        # For each key and role, the bots that it is limited to, or None. Keys are looked up by
        # digest, so that the time taken says nothing about them.
        self._grants: dict[bytes, dict[KeyRole, frozenset[str] | None]] = {}
        for bot, key in settings.bot_client_keys:
            self._grant(key, ["client"], bot)
        for bot, key in settings.bot_admin_keys:
            self._grant(key, ["client", "admin"], bot)
        for key in settings.client_keys:  # after those, so that the wider grant stands
            self._grant(key, ["client"])
        for key in settings.metrics_keys:
            self._grant(key, ["metrics"])
        for key in settings.admin_keys:
            self._grant(key, ["client", "metrics", "admin"])

    def check_key(self, key: bytes | None, role: KeyRole) -> frozenset[str] | None:
        """The bots that the key is limited to in this role, if it is."""
        granted = self._grants.get(_digest(key)) if key else None
        if granted is None:
            cause = "The API key is not one of this server's." if key else "An API key is needed."
            message = f"{cause} Send it as the header `Authorization: Bearer KEY`."
            raise ApiError(401, "unauthorized", message, {"WWW-Authenticate": "Bearer"})
        if role not in granted:
            keys = "an admin key" if role == "admin" else f"a {role} key or an admin key"
            raise ApiError(403, "forbidden", f"This route needs {keys}, and yours is not one.")
        return granted[role]

    def _grant(self, key: str, roles: list[KeyRole], bot: str | None = None) -> None:
        granted = self._grants.setdefault(_digest(key.encode()), {})
        for role in roles:
            granted[role] = (granted.get(role) or frozenset()) | {bot} if bot else None


def bearer_key(headers: Headers) -> bytes | None:
    scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
    return key.strip() if scheme.lower() == b"bearer" else None


def check_local(peer: str | None, headers: Headers, role: KeyRole) -> None:
    """The guard of a server with no keys. `peer` is None on the worker's private Unix socket."""
    host = headers.get(b"host", b"")
    if peer is not None and not _is_loopback(peer):
        cause = "this request came from another machine"
    elif not _FORWARDING.isdisjoint(headers):
        cause = "this request came through a proxy"
    elif not _LOCAL_HOST.fullmatch(host):
        cause = "this request's Host header is not localhost or a loopback address"
    elif role != "anyone" and _from_another_site(headers, host):
        cause = "this request came from a page on another site"
    else:
        return
    message = f"With no API key set, only this machine is served, and {cause}. {_SET_KEYS}"
    raise ApiError(403, "local_only", message)


def _from_another_site(headers: Headers, host: bytes) -> bool:
    if headers.get(b"sec-fetch-site", b"none") not in (b"none", b"same-origin"):
        return True
    return b"origin" in headers and headers[b"origin"].partition(b"://")[2] != host


@lru_cache(maxsize=256)
def _is_loopback(peer: str) -> bool:
    try:
        return ipaddress.ip_address(peer.removeprefix("::ffff:")).is_loopback
    except ValueError:  # uvicorn takes the peer from X-Forwarded-For, which may hold anything
        return False


def _digest(key: bytes) -> bytes:
    return hashlib.sha256(key).digest()

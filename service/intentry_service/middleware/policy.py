"""For each route: who may call it, how much they may send, and how long it may take."""

from dataclasses import dataclass
from typing import Literal

from intentry_service.settings import Settings

Audience = Literal["anyone", "client", "metrics", "admin"]

PROBES = ("/livez", "/readyz")
DETECTION = ("/detect", "/model/parse", "/status", "/version")
UPLOADS = ("/discover/jobs",)


@dataclass(frozen=True, slots=True)
class Policy:
    audience: Audience
    max_bytes: int
    seconds: float  # until the answer starts


class Policies:
    """A route that is not listed here needs an admin key."""

    def __init__(self, settings: Settings) -> None:
        def policy(audience: Audience, seconds: float = settings.request_seconds) -> Policy:
            return Policy(audience, settings.max_body_bytes, seconds)

        upload = Policy("admin", settings.max_upload_bytes, settings.upload_seconds)
        self._admin = policy("admin")
        self._by_path = {
            **dict.fromkeys(("/", *PROBES), policy("anyone")),  # the page holds no data
            **dict.fromkeys(DETECTION, policy("client", settings.detect_seconds)),
            **dict.fromkeys(("/name", "/classify", "/docs.json"), policy("client")),
            **dict.fromkeys(UPLOADS, upload),
            "/discover": policy("admin", settings.discover_seconds),
            "/metrics": policy("metrics"),
        }

    def __contains__(self, path: str) -> bool:
        return path in self._by_path

    def of(self, path: str) -> Policy:
        return self._by_path.get(path, self._admin)

"""The service's settings. Each is read from the variable INTENTRY_<NAME>."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from intentry.devices import DeviceChoice
from intentry.errors import InputError

Role = Literal["all", "detect", "worker"]
PREFIX = "INTENTRY_"
MIN_KEY_LENGTH = 16
DEFAULT_BOT = "default"
BOT_NAME = r"^[a-z0-9][a-z0-9_-]{0,62}$"  # safe in a path, on any file system


def _split_keys(keys: str | tuple[str, ...]) -> tuple[str, ...]:
    keys = tuple(key.strip() for key in keys.split(",")) if isinstance(keys, str) else keys
    # An empty variable is more likely a secret that failed to load than a wish for no keys.
    if any(len(key) < MIN_KEY_LENGTH for key in keys):
        raise ValueError(
            f"each key needs {MIN_KEY_LENGTH} characters or more; `openssl rand -hex 24` makes one"
        )
    return keys


def _split_pairs(entries: Iterable[str], what: str) -> list[tuple[str, str]]:
    """Each NAME=VALUE as a bot's name and a value. An error quotes neither: it may be a key."""
    pairs = [entry.strip().partition("=")[::2] for entry in entries]
    for name, value in pairs:
        if not value or not re.fullmatch(BOT_NAME, name):
            raise ValueError(
                f"each entry must be NAME={what}, where a bot's name is up to 63 lower-case "
                "letters, digits, dashes and underscores"
            )
    return pairs


def _split_bot_keys(keys: object) -> object:
    if not isinstance(keys, str):
        return keys
    pairs = _split_pairs(keys.split(","), "KEY")
    _split_keys(tuple(key for _, key in pairs))
    return pairs


def _split_bots(bots: object) -> object:
    """From a list of NAME=MODEL, or the same with commas between. JSON is for paths with commas."""
    if isinstance(bots, str):
        bots = json.loads(bots) if bots.startswith("[") else bots.split(",") if bots else []
    if not isinstance(bots, list):
        return bots
    pairs = _split_pairs(bots, "MODEL")
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a bot may be given only once")
    return dict(pairs)


Keys = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split_keys), Field(repr=False)]
BotKeys = Annotated[
    tuple[tuple[str, str], ...], NoDecode, BeforeValidator(_split_bot_keys), Field(repr=False)
]


class Settings(BaseSettings):
    """docs/configuration.md describes each field."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, frozen=True)

    model: Annotated[Path | None, BeforeValidator(lambda path: path or None)] = Path("model")
    bots: Annotated[dict[str, Path], NoDecode, BeforeValidator(_split_bots)] = {}
    role: Role = "all"
    device: DeviceChoice = "auto"
    workers: PositiveInt | None = None
    worker_url: Annotated[str, Field(pattern=r"^https?://[^/]+")] | None = None
    worker_niceness: int = Field(10, ge=0, le=19)

    data_dir: Path = Path("intentry-data")
    storage_url: str | None = Field(None, repr=False)
    database_url: str | None = Field(None, repr=False)
    retention_days: PositiveFloat = 30
    worker_lease_seconds: PositiveFloat = 30
    test_set: Path | None = None

    client_keys: Keys = ()
    admin_keys: Keys = ()
    metrics_keys: Keys = ()
    bot_client_keys: BotKeys = ()
    bot_admin_keys: BotKeys = ()

    max_header_bytes: PositiveInt = 64 * 2**10
    max_body_bytes: PositiveInt = 8 * 2**20
    max_upload_bytes: PositiveInt = 2 * 2**30
    max_texts: PositiveInt = 1000
    max_classify_texts: PositiveInt = 100
    max_discover_texts: PositiveInt = 20_000
    max_queued_texts: PositiveInt = 2048
    max_queued_requests: PositiveInt = 16
    max_queued_jobs: PositiveInt = 20

    header_seconds: PositiveFloat = 10
    detect_seconds: PositiveFloat = 10
    discover_seconds: PositiveFloat = 300
    upload_seconds: PositiveFloat = 3600
    request_seconds: PositiveFloat = 120
    drain_seconds: NonNegativeFloat = 0.5
    model_poll_seconds: PositiveFloat = 1

    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["auto", "json", "text"] = "auto"

    @classmethod
    def read(cls, **given: Any) -> Settings:
        """From the environment, with `given` taking precedence."""
        try:
            return cls(**given)
        except ValidationError as error:
            first = error.errors()[0]
            name = f"{PREFIX}{first['loc'][0]}".upper()
            name = "--bot" if first["loc"][0] == "bots" and "bots" in given else name
            raise InputError(f"{name}: {first['msg'].removeprefix('Value error, ')}.") from None

    @classmethod
    def of_command(cls, **options: object) -> Settings:
        """None leaves an option to the environment. Unless one names a model, there is none."""
        given = {name: value for name, value in options.items() if value is not None}
        given.setdefault("model", os.environ.get(f"{PREFIX}MODEL", ""))
        settings = cls.read(**given)
        if settings.model and DEFAULT_BOT in settings.bots:
            raise InputError(f"MODEL is the bot {DEFAULT_BOT}, so leave out --bot {DEFAULT_BOT}=….")
        return settings

    def paths(self) -> dict[str, Path]:
        return {name: value for name, value in self if isinstance(value, Path)}

    @property
    def base_models(self) -> dict[str, Path]:
        """The bundles that the server was given, by bot."""
        return ({DEFAULT_BOT: self.model} if self.model else {}) | self.bots

    @property
    def has_keys(self) -> bool:
        return any(value for name, value in self if name.endswith("_keys"))

    @property
    def storage(self) -> str:
        """Where files that replicas share are kept, as fsspec names it."""
        return self.storage_url or str(self.data_dir.absolute() / "storage")

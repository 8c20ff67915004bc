"""The bots, their settings, and which model each serves. It is all files: /detect has no database.

    <storage>/bots/<bot>/settings.json           marks a bot that was created
    <storage>/bots/<bot>/models/<base>.promoted  the versions promoted over <base>, the latest first
    <storage>/bots/.stamp                        changes whenever any of that does

The files of the bot `default` are at the top of the storage. A bot's base is the model that the
server was given for it, if any. Promotions hold for one base, so a server that is given a newer
model serves that one.
"""

import re
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from intentry.data.redaction.own_patterns import MaskPatterns, overlaid
from intentry.detection.bundle import MANIFEST, NAMER, Bundle
from intentry.errors import BundleError, InputError
from intentry_service.bots.bot_settings import BotSettings
from intentry_service.errors import ApiError, unknown_bot
from intentry_service.settings import BOT_NAME, DEFAULT_BOT, Settings
from intentry_service.store.bundles import BundleStore, checked
from intentry_service.store.storage import Storage, bot_prefix

_STAMP = "bots/.stamp"
_MOST_PROMOTIONS = 100  # that can be rolled back, one after another
_SECONDS_BEFORE_RECHECK = 30


class NoModel(ApiError):
    def __init__(self, bot: str) -> None:
        message = (
            f"The bot {bot} has no model yet. Import examples with POST /bots/{bot}/examples/"
            f'import, then train one with POST /bots/{bot}/models/jobs {{"promote": true}}.'
        )
        super().__init__(409, "no_model", message)


def check_bot_name(bot: str) -> None:
    if not re.fullmatch(BOT_NAME, bot):
        raise InputError(
            "A bot's name has up to 63 lower-case letters, digits, dashes and underscores, "
            f"and starts with a letter or digit, but {bot[:70]!r} was given."
        )


def check_detection_files(bundle: Bundle) -> None:
    for name in bundle.manifest.files:
        if not name.startswith(f"{NAMER}/"):  # large, and no part of detection
            bundle.file(name)


class Bots:
    """`default` and the bots that the server was given always exist."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._storage = Storage(settings.storage)
        self.given = settings.base_models
        self._registries: dict[str, Registry] = {}

    def names(self) -> list[str]:
        return sorted({DEFAULT_BOT, *self.given, *filter(self.exists, self._storage.names("bots"))})

    def exists(self, bot: str) -> bool:
        if bot == DEFAULT_BOT or bot in self.given:
            return True
        return bool(re.fullmatch(BOT_NAME, bot)) and self._storage.exists(_settings_key(bot))

    def registry(self, bot: str) -> Registry:
        if not self.exists(bot):
            self._registries.pop(bot, None)
            raise unknown_bot(bot)
        if bot not in self._registries:
            self._registries[bot] = Registry(self._settings, bot)
        return self._registries[bot]

    def stamp(self) -> tuple[object, ...]:
        """Costs one read of storage. While it is the same, so are all bots, settings and models."""
        marks: list[object] = []
        with suppress(FileNotFoundError):
            marks.append(self._storage.read(_STAMP))
        for folder in self.given.values():
            with suppress(OSError):
                status = (folder / MANIFEST).stat()
                marks.append((status.st_ino, status.st_mtime_ns))
        return tuple(marks)

    def create(self, bot: str, settings: BotSettings) -> None:
        if self.exists(bot):
            raise ApiError(409, "conflict", f"There is already a bot {bot}. Choose another name.")
        Registry(self._settings, bot).configure(settings)

    def keep(self, bot: str) -> None:
        """List a given bot in storage, so that its catalogue outlasts a start without it."""
        if bot != DEFAULT_BOT and not self._storage.exists(_settings_key(bot)):
            self.registry(bot).configure(BotSettings())

    def unlist(self, bot: str) -> None:
        """The first step of deleting a bot: no process serves it any more."""
        if bot == DEFAULT_BOT or bot in self.given:
            message = (
                f"The bot {bot} cannot be deleted: only one that was made with POST /bots, or "
                "that the server is no longer started with, can."
            )
            raise ApiError(409, "conflict", message)
        self._storage.delete(_settings_key(bot))
        self._registries.pop(bot, None)
        _touch(self._storage)


class Registry:
    """One bot's models."""

    def __init__(self, settings: Settings, bot: str = DEFAULT_BOT) -> None:
        check_bot_name(bot)
        self.bot = bot
        self.refused: str | None = None  # why `wanted` last passed over the promoted model
        self.store = BundleStore(settings, bot_prefix(bot))
        self._base = settings.base_models.get(bot)
        self._storage = Storage(settings.storage)
        self._sound: dict[str, Bundle] = {}
        self._damaged: dict[str, tuple[float, str]] = {}

    @property
    def has_base(self) -> bool:
        return self._base is not None

    def base(self) -> Bundle:
        if self._base is None:
            raise NoModel(self.bot)
        return Bundle.open(self._base)

    def wanted(self) -> Bundle:
        """The bundle to serve: the one last promoted or, if that is damaged, the one before.

        A process checks each version once, so it keeps a model whose files are damaged later.
        """
        refusals = []
        try:
            for version in self.promoted():
                try:
                    return self.check(version)
                except BundleError as error:
                    refusals.append(str(error))
            if refusals and not self.has_base:
                raise BundleError(refusals[0])
            return self.base()
        finally:
            self.refused = refusals[0] if refusals else None

    def open(self, version: str) -> Bundle:
        """The base or a published bundle."""
        if self.has_base and (base := self.base()).version == version:
            return base
        return self.store.open(version)

    def publish(self, bundle: Bundle) -> None:
        """Make a bundle available to every replica. Nothing serves it until it is promoted."""
        self.store.publish(bundle)

    def promoted(self) -> list[str]:
        """The promotions that stand, the latest first."""
        try:
            return self._storage.read(self._pointer()).decode(errors="replace").split()
        except FileNotFoundError:
            return []

    def promote(self, version: str) -> None:
        """Have every replica serve a published version, or the base. A damaged one is refused."""
        self.verify(version)
        self.set_promoted([version, *self.promoted()])

    def verify(self, version: str) -> None:
        bundle = self.open(version)
        for name in bundle.manifest.files:
            bundle.file(name)
        self._damaged.pop(version, None)

    def set_promoted(self, versions: Sequence[str]) -> None:
        self._storage.write(self._pointer(), "\n".join(versions[:_MOST_PROMOTIONS]).encode())
        _touch(self._storage)

    def remove(self, version: str) -> None:
        """Delete a published bundle, unless it is the promoted one."""
        promoted = self.promoted()
        if version in promoted[:1]:
            raise BundleError(f"The model {version} is being served. Promote another one first.")
        if version in promoted:
            self.set_promoted([other for other in promoted if other != version])
        self._sound.pop(version, None)
        self.store.remove(version)

    def settings(self) -> BotSettings:
        try:
            return BotSettings.model_validate_json(self._storage.read(_settings_key(self.bot)))
        except FileNotFoundError:
            return BotSettings()

    def mask_patterns(self, model: Bundle | None = None) -> MaskPatterns:
        """The settings' patterns, over those of `model` or else of the served one."""
        with suppress(NoModel, BundleError):
            model = model or self.wanted()
        trained = model.mask_patterns.to_dict() if model else {}
        return MaskPatterns(overlaid(trained, self.settings().mask_patterns or {}))

    def configure(self, settings: BotSettings) -> None:
        content = settings.model_dump_json(exclude_none=True)
        self._storage.write(_settings_key(self.bot), content.encode())
        _touch(self._storage)

    def _pointer(self) -> str:
        base = checked(self.base().version) if self.has_base else "none"
        return f"{bot_prefix(self.bot)}models/{base}.promoted"

    def check(self, version: str) -> Bundle:
        """A bundle that /detect can load."""
        if (bundle := self._sound.get(version)) is None:
            until, cause = self._damaged.get(version, (0, ""))
            if time.monotonic() < until:
                raise BundleError(cause)
            try:
                bundle = self.open(version)
                check_detection_files(bundle)
            except BundleError as error:
                self._damaged[version] = time.monotonic() + _SECONDS_BEFORE_RECHECK, str(error)
                raise
            self._sound = {version: bundle}
        return replace(bundle)  # what its user loads is then not kept here


def _settings_key(bot: str) -> str:
    return f"bots/{bot}/settings.json"


def _touch(storage: Storage) -> None:
    storage.write(_STAMP, uuid.uuid4().hex.encode())

"""The bots that a /detect process serves, each with the model that the registry wants for it."""

import asyncio
import threading
import time
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from intentry.detection.bundle import Bundle
from intentry.detection.detector import Detector
from intentry.detection.sessions import sharing_weights
from intentry.entities import base_name
from intentry.errors import IntentryError
from intentry_service import metrics
from intentry_service.bots.loaded_model import announce, return_freed_memory
from intentry_service.bots.quality import Quality
from intentry_service.bots.registry import Bots, NoModel, Registry
from intentry_service.errors import ApiError, unknown_bot
from intentry_service.logs import log
from intentry_service.settings import Settings

WARM_UP = ["hello", "a longer message, so that the encoder sets memory aside for one " * 12]
_SECONDS_BEFORE_RETRY = 30


@dataclass(frozen=True)
class ServedModel:
    detector: Detector
    quality: Quality
    retrieval_intents: list[str]  # their base names
    responses: dict[str, list[Any]]  # by their full names

    @property
    def version(self) -> str:
        return self.detector.bundle.version


class ServedBot:
    """`model` is replaced in one assignment, once its successor is warm. Read it once a request."""

    def __init__(self, registry: Registry, settings: Settings) -> None:
        self.name = registry.bot
        self.model: ServedModel | None = None
        self.refusal: str | None = None  # why the model that should be served is not
        self.captured_share = 0.0
        self._registry = registry
        self._device = settings.device
        self._retry_at: dict[str, float] = {}

    def refresh(self, *, share_weights: bool) -> None:
        """Swap if another model is wanted. If that one will not load, keep the current one."""
        try:
            self.captured_share = self._registry.settings().captured_share
            if self.model:  # new settings hold at once, even if a new model is refused
                detector = self.model.detector
                detector.mask_patterns = self._registry.mask_patterns(detector.bundle)
            wanted = self._registry.wanted()
            if not self.model or wanted.version != self.model.version:
                if time.monotonic() < self._retry_at.get(wanted.version, 0):
                    return
                self._retry_at = {wanted.version: time.monotonic() + _SECONDS_BEFORE_RETRY}
                with sharing_weights() if share_weights else nullcontext():
                    self._swap(self._load(wanted))
            self._registry.store.drop_stale_copies()
        except NoModel:
            self.retire()
        except Exception as error:
            self._refuse(str(error), unexpected=not isinstance(error, IntentryError | OSError))
        else:
            self._retry_at = {}
            self._refuse(self._registry.refused)

    def retire(self) -> None:
        self._refuse(None)
        if self.model:
            self._swap(None)
            self._registry.store.drop_stale_copies()

    def _load(self, bundle: Bundle) -> ServedModel:
        loaded = self.model.detector.encoder_for(bundle) if self.model else None
        detector = Detector(bundle, self._device, 1, loaded)  # there is a process for each core
        detector.mask_patterns = self._registry.mask_patterns(bundle)
        if not loaded:
            detector.encoder.prepare_for_requests()
        detector.detect(WARM_UP)
        announce(bundle, bot=self.name, detection=detector.encoder.device)
        retrieval = sorted({base for name in bundle.intents if (base := base_name(name)) != name})
        responses = bundle.read_definitions().responses if retrieval else {}
        return ServedModel(detector, Quality(self.name, bundle.clusters), retrieval, responses)

    def _swap(self, model: ServedModel | None) -> None:
        earlier, self.model = self.model, model
        if earlier:
            metrics.MODEL.labels(self.name, earlier.version).set(0)
        if model:
            metrics.MODEL.labels(self.name, model.version).set(1)
        created = model.detector.bundle.manifest.created.timestamp() if model else 0
        metrics.MODEL_CREATED.labels(self.name).set(created)
        metrics.DRIFT.labels(self.name).set(0)

    def _refuse(self, cause: str | None, *, unexpected: bool = False) -> None:
        metrics.MODEL_REFUSED.labels(self.name).set(cause is not None)
        if cause not in (None, self.refusal):
            fields = {"fields": {"bot": self.name}}
            message = "Refused a model of the bot %s: %s"
            log.error(message, self.name, cause, exc_info=unexpected, extra=fields)
        self.refusal = cause


class ServedBots:
    def __init__(self, settings: Settings) -> None:
        self.bots: dict[str, ServedBot] = {}  # replaced, never changed: requests read it meanwhile
        self._settings = settings
        self._registry = Bots(settings)
        self._stamp: object = None
        self._refreshing = threading.Lock()
        self._catching_up = asyncio.Lock()  # so that requests wait here, and not in threads
        self.refresh()

    async def has(self, name: str) -> bool:
        """Before it says no, or finds no model, it looks again: the bot may just have been made."""
        if name not in self.bots or not self.bots[name].model:
            async with self._catching_up:
                await asyncio.to_thread(self.refresh, retry_refused=False)
        return name in self.bots

    def model(self, name: str) -> ServedModel:
        if (bot := self.bots.get(name)) is None:
            raise unknown_bot(name)
        if model := bot.model:
            return model
        if bot.refusal is None:
            raise NoModel(name)
        message = f"The model of the bot {name} cannot be loaded. The server's log says why."
        raise ApiError(409, "bad_bundle", message)

    def models(self) -> dict[str, ServedModel]:
        return {name: model for name, bot in self.bots.items() if (model := bot.model)}

    def refresh(self, *, retry_refused: bool = True) -> None:
        """While nothing changes, this costs one read of storage, however many bots there are."""
        with self._refreshing:
            stamp = self._registry.stamp()
            if stamp != self._stamp:
                self._list_bots()
                due = list(self.bots.values())
            else:
                due = [bot for bot in self.bots.values() if retry_refused and bot.refusal]
            for bot in due:
                bot.refresh(share_weights=len(self.bots) > 1)  # sharing costs a lone bot 2%
            self._stamp = stamp

    async def follow(self) -> None:
        trimmed_for: object = None
        complaint = ""
        while True:
            versions = [(name, model.version) for name, model in self.models().items()]
            await asyncio.sleep(self._settings.model_poll_seconds)
            if versions != trimmed_for:  # by now, requests have let go of the models before these
                trimmed_for = versions
                await asyncio.to_thread(return_freed_memory)
            try:
                await asyncio.to_thread(self.refresh)
                complaint = ""
            except Exception as error:
                if str(error) != complaint:
                    log.warning("Cannot look for new models, so the loaded ones stay: %s", error)
                complaint = str(error)

    def _list_bots(self) -> None:
        earlier = self.bots
        self.bots = {
            name: earlier.get(name) or ServedBot(Registry(self._settings, name), self._settings)
            for name in self._registry.names()
        }
        for name in earlier.keys() - self.bots.keys():
            earlier[name].retire()

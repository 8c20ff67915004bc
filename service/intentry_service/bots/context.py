"""What the worker's routes and jobs share: the bots, and their models, loaded when needed."""

import asyncio
import threading
from collections import defaultdict
from dataclasses import dataclass
from weakref import WeakValueDictionary

from intentry.clustering.neighbours import search_device
from intentry.detection.bundle import NAMER, Bundle
from intentry.detection.detector import Detector
from intentry.detection.sessions import sharing_weights
from intentry.errors import BundleError, IntentryError
from intentry.naming.namer import Namer
from intentry_service.bots.bounded_executor import BoundedExecutor
from intentry_service.bots.loaded_model import announce, return_freed_memory
from intentry_service.bots.registry import Bots, NoModel
from intentry_service.logs import log
from intentry_service.settings import DEFAULT_BOT, Settings

_MOST_LOADED = 4  # bots' models; another takes under a second to load, since FlanT5 is shared


@dataclass(frozen=True)
class WorkerModel:
    bundle: Bundle
    detector: Detector
    namer: Namer


class Context:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.bots = Bots(settings)
        self.executor = BoundedExecutor(settings.max_queued_requests)
        self.default_version: str | None = None
        self._names = {DEFAULT_BOT, *settings.base_models}
        self._loaded: dict[str, WorkerModel] = {}  # by bot, the most recently used last
        self._namers: WeakValueDictionary[object, Namer] = WeakValueDictionary()
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._loading = threading.Lock()
        self._stamp: object = None
        self._complaints: dict[str, str] = {}

    def has_bot(self, name: str) -> bool:
        """It may be a poll late in saying no: `Bots.registry` has the last word."""
        return name in self._names or self.bots.exists(name)

    def model(self, bot: str, version: str | None = None) -> WorkerModel:
        """The bot's served model, or else a published one, loaded for this caller alone."""
        registry = self.bots.registry(bot)
        with self._locks[bot]:
            held = self._loaded.get(bot)
            if not (held and held.bundle.version == version):
                try:
                    bundle = registry.wanted()
                    if version not in (None, bundle.version):
                        return self._load(registry.open(version or ""), held)
                    if not (held and held.bundle.version == bundle.version):
                        held = self._load_and_announce(bot, bundle, held)
                except BundleError as error:
                    if held is None or version:
                        raise
                    self._complain(bot, error)
            self._loaded.pop(bot, None)
            self._loaded[bot] = held
            for idle in list(self._loaded)[:-_MOST_LOADED]:
                self._loaded.pop(idle, None)
            return held

    def refresh(self) -> None:
        """Have `default` warm, and let go of what is no longer served."""
        stamp = self.bots.stamp()
        if stamp == self._stamp:
            return
        self._names = set(self.bots.names())
        for bot in self._loaded.keys() - self._names:
            self._loaded.pop(bot, None)
        for bot in self._names:
            self.bots.registry(bot).store.drop_stale_copies()
        for bot in {DEFAULT_BOT, *self._loaded}:
            version = None
            try:
                version = self.model(bot).bundle.version
            except NoModel:
                self._loaded.pop(bot, None)
            except IntentryError as error:
                self._complain(bot, error)
            if bot == DEFAULT_BOT:
                self.default_version = version
        self._stamp = stamp
        return_freed_memory()

    async def follow(self) -> None:
        while True:
            await asyncio.sleep(self.settings.model_poll_seconds)
            await asyncio.to_thread(self.try_refresh)

    def try_refresh(self) -> None:
        try:
            self.refresh()
        except Exception as error:  # such as an outage of storage: the next poll tries again
            self._complain("", error)

    def _complain(self, bot: str, error: Exception) -> None:
        if self._complaints.get(bot) != str(error):
            self._complaints[bot] = str(error)
            is_known = isinstance(error, IntentryError | OSError)
            log.error("Refused a model: %s", error, exc_info=not is_known)

    def _load(self, bundle: Bundle, held: WorkerModel | None) -> WorkerModel:
        device = self.settings.device
        with sharing_weights():
            detector = Detector(
                bundle, device, encoder=held.detector.encoder_for(bundle) if held else None
            )
        files = bundle.manifest.files
        same = bundle.manifest.encoder, *(files[name] for name in files if name.startswith(NAMER))
        with self._loading:
            if other := self._namers.get(same):
                namer = other.for_bundle(bundle, detector.encoder)
            else:
                namer = Namer.from_bundle(bundle, detector.encoder, device)
            self._namers[same] = namer
        return WorkerModel(bundle, detector, namer)

    def _load_and_announce(self, bot: str, bundle: Bundle, held: WorkerModel | None) -> WorkerModel:
        model = self._load(bundle, held)
        announce(
            bundle,
            bot=bot,
            embedding=model.detector.encoder.device,
            search=search_device(self.settings.device),
            naming=model.namer.device,
        )
        return model

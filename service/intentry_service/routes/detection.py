"""The routes that need only the encoder and its heads."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib.metadata import version

from pydantic import BaseModel
from pydantic_core import to_json

from intentry.detection.bundle import Bundle
from intentry.detection.detector import Detector
from intentry.detection.results import Result
from intentry.detection.tokens import MAX_CHARACTERS
from intentry_service import metrics
from intentry_service.bots.batcher import Batcher
from intentry_service.bots.loaded_model import LoadedModel, announce
from intentry_service.bots.quality import Quality
from intentry_service.bots.registry import Registry
from intentry_service.errors import ApiError, check_count
from intentry_service.middleware.exchange import Exchange
from intentry_service.middleware.lifecycle import in_background
from intentry_service.routes import rasa
from intentry_service.routes.forward import Forwarder
from intentry_service.routes.schemas import DetectReply, DetectRequest
from intentry_service.settings import Settings

_WARM_UP = ["hello", "a longer message, so that the encoder sets memory aside for one " * 12]
_TEXTS_BETWEEN_CLOSINGS = 100
_KEPT_CHARACTERS = 2 * MAX_CHARACTERS  # masking may shorten a text before the encoder cuts it


@dataclass(frozen=True)
class _Model:
    detector: Detector
    quality: Quality


class FrontRoutes:
    def __init__(self, settings: Settings, worker_url: str | None) -> None:
        self._settings = settings
        self._forwarder = Forwarder(worker_url) if worker_url else None
        self._batcher = Batcher(settings.max_queued_texts)
        self._answered = 0  # texts, since a connection was last shed
        self._routes: dict[str, tuple[str, Callable[[Exchange], Awaitable[BaseModel]]]] = {
            "/detect": ("POST", self._detect),
            "/model/parse": ("POST", self._parse),
            "/status": ("GET", self._status),
            "/version": ("GET", self._version),
        }

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._models = LoadedModel(Registry(self._settings), self._load)
        runs = 2 if self._models.current.detector.encoder.device == "cuda" else 1
        async with in_background(
            self._models.follow(self._settings.model_poll_seconds),
            self._report_drift(),
            *(self._batcher.run() for _ in range(runs)),
        ):
            yield

    def ready_model(self) -> str:
        detector = self._models.current.detector
        if self._batcher.failing:  # the fault of one batch, or of the model or its device?
            try:
                detector.detect(_WARM_UP[:1])
            except Exception:
                raise ApiError(503, "not_ready", "The model fails; the log says where.") from None
        return detector.bundle.version

    async def answer(self, exchange: Exchange) -> None:
        if route := self._routes.get(exchange.scope["path"]):
            method, handle = route
            exchange.require_method(method)
            reply = to_json(await handle(exchange))
            exchange.last |= self._should_shed_connection()
            await exchange.reply(reply)
        elif self._forwarder:
            await self._forwarder.forward(exchange)
        else:
            served = ", ".join(self._routes)
            message = f"This replica serves only {served}. Send other routes to a worker."
            raise ApiError(404, "not_found", message)

    def _should_shed_connection(self) -> bool:
        """A caller's pool of connections often lands on one process, while the others stand idle.

        So a busy process closes one now and then, and whichever is free accepts the next.
        """
        if self._answered < _TEXTS_BETWEEN_CLOSINGS or not self._batcher.busy:
            return False
        self._answered = 0
        return True

    async def _detect(self, exchange: Exchange) -> DetectReply:
        request = await exchange.parse(DetectRequest)
        texts = request.texts if request.texts is not None else [request.text or ""]
        check_count("texts", len(texts), self._settings.max_texts, "Send them in parts.")
        model = self._models.current
        results = await self._results(model, texts, request.top_k)
        return DetectReply(model=model.detector.bundle.version, results=results)

    async def _parse(self, exchange: Exchange) -> rasa.ParseReply:
        text = (await exchange.parse(rasa.ParseRequest)).text
        model = self._models.current
        (result,) = await self._results(model, [text], rasa.RANKED)
        return rasa.ParseReply.of(text, result, model.detector.bundle.calibration.threshold)

    async def _status(self, exchange: Exchange) -> rasa.StatusReply:
        bundle = self._models.current.detector.bundle
        return rasa.StatusReply(
            model_file=bundle.path.name,
            model_id=bundle.version,
            num_active_training_jobs=await asyncio.to_thread(metrics.active_retrainings),
        )

    async def _version(self, exchange: Exchange) -> rasa.VersionReply:
        return rasa.VersionReply(intentry_version=version("intentry"))

    async def _results(self, model: _Model, texts: list[str], top_k: int) -> list[Result]:
        kept = [text[:_KEPT_CHARACTERS] for text in texts]
        results = await self._batcher.detect(model.detector, kept, top_k)
        model.quality.record(results)
        self._answered += len(results)
        return results

    def _load(self, bundle: Bundle) -> _Model:
        detector = Detector(bundle, self._settings.device, threads=1)  # a process for each core
        detector.encoder.prepare_for_requests()
        detector.detect(_WARM_UP)
        announce(bundle, detection=detector.encoder.device)
        return _Model(detector, Quality(bundle.clusters))

    async def _report_drift(self) -> None:
        while True:
            metrics.DRIFT.set(self._models.current.quality.drift())
            await asyncio.sleep(1)

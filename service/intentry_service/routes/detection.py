"""The routes that need only the encoder and its heads."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version

from starlette.requests import Request
from starlette.types import ASGIApp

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
from intentry_service.middleware.accounting import Exchange
from intentry_service.middleware.lifecycle import in_background
from intentry_service.routes import rasa
from intentry_service.routes.application import direct
from intentry_service.routes.forward import Forwarder
from intentry_service.routes.schemas import DetectReply, DetectRequest
from intentry_service.routes.table import Operation, RouteTable
from intentry_service.settings import DEFAULT_BOT, Settings

_WARM_UP = ["hello", "a longer message, so that the encoder sets memory aside for one " * 12]
_TEXTS_BETWEEN_CLOSINGS = 100
_KEPT_CHARACTERS = 2 * MAX_CHARACTERS  # masking may shorten a text before the encoder cuts it


@dataclass(frozen=True)
class _Model:
    detector: Detector
    quality: Quality


class FrontProcess:
    not_found = "This replica serves only /detect and Rasa's API. Send other routes to a worker."

    def __init__(self, settings: Settings, worker_url: str | None) -> None:
        self._settings = settings
        self.forwarder: ASGIApp | None = Forwarder(worker_url) if worker_url else None
        self._batcher = Batcher(settings.max_queued_texts)
        self._answered = 0  # texts, since a connection was last shed

    def endpoints(self) -> Iterator[tuple[Operation, ASGIApp]]:
        return ((operation, direct(operation)) for operation in router)

    def has_bot(self, name: str) -> bool:
        return name == DEFAULT_BOT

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

    def _should_shed_connection(self) -> bool:
        """A caller's pool of connections often lands on one process, while the others stand idle.

        So a busy process closes one now and then, and whichever is free accepts the next.
        """
        if self._answered < _TEXTS_BETWEEN_CLOSINGS or not self._batcher.busy:
            return False
        self._answered = 0
        return True

    def model(self, request: Request) -> _Model:
        return self._models.current

    async def results(
        self, request: Request, model: _Model, texts: list[str], top_k: int
    ) -> list[Result]:
        check_count("texts", len(texts), self._settings.max_texts, "Send them in parts.")
        kept = [text[:_KEPT_CHARACTERS] for text in texts]
        results = await self._batcher.detect(model.detector, kept, top_k)
        model.quality.record(results)
        self._answered += len(results)
        Exchange.of(request.scope).last |= self._should_shed_connection()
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


router = RouteTable(role="client", limits="detect", frequent=True)


@router.post("/detect", tags=["Intents"])
async def detect(request: Request, body: DetectRequest) -> DetectReply:
    """Each message's intent, in order. Nothing is stored."""
    front: FrontProcess = request.app.state.process
    texts = body.texts if body.texts is not None else [body.text or ""]
    model = front.model(request)
    results = await front.results(request, model, texts, body.top_k)
    return DetectReply(model=model.detector.bundle.version, results=results)


@router.post("/model/parse", tags=["Rasa"], takes_token=True)
async def parse(request: Request, body: rasa.ParseRequest) -> rasa.ParseReply:
    """As Rasa's. A message with no known intent gets `nlu_fallback`."""
    front: FrontProcess = request.app.state.process
    model = front.model(request)
    (result,) = await front.results(request, model, [body.text], rasa.RANKED)
    return rasa.ParseReply.of(body.text, result, model.detector.bundle.calibration.threshold)


@router.get("/status", tags=["Rasa"], takes_token=True)
async def status(request: Request) -> rasa.StatusReply:
    """The model being served."""
    bundle = request.app.state.process.model(request).detector.bundle
    return rasa.StatusReply(
        model_file=bundle.path.name,
        model_id=bundle.version,
        num_active_training_jobs=await asyncio.to_thread(metrics.active_retrainings),
    )


@router.get("/version", tags=["Rasa"], role="anyone")
async def api_version(request: Request) -> rasa.VersionReply:
    """The version of Rasa's API that these routes follow."""
    return rasa.VersionReply(intentry_version=_intentry_version())


@cache
def _intentry_version() -> str:
    return version("intentry")

"""The routes that need only the encoder and its heads."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from functools import cache
from importlib.metadata import version

from starlette.requests import Request
from starlette.types import ASGIApp

from intentry.detection.results import Result
from intentry.detection.sessions import encoder_device
from intentry.detection.tokens import MAX_CHARACTERS
from intentry.errors import SetupError
from intentry_service import metrics
from intentry_service.bots.batcher import DEFAULT_OPTIONS, Batcher, Options
from intentry_service.bots.capture import Capture
from intentry_service.bots.served_bots import WARM_UP, ServedBots, ServedModel
from intentry_service.errors import ApiError, check_count
from intentry_service.middleware.accounting import Exchange
from intentry_service.middleware.caller import Caller
from intentry_service.middleware.lifecycle import in_background
from intentry_service.routes import rasa
from intentry_service.routes.application import direct
from intentry_service.routes.forward import Forwarder
from intentry_service.routes.schemas import DetectReply, DetectRequest
from intentry_service.routes.table import Operation, RouteTable
from intentry_service.settings import DEFAULT_BOT, Settings
from intentry_service.store.storage import Storage

_TEXTS_BETWEEN_CLOSINGS = 100
_KEPT_CHARACTERS = 2 * MAX_CHARACTERS  # masking may shorten a text before the encoder cuts it
_SECONDS_BETWEEN_DRIFTS = 5


class FrontProcess:
    not_found = (
        "This replica serves only /detect and Rasa's API. Send other routes to a worker, or set "
        "INTENTRY_WORKER_URL."
    )

    def __init__(self, settings: Settings, worker_url: str | None) -> None:
        worker_url = worker_url or settings.worker_url
        forwarder = Forwarder(worker_url) if worker_url else None
        self.forwarder: ASGIApp | None = forwarder
        self._settings = settings
        send = forwarder.hand_over if forwarder else _no_worker
        self._capture = Capture(Storage(settings.storage), send)
        self._device = encoder_device(settings.device)
        self._batcher = Batcher(settings.max_queued_texts, self._device)
        self._answered = 0  # texts, since a connection was last shed

    def endpoints(self) -> Iterator[tuple[Operation, ASGIApp]]:
        return ((operation, direct(operation)) for operation in router)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._bots = ServedBots(self._settings)
        runs = (self._batcher.run() for _ in range(2 if self._device == "cuda" else 1))
        chores = self._bots.follow(), self._report_drift(), self._capture.run()
        async with in_background(*chores, *runs):
            yield

    async def has_bot(self, name: str) -> bool:
        return await self._bots.has(name)

    def ready_model(self) -> str | None:
        """One bot's fault does not take the process out of service, while another is served."""
        models = self._bots.models()
        if not models and any(bot.refusal for bot in self._bots.bots.values()):
            raise ApiError(503, "not_ready", "No model can be loaded; the log says why.")
        # Is it the fault of one batch, or of the models or their device?
        if models and self._batcher.failing and not any(map(_works, models.values())):
            raise ApiError(503, "not_ready", "The model fails; the log says where.")
        return models[DEFAULT_BOT].version if DEFAULT_BOT in models else None

    def model(self, request: Request) -> ServedModel:
        return self._bots.model(Caller.of(request).bot)

    async def results(
        self,
        request: Request,
        model: ServedModel,
        texts: list[str],
        top_k: int,
        options: Options = DEFAULT_OPTIONS,
        *,
        conversation_id: str | None = None,
        capture: bool = True,
    ) -> list[Result]:
        check_count("texts", len(texts), self._settings.max_texts, "Send them in parts.")
        kept = [text[:_KEPT_CHARACTERS] for text in texts]
        bot, masked = self._bots.bots[Caller.of(request).bot], list[str]()
        results = await self._batcher.detect(bot.name, model.detector, kept, top_k, options, masked)
        if capture and (share := bot.captured_share):
            self._capture.offer(bot.name, share, model, masked, results, conversation_id)
        model.quality.record(results)
        self._answered += len(results)
        Exchange.of(request.scope).last |= self._should_shed_connection()
        return results

    def _should_shed_connection(self) -> bool:
        """A caller's pool of connections often lands on one process, while the others stand idle.

        So a busy process closes one now and then, and whichever is free accepts the next.
        """
        if self._answered < _TEXTS_BETWEEN_CLOSINGS or not self._batcher.busy:
            return False
        self._answered = 0
        return True

    async def _report_drift(self) -> None:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_DRIFTS)
            for bot in self._bots.bots.values():
                metrics.DRIFT.labels(bot.name).set(bot.model.quality.drift() if bot.model else 0)
                await asyncio.sleep(0)


async def _no_worker(captured: bytes, token: str) -> None:
    raise SetupError("This replica knows no worker. Set INTENTRY_WORKER_URL.")


def _works(model: ServedModel) -> bool:
    try:
        model.detector.detect(WARM_UP[:1])
    except Exception:
        return False
    return True


router = RouteTable(role="client", limits="detect", frequent=True)


@router.post("/detect", tags=["Intents"])
async def detect(request: Request, body: DetectRequest) -> DetectReply:
    """Each message's intent and entities, in order. Nothing is stored, unless the bot captures."""
    front: FrontProcess = request.app.state.process
    texts = body.texts if body.texts is not None else [body.text or ""]
    model = front.model(request)
    intents = frozenset(body.intents) if body.intents else None
    options = Options(intents, body.min_confidence, body.explain)
    results = await front.results(
        request,
        model,
        texts,
        body.top_k,
        options,
        conversation_id=body.conversation_id,
        capture=body.capture,
    )
    return DetectReply(model=model.version, results=results)


@router.post("/model/parse", tags=["Rasa"], takes_token=True)
async def parse(request: Request, body: rasa.ParseRequest) -> rasa.ParseReply:
    """As Rasa's. A message with no known intent gets `nlu_fallback`."""
    front: FrontProcess = request.app.state.process
    model = front.model(request)
    if pressed := rasa.ParseReply.of_button(body.text, model):
        return pressed
    (result,) = await front.results(request, model, [body.text], rasa.how_many_to_rank(model))
    return rasa.ParseReply.of(body.text, result, model)


@router.get("/status", tags=["Rasa"], takes_token=True)
async def status(request: Request) -> rasa.StatusReply:
    """The model being served."""
    bundle = request.app.state.process.model(request).detector.bundle
    active, versions = await asyncio.to_thread(metrics.activity, Caller.of(request).bot)
    return rasa.StatusReply(
        model_file=bundle.path.name,
        model_id=bundle.version,
        num_active_training_jobs=active,
        loaded_models=versions,
    )


@router.get("/version", tags=["Rasa"], role="anyone")
async def api_version(request: Request) -> rasa.VersionReply:
    """The version of Rasa's API that these routes follow."""
    return rasa.VersionReply(intentry_version=_intentry_version())


@cache
def _intentry_version() -> str:
    return version("intentry")

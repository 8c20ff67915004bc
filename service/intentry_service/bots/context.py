"""What the worker's routes and jobs share."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from intentry.clustering.neighbours import search_device
from intentry.detection.bundle import Bundle
from intentry.detection.detector import Detector
from intentry.naming.namer import Namer
from intentry_service.bots.bounded_executor import BoundedExecutor
from intentry_service.bots.loaded_model import LoadedModel, announce
from intentry_service.bots.registry import Registry
from intentry_service.settings import Settings


@dataclass(frozen=True)
class WorkerModel:
    bundle: Bundle
    detector: Detector
    namer: Namer


class Context:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.registry = Registry(settings)
        self.models = LoadedModel(self.registry, self._load_and_announce)
        self.executor = BoundedExecutor(settings.max_queued_requests)

    def model(self, version: str) -> WorkerModel:
        """The current model, or else a published one, loaded for this caller alone."""
        current = self.models.current
        return (
            current
            if current.bundle.version == version
            else self._load(self.registry.open(version))
        )

    def _load(self, bundle: Bundle) -> WorkerModel:
        detector = Detector(bundle, self.settings.device)
        return WorkerModel(
            bundle, detector, Namer.from_bundle(bundle, detector.encoder, self.settings.device)
        )

    def _load_and_announce(self, bundle: Bundle) -> WorkerModel:
        model = self._load(bundle)
        announce(
            bundle,
            embedding=model.detector.encoder.device,
            search=search_device(self.settings.device),
            naming=model.namer.device,
        )
        return model


async def _context(request: Request) -> Context:
    return request.app.state.context


WorkerContext = Annotated[Context, Depends(_context)]

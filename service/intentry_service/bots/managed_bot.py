"""All that the worker keeps for one bot. Nothing here reaches another bot's rows or files."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial

from intentry.data.redaction import mask, masking_with
from intentry_service.bots.catalogues import Catalogues
from intentry_service.bots.promotions import Models
from intentry_service.bots.registry import Registry
from intentry_service.store.database import Database
from intentry_service.store.runs import Runs
from intentry_service.store.storage import Storage
from intentry_service.store.traffic import Traffic


class ManagedBot:
    def __init__(self, database: Database, storage: Storage, registry: Registry) -> None:
        self.name = registry.bot
        self.registry = registry
        self.catalogue = Catalogues(database, registry)
        self.runs = Runs(database, storage, registry.bot)
        self.traffic = Traffic(database, registry.bot)
        self.models = Models(database, registry)

    @property
    def mask(self) -> Callable[[str], str]:
        """This bot's mask function. Getting it reads storage, so get it once for many texts."""
        return partial(mask, patterns=self.registry.mask_patterns())

    def masking(self) -> AbstractContextManager[None]:
        """A block in which all masking is this bot's."""
        return masking_with(self.registry.mask_patterns())

"""All that the worker keeps for one bot. Nothing here reaches another bot's rows or files."""

from intentry_service.bots.catalogues import Catalogues
from intentry_service.bots.promotions import Models
from intentry_service.bots.registry import Registry
from intentry_service.store.database import Database
from intentry_service.store.runs import Runs
from intentry_service.store.storage import Storage


class ManagedBot:
    def __init__(self, database: Database, storage: Storage, registry: Registry) -> None:
        self.name = registry.bot
        self.registry = registry
        self.catalogue = Catalogues(database, registry)
        self.runs = Runs(database, storage, registry.bot)
        self.models = Models(database, registry)

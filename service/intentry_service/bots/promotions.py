"""The record of published models: how each compared, and what it replaced."""

from dataclasses import dataclass

import sqlalchemy as sa
from pydantic import TypeAdapter

from intentry.detection.bundle import Bundle
from intentry.review.comparison import Comparison
from intentry_service.bots.context import Context
from intentry_service.errors import ApiError
from intentry_service.store.database import Database
from intentry_service.store.tables import models


@dataclass(frozen=True)
class ModelRecord:
    version: str
    created: float
    intents: list[str]
    comparison: Comparison | None = None
    replaced: str | None = None

    @classmethod
    def of(cls, bundle: Bundle, comparison: Comparison | None = None) -> ModelRecord:
        return cls(bundle.version, bundle.manifest.created.timestamp(), bundle.intents, comparison)


_RECORD = TypeAdapter(ModelRecord)


class Models:
    def __init__(self, database: Database, context: Context) -> None:
        self._database = database
        self._context = context

    def all(self) -> list[ModelRecord]:
        """The newest first, with the one that the service was started with."""
        with self._database.reading() as connection:
            return sorted(self._records(connection).values(), key=lambda one: -one.created)

    def publish(self, bundle: Bundle, comparison: Comparison | None = None) -> None:
        """Put a bundle where every worker finds it, whatever each was started with."""
        this = models.select().where(models.c.version == bundle.version)
        with self._database.reading() as connection:
            if connection.execute(this).first():
                return
        self._context.registry.publish(bundle)
        with self._database.writing() as connection:
            if not connection.execute(this).first():
                record = _RECORD.dump_python(ModelRecord.of(bundle, comparison))
                connection.execute(models.insert().values(record))

    def promote(self, version: str, *, force: bool = False, current: str | None = None) -> None:
        if any(record.version == version for record in self.all()):
            self._context.registry.open(version)  # so that no download happens under the lock
        with self._database.writing() as connection:
            served = self._served(current)
            record = self._records(connection).get(version)
            if record is None:
                raise ApiError(
                    404, "not_found", f"There is no model {version}. GET /models lists them."
                )
            if record.comparison and record.comparison.worse and not force:
                message = (
                    f"The model {version} is held back: it did worse than "
                    f'{record.comparison.against}. To promote it anyway, send {{"force": true}}.'
                )
                raise ApiError(409, "held_back", message)
            if version != served:
                change = models.update().where(models.c.version == version).values(replaced=served)
                connection.execute(change)
                self._context.registry.promote(version)
        self._context.models.refresh()

    def roll_back(self, *, current: str | None = None) -> None:
        """Serve what the current model replaced."""
        with self._database.writing() as connection:
            served = self._served(current)
            record = self._records(connection).get(served)
            if record is None or record.replaced is None:
                message = f"The model {served} replaced no other, so there is none to roll back to."
                raise ApiError(409, "no_earlier_model", message)
            self._context.registry.promote(record.replaced)
        self._context.models.refresh()

    def expire(self, before: float) -> None:
        """Delete the retrained models from before that time that were never promoted."""
        for record in self.all():
            unused = record.comparison and not record.replaced and record.version != self.served()
            if unused and record.created < before:
                self._context.registry.remove(record.version)
                with self._database.writing() as connection:
                    connection.execute(models.delete().where(models.c.version == record.version))

    def served(self) -> str:
        """The version that every replica serves, or will within a poll."""
        return self._context.registry.wanted().version

    def _served(self, expected: str | None) -> str:
        served = self.served()
        if expected not in (None, served):
            message = f"The service has moved on to the model {served}. Look again, then decide."
            raise ApiError(409, "conflict", message)
        return served

    def _records(self, connection: sa.Connection) -> dict[str, ModelRecord]:
        base = self._context.registry.base()
        rows = connection.execute(models.select()).mappings()
        return {
            base.version: ModelRecord.of(base),
            **{row["version"]: _RECORD.validate_python(dict(row)) for row in rows},
        }

"""The record of one bot's published models: how each compared, and what it was built from."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace

import sqlalchemy as sa
from pydantic import TypeAdapter

from intentry.detection.bundle import Bundle
from intentry.errors import BundleError, ConflictError
from intentry.review.comparison import Comparison
from intentry_service.bots.registry import NoModel, Registry
from intentry_service.errors import ApiError
from intentry_service.store.browsing import Learnt
from intentry_service.store.catalogue import SqlRecords
from intentry_service.store.database import Database
from intentry_service.store.erasure import erased_since
from intentry_service.store.tables import models


@dataclass(frozen=True)
class ModelRecord:
    version: str
    created: float
    intents: list[str]
    comparison: Comparison | None = None
    replaced: str | None = None  # None until it is promoted; "" if nothing was being served
    revision: int | None = None  # of the catalogue; None for a model that the server was given
    runs: list[str] = field(default_factory=list)  # those whose text it holds
    quick: bool = False  # it has the encoder of an earlier model

    @classmethod
    def of(cls, bundle: Bundle) -> ModelRecord:
        created, quick = bundle.manifest.created.timestamp(), bool(bundle.manifest.training)
        return cls(bundle.version, created, bundle.intents, quick=quick)


_RECORD = TypeAdapter(ModelRecord)


class Models:
    def __init__(self, database: Database, registry: Registry) -> None:
        self._database = database
        self._registry = registry

    def all(self) -> list[ModelRecord]:
        """The newest first, with the one that the service was started with."""
        with self._database.reading() as connection:
            return sorted(self._records(connection).values(), key=lambda one: -one.created)

    def served(self) -> str | None:
        """The version that every replica serves, or will within a poll."""
        with suppress(NoModel):
            try:
                return self._registry.wanted().version
            except BundleError:
                if self._registry.has_base:
                    raise
        return None

    def served_bundle(self) -> Bundle | None:
        with suppress(NoModel, BundleError):
            return self._registry.wanted()
        return None

    def learnt(self) -> Learnt:
        with suppress(BundleError), self._database.reading() as connection:
            if version := self.served():
                record = self._records(connection, version).get(version)
                record = record or ModelRecord.of(self._registry.open(version))
                return Learnt(record.revision or 0, record.revision is None, record.intents)
        return Learnt()

    def previous(self) -> str | None:
        """What a rollback would serve."""
        return next(iter(self._after_rollback(self.served())), None)

    def share(self, bundle: Bundle) -> None:
        """Put a model that the server was given where every worker finds it."""
        with self._database.reading() as connection:
            if self._stored(connection, bundle.version):
                return
        self._registry.publish(bundle)
        with self._database.writing() as connection:
            self._insert(connection, ModelRecord.of(bundle))

    def publish(
        self, bundle: Bundle, comparison: Comparison | None, revision: int, runs: Collection[str]
    ) -> None:
        """A model that was built from the catalogue at `revision`."""
        record = ModelRecord.of(bundle)
        record = replace(record, comparison=comparison, revision=revision, runs=sorted(runs))
        # The record comes first, so that an erasure knows of every stored file.
        with self._database.writing() as connection:
            self._check_not_erased(connection, revision)
            self._insert(connection, record)
        try:
            self._registry.publish(bundle)
            with self._database.reading() as connection:
                self._check_not_erased(connection, revision)
        except Exception:
            self.remove([bundle.version])
            raise

    def promote(self, version: str, *, force: bool = False, current: str | None = None) -> None:
        if any(record.version == version for record in self.all()):
            self._registry.verify(version)  # now, so that nothing slow happens under the lock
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
            standing = self._from(served, self._registry.promoted())
            if version != served:
                self._sql(connection).update(
                    models, models.c.version == version, replaced=served or ""
                )
                standing.insert(0, version)
            self._registry.set_promoted(standing)

    def roll_back(self, *, current: str | None = None) -> None:
        """Take back the latest promotion that stands. A damaged model is passed over."""
        with self._database.writing():
            served = self._served(current)
            earlier = self._after_rollback(served)
            while earlier:
                try:
                    self._registry.check(earlier[0])
                except BundleError:
                    del earlier[0]
                else:
                    return self._registry.set_promoted(earlier[: -1 if self._base() else None])
        message = f"The model {served} replaced no other, so there is none to roll back to."
        raise ApiError(409, "no_earlier_model", message)

    def expire(self, before: float) -> None:
        """Delete the models from before that time that were never promoted.

        Quick ones are many, so they also go once no rollback can reach them.
        """
        built = [one for one in self.all() if one.revision is not None]
        unused = [one for one in built if one.replaced is None or one.quick]
        if old := [one.version for one in unused if one.created < before]:
            self.remove(set(old) - set(self._registry.promoted()))

    def holding(self, run: str) -> list[str]:
        """The versions that hold text of a run."""
        with self._database.reading() as connection:
            return [one.version for one in self._stored(connection) if run in one.runs]

    def remove(self, versions: Collection[str]) -> None:
        """If one is being served, the latest promoted model that is left takes its place."""
        with self._database.writing():
            promoted = self._registry.promoted()
            if not set(promoted).isdisjoint(versions):
                self._registry.set_promoted([one for one in promoted if one not in versions])
        for version in versions:
            self._registry.remove(version)
            with self._database.writing() as connection:
                self._sql(connection).delete(models, models.c.version == version)

    def _after_rollback(self, served: str | None) -> list[str]:
        """The promotions that would stand, and then the base."""
        line = [*self._registry.promoted(), *self._base()]
        standing = self._from(served, line)
        if len(standing) < len(line):  # a damaged model was promoted, and that is taken back
            return standing
        while standing and standing[0] == served:
            del standing[0]
        return standing

    def _from(self, version: str | None, line: list[str]) -> list[str]:
        return line[line.index(version) :] if version in line else []

    def _base(self) -> list[str]:
        return [self._registry.base().version] if self._registry.has_base else []

    def _served(self, expected: str | None) -> str | None:
        served = self.served()
        if expected not in (None, served):
            message = f"The service has moved on to the model {served}. Look again, then decide."
            raise ApiError(409, "conflict", message)
        return served

    def _check_not_erased(self, connection: sa.Connection, revision: int) -> None:
        if erased_since(self._sql(connection), revision):
            raise ConflictError("Messages were erased during the training. Train again.")

    def _insert(self, connection: sa.Connection, record: ModelRecord) -> None:
        if not self._stored(connection, record.version):
            self._sql(connection).insert(models, [_RECORD.dump_python(record)])

    def _records(
        self, connection: sa.Connection, version: str | None = None
    ) -> dict[str, ModelRecord]:
        records = {one.version: one for one in self._stored(connection, version)}
        if version is None and self._registry.has_base:
            base = self._registry.base()
            records.setdefault(base.version, ModelRecord.of(base))
        return records

    def _stored(self, connection: sa.Connection, version: str | None = None) -> list[ModelRecord]:
        query = self._sql(connection).select(models)
        rows = connection.execute(query.where(models.c.version == version) if version else query)
        return [_RECORD.validate_python(dict(row)) for row in rows.mappings()]

    def _sql(self, connection: sa.Connection) -> SqlRecords:
        return SqlRecords(connection, self._registry.bot)

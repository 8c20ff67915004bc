"""The connection to SQLite or PostgreSQL, and the migrations."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.util import CommandError

from intentry.errors import InputError, SetupError
from intentry_service.settings import Settings

SQLITE_FILE = Path("database", "intentry.sqlite")  # in the data folder
_WRITE_LOCK = 0x696E74656E747279  # "intentry"
_CONNECT_SECONDS = 3
_BUSY_SECONDS = 30


class DatabaseDown(SetupError):
    code = "database_unavailable"


class Database:
    def __init__(self, settings: Settings) -> None:
        if settings.database_url:
            self.url = postgres_url(settings.database_url)
            arguments = {"connect_timeout": _CONNECT_SECONDS}
        else:
            path = settings.data_dir.absolute() / SQLITE_FILE
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            self.url = sa.URL.create("sqlite", database=str(path))
            arguments = {"timeout": _BUSY_SECONDS}
        # Parameters are users' text, which an error's message must not carry.
        self.engine = sa.create_engine(
            self.url, connect_args=arguments, pool_pre_ping=True, hide_parameters=True
        )
        self._sqlite = self.engine.dialect.name == "sqlite"
        if self._sqlite:
            sa.event.listen(self.engine, "connect", _set_up_sqlite)

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with outages_reported(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[sa.Connection]:
        """For several reads that must all see the same state."""
        with self.reading() as connection:
            connection.exec_driver_sql(
                "BEGIN" if self._sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            )
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction that no other writer overlaps, so it may read, check and then write.

        Writes are short and come at the pace of people and progress bars, so one lock is enough.
        """
        with outages_reported(), self.engine.begin() as connection:
            if self._sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                # A worker that is cut off while it holds the lock must not stop the others.
                connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '60s'")
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_WRITE_LOCK)))
            yield connection

    def compact(self) -> None:
        """Leave no trace of deleted rows in SQLite's file or its write-ahead log."""
        if self._sqlite:
            with self.reading() as connection:
                connection.exec_driver_sql("VACUUM")
                # It waits for readers, and says "busy" if they outlast the timeout.
                if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]:
                    raise DatabaseDown("The database is too busy to clear its log of old rows.")

    def close(self) -> None:
        """SQLite's file then holds all of the data, and its write-ahead log none."""
        if self._sqlite:
            with suppress(DatabaseDown), self.reading() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        self.engine.dispose()

    def migrate(self, revision: str = "head") -> None:
        with self.writing() as connection:
            upgrade_schema(connection, revision)


def upgrade_schema(connection: sa.Connection, revision: str) -> None:
    config = Config()
    folder = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", folder.replace("%", "%%"))
    config.attributes["connection"] = connection
    try:
        command.upgrade(config, revision)
    except CommandError as error:
        raise SetupError(
            f"The database was set up by a newer Intentry ({error}). Upgrade this one."
        ) from None


def revision_of(connection: sa.Connection) -> str | None:
    """The last migration that the database has had."""
    return MigrationContext.configure(connection).get_current_revision()


@contextmanager
def outages_reported() -> Iterator[None]:
    try:
        yield
    except (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError) as error:
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        raise DatabaseDown(
            f"The database cannot be used: {cause}. Jobs and decisions that were accepted are "
            "kept. Try again once it is back."
        ) from error


def postgres_url(text: str) -> sa.URL:
    try:
        url = sa.make_url(text)
        if url.get_backend_name() in ("postgres", "postgresql") and url.database:
            return url.set(drivername="postgresql+psycopg")
    except sa.exc.ArgumentError, ValueError:
        pass
    raise InputError(
        "INTENTRY_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/DATABASE. "
        "Leave it unset for SQLite."
    )


def _set_up_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA journal_mode=WAL")  # readers do not wait for a writer
    connection.execute("PRAGMA foreign_keys=ON")
    connection.execute("PRAGMA secure_delete=ON")  # deleted messages are overwritten

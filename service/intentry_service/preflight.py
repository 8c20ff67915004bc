"""What is checked before any process starts, so that a wrong setting ends in one line."""

import os
import stat
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path

import fsspec
from fsspec.implementations.local import LocalFileSystem

from intentry.data.private_files import create_private_folder, make_private
from intentry.detection.bundle import NAMER, Bundle
from intentry.detection.sessions import encoder_device
from intentry.errors import BundleError, InputError, IntentryError, SetupError
from intentry_service.bots.registry import Bots
from intentry_service.settings import DEFAULT_BOT, Settings

_OWN_FOLDERS = {"database", "locks", "model-cache", "scratch", "storage"}
# A refusal by PostgreSQL that passes. Its client gives no code for one, only the text.
_PASSING_REFUSALS = ("the database system is", "too many", "connection slots")
_MISSING_GRANT = """
SELECT CASE
    WHEN to_regnamespace('dbos') IS NULL AND NOT has_database_privilege(base, 'CREATE')
        THEN format('GRANT CREATE ON DATABASE %I TO %I', base, current_user)
    WHEN versions IS NULL AND NOT has_schema_privilege(space, 'CREATE')
        THEN format('GRANT ALL ON SCHEMA %I TO %I', space, current_user)
    WHEN NOT has_table_privilege(versions, 'UPDATE')
        THEN format('GRANT ALL ON ALL TABLES IN SCHEMA %I TO %I', space, current_user)
END
FROM current_database() AS base,
    coalesce(current_schema(), 'public') AS space,
    to_regclass('alembic_version') AS versions
"""


def check(settings: Settings) -> None:
    encoder_device(settings.device)
    writes = settings.role != "detect"
    _check_paths(settings)
    if writes or not local_storage(settings):
        prepare_data_folder(settings.data_dir)
    check_storage(settings, writes=writes)
    _check_models(settings)
    if writes and settings.database_url:
        check_database(settings.database_url)
    if writes and settings.test_set:
        check_test_set(settings.test_set)


def local_storage(settings: Settings) -> str | None:
    """The storage's absolute path, if it is a folder."""
    try:
        files, root = fsspec.url_to_fs(settings.storage)
    except (ImportError, ValueError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise SetupError(f"INTENTRY_STORAGE_URL cannot be used: {cause}.") from None
    return root if isinstance(files, LocalFileSystem) else None


def _check_paths(settings: Settings) -> None:
    """First, so that a mistyped command leaves no folders behind."""
    for folder in settings.base_models.values():
        if not folder.is_dir():
            Bundle.open(folder)  # says what to give instead


def _check_models(settings: Settings) -> None:
    """A damaged model stops the server only if no other bot could be served."""
    failures = []
    for folder in settings.base_models.values():
        try:
            bundle = Bundle.open(folder)
            for name in bundle.manifest.files:
                if settings.role != "detect" or not name.startswith(NAMER):
                    bundle.file(name)
            return
        except BundleError as error:
            failures.append(error)
    if failures and {*Bots(settings).names()} <= {DEFAULT_BOT, *settings.base_models}:
        raise failures[0]


def prepare_data_folder(folder: Path) -> None:
    try:
        create_private_folder(folder)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise SetupError(
            f"The data folder {folder} cannot be used: {cause}. "
            "Give --data-dir a folder that this user may write to."
        ) from None
    # One that was there before is closed too, unless it holds other things or is shared, as /tmp.
    mode = folder.stat().st_mode
    ours = {entry.name for entry in folder.iterdir()} <= _OWN_FOLDERS
    if ours and mode & 0o077 and not mode & stat.S_ISVTX:
        make_private(folder.resolve())


def check_storage(settings: Settings, *, writes: bool) -> None:
    folder = local_storage(settings)
    files, root = fsspec.url_to_fs(settings.storage)
    probe = f"{root}/.probe-{uuid.uuid4().hex}"
    try:
        if not folder:
            files.ls(root.partition("/")[0] or "/")  # a missing bucket would pass for an empty one
        elif writes:
            create_private_folder(Path(folder))
        elif Path(folder).exists():
            os.scandir(folder).close()
        if writes:
            files.pipe_file(probe, b"")
            with suppress(FileNotFoundError):
                files.rm_file(probe)
    except Exception as error:  # each store's client has errors of its own
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        if isinstance(error, FileExistsError | FileNotFoundError):
            cause = "it is a file" if folder else "there is no such bucket"
        fix = "a folder that this user may use" if folder else "the bucket, and its credentials"
        raise SetupError(
            f"The storage {root} cannot be used: {cause}. Check INTENTRY_STORAGE_URL: {fix}."
        ) from None


def check_database(address: str, *, may_be_down: bool = True) -> None:
    """A server starts while its database is down: /detect goes on, and the worker waits for it."""
    import sqlalchemy as sa

    from intentry_service.store.database import postgres_url

    url = postgres_url(address)
    try:
        engine = sa.create_engine(url, connect_args={"connect_timeout": 3}, poolclass=sa.NullPool)
        with engine.connect() as connection:
            grant = connection.scalar(sa.text(_MISSING_GRANT))
    except sa.exc.SQLAlchemyError as error:
        text = str(getattr(error, "orig", error)).partition("\n")[0]
        refused = any(
            mark in text for mark in ("FATAL:", "invalid", "no password", "SSL was required")
        )
        unreached = isinstance(error, sa.exc.OperationalError) and not refused
        if unreached or any(mark in text for mark in _PASSING_REFUSALS):
            if may_be_down:
                return
            raise SetupError(
                f"The database does not answer: {text.rstrip('.')}. Start it, or correct "
                "INTENTRY_DATABASE_URL."
            ) from None
        cause = text.rpartition("FATAL:")[2].strip().rstrip(".")
        raise SetupError(
            f"The database cannot be used: {cause}. Correct INTENTRY_DATABASE_URL."
        ) from None
    if grant:
        raise SetupError(f"The database's user may not set Intentry's tables up. Run: {grant};")


def check_test_set(path: Path) -> None:
    from intentry.data.readers import read_examples

    try:
        for _ in read_examples(path):
            pass
    except IntentryError as error:
        raise InputError(f"INTENTRY_TEST_SET cannot be used. {error}") from None

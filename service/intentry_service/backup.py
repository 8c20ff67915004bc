"""Backups. One is a folder laid out as a data folder, whatever database and storage it came from.

database/intentry.sqlite   Intentry's tables, without the job queue's
storage/                   bots' settings, models and finished runs
SHA256SUMS                 of every other file
"""

import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import sqlalchemy as sa

from intentry.data.private_files import create_private_folder
from intentry.detection.bundle import MANIFEST, sha256_of
from intentry.errors import BundleError, ConflictError, InputError
from intentry.progress import Progress, silent
from intentry_service import preflight
from intentry_service.settings import DEFAULT_BOT, Settings
from intentry_service.store import tables
from intentry_service.store.bundles import BundleStore
from intentry_service.store.copying import copy_rows, schema_of
from intentry_service.store.database import SQLITE_FILE, Database, revision_of
from intentry_service.store.jobs import ACTIVE
from intentry_service.store.storage import UNFINISHED, Storage, bot_prefix

_CHECKSUMS = "SHA256SUMS"
_FOLDERS = ("bots", "models", "runs", "secret")  # the others hold unfinished work, or weights
_MODEL = re.compile(rf"((?:bots/[^/]+/)?)models/([^/.][^/]*)/{re.escape(MANIFEST)}")
_RUN_FILE = re.compile(r"(?:bots/[^/]+/)?runs/([^/]+)/[^/]+")
_CHANGING = re.compile(
    r"(bots/[^/]+/)?models/[^/]+\.promoted|bots/([^/]+/settings\.json|\.stamp)|secret/[^/]+"
)
_TRIES = 3
_UNENDED = "The job had not ended when the backup was made. Send it again."
_LONGER_THAN_A_BEAT = 7  # seconds


class _Deleted(Exception):
    """A run or a model was deleted while it was being copied."""


@dataclass
class Contents:
    runs: int = 0
    models: int = 0
    bases: dict[str, str] = field(default_factory=dict)  # the given models' versions, by bot
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Files:
    """What a storage holds at one moment. Models and runs never change, so they are read later."""

    changing: dict[str, bytes]
    models: list[tuple[str, str]]  # a bot's prefix, and a version
    runs: dict[str, str]  # key -> run

    @classmethod
    def of(cls, storage: Storage) -> _Files:
        keys = [key for folder in _FOLDERS for key in storage.keys(f"{folder}/**")]
        keys = [key for key in keys if not key.endswith(UNFINISHED)]
        with _noticing_deletion():
            changing = {key: storage.read(key) for key in keys if _CHANGING.fullmatch(key)}
        models = [(found[1], found[2]) for key in keys if (found := _MODEL.fullmatch(key))]
        runs = {key: found[1] for key in keys if (found := _RUN_FILE.fullmatch(key))}
        return cls(changing, models, runs)


def back_up(settings: Settings, out: Path, progress: Progress = silent) -> Contents:
    """Write a new folder with the state of one moment, while servers go on."""
    if out.exists():
        raise InputError(f"{out} is already there. Give a new folder for the backup.")
    if not (settings.database_url or (settings.data_dir / SQLITE_FILE).exists()):
        raise InputError(
            f"There is no database in {settings.data_dir}. Give the server's --data-dir, or set "
            "its INTENTRY_DATABASE_URL."
        )
    preflight.check_storage(settings, writes=False)
    out.parent.mkdir(parents=True, exist_ok=True)
    for _ in range(_TRIES):
        with tempfile.TemporaryDirectory(prefix=f".{out.name}.", dir=out.parent) as work:
            staged = Path(work, "backup")
            create_private_folder(staged)
            try:
                contents = _write_backup(settings, staged, Path(work), progress)
            except _Deleted:
                continue
            (staged / _CHECKSUMS).write_text("".join(_checksum_lines(staged)), "utf-8")
            staged.rename(out)
            return contents
    raise ConflictError("Runs or models were being deleted all through the backup. Try again.")


def restore(backup: Path, settings: Settings, progress: Progress = silent) -> Contents:
    """Into a database and a storage that hold nothing. If it is cut short, it can be run again."""
    _verify(backup)
    preflight.prepare_data_folder(settings.data_dir)
    preflight.check_storage(settings, writes=True)
    if settings.database_url:
        preflight.check_database(settings.database_url)
    with (
        tempfile.TemporaryDirectory(prefix=".restore.", dir=settings.data_dir) as work,
        closing(Database(_in_folder(Path(work), backup / "storage"))) as source,
        closing(Database(settings)) as target,
    ):
        # A copy is brought up to date, so that the backup stays as it is.
        (backup / SQLITE_FILE).copy(Path(work, SQLITE_FILE))
        source.migrate()
        kept = _in_folder(Path(work), backup / "storage")
        files = _Files.of(Storage(kept.storage))
        _check_unused(target, Storage(settings.storage), files)
        target.migrate()
        contents = _copy_files(files, kept, _caching_in(Path(work), settings), progress)
        with source.reading() as rows, target.writing() as connection:
            copy_rows(schema_of(revision_of(rows)), rows, connection)
            bases = sa.select(tables.catalogues.c.bot, tables.catalogues.c.base)
            contents.bases = {bot: base for bot, base in rows.execute(bases) if base}
    return contents


def _write_backup(settings: Settings, folder: Path, work: Path, progress: Progress) -> Contents:
    kept = _in_folder(folder, folder / "storage")
    with (
        closing(Database(settings)) as source,
        closing(Database(kept)) as target,
        ExitStack() as reading,
    ):
        with source.writing():  # no run ends and no model is promoted between these reads
            rows = reading.enter_context(source.snapshot())
            revision = revision_of(rows)
            files = _Files.of(Storage(settings.storage))
        if not revision:
            raise InputError("No Intentry server has used this database, so it holds nothing.")
        progress("Copying the database", 0, 1)
        target.migrate(revision)
        schema = schema_of(revision)
        with target.writing() as connection:
            copy_rows(schema, rows, connection)
            reading.close()
            done = _end_jobs(connection)
            lost = [f"the run {run}" for run in sorted(done - {*files.runs.values()})]
            if tables.models.name in schema.tables:  # release 0.1.0 had another table
                lost += (f"the model {version}" for version in _drop_unstored(connection, files))
        if lost and not (files.runs or files.models):
            raise InputError(
                f"The storage holds none of the database's files, such as those of {lost[0]}. "
                "Give the server's --data-dir, or set its INTENTRY_STORAGE_URL."
            )
        progress("Copying the database", 1, 1)
        target.compact()
    runs = {key: run for key, run in files.runs.items() if run in done}
    files = _Files(files.changing, files.models, runs)
    contents = _copy_files(files, _caching_in(work, settings), kept, progress)
    contents.warnings += (f"The storage does not hold the files of {what}." for what in lost)
    return contents


def _end_jobs(connection: sa.Connection) -> set[str]:
    """The queue is no part of a backup. Returns the runs."""
    jobs = tables.jobs.c
    failed = {"state": "failed", "error": _UNENDED, "ended": time.time()}
    connection.execute(tables.jobs.update().where(jobs.state.in_(ACTIVE)).values(failed))
    connection.execute(tables.workers.delete())
    runs = sa.select(jobs.id).where(jobs.kind == "discover", jobs.state == "done")
    return set(connection.scalars(runs))


def _drop_unstored(connection: sa.Connection, files: _Files) -> list[str]:
    """A model's row is written before its files. Returns the versions that had only the row."""
    models = tables.models.c
    rows = connection.execute(sa.select(models.bot, models.version))
    unstored = [row for row in rows if (bot_prefix(row.bot), row.version) not in files.models]
    for bot, version in unstored:
        connection.execute(
            tables.models.delete().where(models.bot == bot, models.version == version)
        )
    return [row.version for row in unstored]


def _copy_files(files: _Files, source: Settings, target: Settings, progress: Progress) -> Contents:
    reader, writer = Storage(source.storage), Storage(target.storage)
    contents = Contents(runs=len({*files.runs.values()}))
    for number, (prefix, version) in enumerate(files.models):
        progress("Copying models", number, len(files.models))
        try:
            with _noticing_deletion():
                BundleStore(target, prefix).publish(BundleStore(source, prefix).open(version))
            contents.models += 1
        except BundleError as error:
            if not reader.exists(f"{prefix}models/{version}/{MANIFEST}"):
                raise _Deleted from None
            contents.warnings.append(f"The model {version} was left out. {error}")
    for number, key in enumerate(files.runs):
        progress("Copying runs", number, len(files.runs))
        with _noticing_deletion(), reader.open(key) as file, writer.create(key) as copy:
            shutil.copyfileobj(file, copy)
    # Last, and the stamp last of all: they tell a running /detect replica what to serve.
    for key in sorted(files.changing, key=lambda key: key.endswith(".stamp")):
        writer.write(key, files.changing[key])
    return contents


def _check_unused(database: Database, storage: Storage, restored: _Files) -> None:
    def last_beat() -> float:
        with database.reading() as connection:
            return connection.scalar(sa.select(sa.func.max(tables.workers.c.beat))) or 0

    # A server that has only been started leaves no more than this.
    idle = {tables.workers.name, tables.catalogues.name}
    traces = {"bots/.stamp", f"bots/{DEFAULT_BOT}/settings.json", "secret/capture"}
    with database.reading() as connection:
        present = schema_of(revision_of(connection)).tables
        firsts = (table.select().limit(1) for name, table in present.items() if name not in idle)
        has_rows = any(connection.execute(first).first() for first in firsts)
    found = _Files.of(storage)
    if (
        has_rows
        or found.changing.keys() - restored.changing.keys() - traces
        or {*found.models} - {*restored.models}
        or found.runs.keys() - restored.runs.keys()
    ):
        raise ConflictError(
            "The database or the storage already holds data, which a restore never overwrites. "
            "Give a new --data-dir, or an empty INTENTRY_DATABASE_URL and INTENTRY_STORAGE_URL."
        )
    if present and (beat := last_beat()):
        time.sleep(_LONGER_THAN_A_BEAT)
        if last_beat() != beat:
            raise ConflictError("A server is using this database. Stop it, and restore again.")


def _verify(backup: Path) -> None:
    if not (backup / _CHECKSUMS).is_file():
        raise InputError(f"{backup} is no backup. Give a folder that `intentry backup` wrote.")
    listed = (backup / _CHECKSUMS).read_text("utf-8").splitlines(keepends=True)
    if differing := {*listed} ^ {*_checksum_lines(backup)}:
        name = min(line.partition("  ")[2].strip() for line in differing)
        raise InputError(
            f"The backup {backup} is damaged: {name} is not as {_CHECKSUMS} says. Copy it again, "
            "or restore an earlier one."
        )


def _checksum_lines(folder: Path) -> Iterator[str]:
    """As `sha256sum` writes them. A file that has several hard links is read once."""
    checksums: dict[tuple[int, int], str] = {}
    for path in sorted([folder / SQLITE_FILE, *(folder / "storage").rglob("*")]):
        if path.is_file():
            inode = (status := path.stat()).st_dev, status.st_ino
            if status.st_nlink == 1 or inode not in checksums:
                checksums[inode] = sha256_of(path)
            yield f"{checksums[inode]}  {path.relative_to(folder).as_posix()}\n"


def _in_folder(data_dir: Path, storage: Path) -> Settings:
    return Settings.read(
        role="all", data_dir=data_dir, storage_url=str(storage.absolute()), database_url=None
    )


def _caching_in(work: Path, settings: Settings) -> Settings:
    """So that what comes from an object store stays out of a running server's cache."""
    changes = {"role": "all", "data_dir": work, "storage_url": settings.storage}
    return settings.model_copy(update=changes)


@contextmanager
def _noticing_deletion() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise _Deleted from None

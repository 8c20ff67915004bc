from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from intentry.errors import InputError, SetupError
from intentry_service.settings import Settings
from intentry_service.store.database import Database
from intentry_service.store.storage import Storage
from intentry_service.store.tables import metadata, workers


@pytest.fixture
def database(new_database, tmp_path):
    database = Database(Settings(data_dir=tmp_path, **new_database()))
    database.migrate()
    yield database
    database.engine.dispose()


def test_migrations_build_the_declared_schema(database):
    database.migrate()
    with database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_newer_schema_is_refused(database):
    with database.writing() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SetupError, match="newer Intentry"):
        database.migrate()


def test_writers_do_not_overlap(database):
    def count_up(_):
        with database.writing() as connection:
            count = connection.scalar(sa.select(sa.func.count()).select_from(workers))
            connection.execute(workers.insert().values(id=str(count), beat=0))
            return count

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(count_up, range(40))) == list(range(40))


@pytest.mark.parametrize("url", ["mysql://me:secret@127.0.0.1/db", "secret"])
def test_a_wrong_database_url_is_refused_without_being_shown(url):
    with pytest.raises(InputError, match="postgresql://") as refusal:
        Database(Settings(database_url=url))
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("scheme", ["file", "memory"])
def test_a_file_appears_whole_or_not_at_all(scheme, tmp_path):
    storage = Storage(f"{scheme}://{tmp_path}/storage")
    storage.write("runs/a/file", b"first")
    with pytest.raises(KeyboardInterrupt), storage.create("runs/a/file") as file:
        file.write(b"half of the sec")
        raise KeyboardInterrupt
    assert storage.names("runs/a") == ["file"]
    assert storage.local_path("runs/a/file", tmp_path).read_bytes() == b"first"
    storage.delete("runs/a")
    storage.delete("runs/a")
    assert storage.names("runs/a") == []

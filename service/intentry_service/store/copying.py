"""Copies Intentry's tables from one database to another, of the same kind or not."""

from typing import Any

import sqlalchemy as sa

from intentry_service.store.database import upgrade_schema

_ROWS_AT_ONCE = 2000


def schema_of(revision: str | None) -> sa.MetaData:
    """The tables that the migrations have made by then, and no others that share their database."""
    schema = sa.MetaData()
    with sa.create_engine("sqlite://", poolclass=sa.NullPool).begin() as connection:
        upgrade_schema(connection, revision or "base")
        schema.reflect(connection, only=lambda name, _: name != "alembic_version")
    return schema


def copy_rows(schema: sa.MetaData, source: sa.Connection, target: sa.Connection) -> None:
    """They take the place of the target's."""
    for table in reversed(schema.sorted_tables):
        target.execute(table.delete())
    for table in schema.sorted_tables:
        query = sa.select(*map(_as_stored, table.c)).execution_options(yield_per=_ROWS_AT_ONCE)
        untyped = sa.table(table.name, *map(sa.column, table.c.keys()))
        for rows in source.execute(query).mappings().partitions():
            target.execute(untyped.insert(), list(map(dict, rows)))


def _as_stored(column: sa.Column[Any]) -> sa.ColumnElement[Any]:
    """JSON goes as its text, which keeps SQL's NULL apart from JSON's."""
    return column.cast(sa.Text).label(column.name) if isinstance(column.type, sa.JSON) else column

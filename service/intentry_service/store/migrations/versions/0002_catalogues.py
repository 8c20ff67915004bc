"""Bots, and a catalogue for each. `bots.upgrade` then moves the lessons into it."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    # Columns are only added: rebuilding `jobs` on SQLite would cascade to the decisions.
    op.add_column("jobs", sa.Column("bot", sa.Text, nullable=False, server_default="default"))
    op.add_column("jobs", sa.Column("lane", sa.Integer, nullable=False, server_default="0"))
    op.add_column("jobs", sa.Column("turn", sa.Integer, nullable=False, server_default="0"))
    op.add_column("jobs", sa.Column("start", sa.Integer))
    op.add_column("jobs", sa.Column("problem", sa.JSON))
    op.add_column("decisions", sa.Column("change", sa.Integer))

    op.create_table(
        "bot_models",
        _bot(),
        sa.Column("version", sa.Text, primary_key=True),
        sa.Column("created", sa.Double, nullable=False),
        sa.Column("intents", sa.JSON, nullable=False),
        sa.Column("comparison", sa.JSON),
        sa.Column("replaced", sa.Text),
        sa.Column("revision", sa.Integer),
        sa.Column("runs", sa.JSON, nullable=False),
    )
    kept = "version, created, intents, comparison, replaced"
    op.execute(
        f"INSERT INTO bot_models (bot, runs, {kept}) SELECT 'default', '[]', {kept} FROM models"
    )
    op.drop_table("models")

    op.create_table(
        "catalogues",
        _bot(),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("last_utterance", sa.Integer, nullable=False),
        sa.Column("base", sa.Text),
    )
    op.create_table(
        "entries",
        _bot(),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("into", sa.Text),
        sa.Column("proposed", sa.Text),
        sa.Column("parent", sa.Text),
        sa.Column("imported_as", sa.Text),
        sa.Column("withdrawn", sa.Boolean, nullable=False),
        sa.Column("successor", sa.Text),
        sa.Column("since", sa.Integer, nullable=False),
        sa.Column("change", sa.Integer, nullable=False),
    )
    op.create_table(
        "utterances",
        _bot(),
        _number("id"),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("entry", sa.Text),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("run", sa.Text),
        sa.Column("unanswered", sa.Boolean, nullable=False),
        sa.Column("imported_as", sa.Text),
        sa.Column("change", sa.Integer, nullable=False),
        sa.Column("annotations", sa.Text, nullable=False),
        sa.Column("digest", sa.BigInteger, nullable=False),
        sa.Index("utterances_by_digest", "bot", "digest", "role", "entry"),
        sa.Index("utterances_by_entry", "bot", "entry", "role"),
        sa.Index("utterances_by_run", "bot", "run", "entry"),
        sa.Index("utterances_by_change", "bot", "change"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "definitions", _bot(), _number("change"), sa.Column("content", sa.JSON, nullable=False)
    )
    op.create_table(
        "sightings",
        _bot(),
        sa.Column("entry", sa.Text, primary_key=True),
        sa.Column("run", sa.Text, primary_key=True),
        sa.Column("seen", sa.Double, nullable=False),
        sa.Column("details", sa.JSON, nullable=False),
    )
    op.create_table(
        "changes",
        _bot(),
        _number("id"),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("summary", sa.Text, nullable=False),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("entries", sa.JSON, nullable=False),
        sa.Column("reviewer", sa.Text),
        sa.Column("run", sa.Text),
        sa.Column("undoes", sa.Integer),
        sa.Column("undone_by", sa.Integer),
        sa.Column("effective", sa.Boolean, nullable=False),
    )
    op.create_table("change_needs", _bot(), _number("needs"), _number("change"))
    op.create_table(
        "replaced_entries",
        _bot(),
        _number("change"),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("before", sa.JSON),
    )
    op.create_table(
        "replaced_utterances",
        _bot(),
        _number("change"),
        _number("id"),
        sa.Column("run", sa.Text),
        sa.Column("before", sa.JSON, nullable=False),
    )


def _bot() -> sa.Column:
    return sa.Column("bot", sa.Text, primary_key=True)


def _number(name: str) -> sa.Column:
    return sa.Column(name, sa.Integer, primary_key=True, autoincrement=False)

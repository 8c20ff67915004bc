"""Captured traffic, feedback and the inbox."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    has_run = sa.text("run IS NOT NULL")
    op.create_table(
        "messages",
        _bot(),
        sa.Column("source", sa.Text, primary_key=True),
        _large_number("id"),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("conversation", sa.BigInteger),
        sa.Column("model", sa.Text),
        sa.Column("intent", sa.Text),
        sa.Column("entry", sa.Text),
        sa.Column("reason", sa.Text),
        sa.Column("confidence", sa.Double, nullable=False),
        sa.Column("score", sa.Double, nullable=False),
        sa.Column("draw", sa.Double, nullable=False),
        sa.Column("feedback", sa.Text),
        sa.Column("revision", sa.Integer),
        sa.Column("run", sa.Text, sa.ForeignKey("jobs.id", ondelete="CASCADE")),
        sa.Index("messages_by_run", "run", sqlite_where=has_run, postgresql_where=has_run),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "settled_messages",
        _bot(),
        _large_number("message"),
        sa.Column("change", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("why", sa.Text, nullable=False),
        sa.Column("wording", sa.BigInteger, nullable=False),
        sa.Column("labelled", sa.BigInteger),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("intent", sa.Text),
        sa.Column("entry", sa.Text),
        sa.Column("chance", sa.Double),
    )
    op.create_table(
        "recent_erasures",
        _bot(),
        _large_number("digest"),
        sa.Column("time", sa.Double, primary_key=True),
    )
    op.create_table("schedules", _bot(), sa.Column("discovered_until", sa.Double, nullable=False))
    op.add_column(
        "bot_models", sa.Column("quick", sa.Boolean, nullable=False, server_default=sa.false())
    )


def _bot() -> sa.Column:
    return sa.Column("bot", sa.Text, primary_key=True)


def _large_number(name: str) -> sa.Column:
    return sa.Column(name, sa.BigInteger, primary_key=True, autoincrement=False)

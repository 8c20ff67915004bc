"""The schema. Change it with a new file in migrations/versions; a test holds the two equal."""

import sqlalchemy as sa

metadata = sa.MetaData()

# Times are Unix seconds. A discovery job that is done is a run, under the same id.
jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False, index=True),
    sa.Column("idempotency_key", sa.Text, unique=True),
    sa.Column("fingerprint", sa.Text, nullable=False),  # of the request, to check a repeated key
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("options", sa.JSON, nullable=False),
    sa.Column("stage", sa.Text, nullable=False),
    sa.Column("done", sa.BigInteger, nullable=False),
    sa.Column("total", sa.BigInteger, nullable=False),
    sa.Column("result", sa.JSON),
    sa.Column("error", sa.Text),
    sa.Column("created", sa.Double, nullable=False),
    sa.Column("ended", sa.Double),
)

decisions = sa.Table(
    "decisions",
    metadata,
    sa.Column("run", sa.Text, sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("action", sa.JSON, nullable=False),
    sa.Column("reviewer", sa.Text),
    sa.Column("created", sa.Double, nullable=False),
)

# Where each candidate stands. A decided one outlives its run, so there is no foreign key.
lessons = sa.Table(
    "lessons",
    metadata,
    sa.Column("run", sa.Text, primary_key=True),
    sa.Column("candidate", sa.Text, primary_key=True),
    sa.Column("verdict", sa.Text, nullable=False),
    sa.Column("decided", sa.Boolean, nullable=False),  # a rename counts too
    sa.Column("lesson", sa.JSON, nullable=False),
    sa.Column("updated", sa.Double, nullable=False),
)

# The bundles that have been published to the registry.
models = sa.Table(
    "models",
    metadata,
    sa.Column("version", sa.Text, primary_key=True),
    sa.Column("created", sa.Double, nullable=False),
    sa.Column("intents", sa.JSON, nullable=False),
    sa.Column("comparison", sa.JSON),  # only a retrained model has one
    sa.Column("replaced", sa.Text),  # what was served when it was last promoted
)

workers = sa.Table(
    "workers",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("beat", sa.Double, nullable=False),
)

"""The schema. Change it with a new file in migrations/versions; a test holds the two equal."""

import json
from dataclasses import astuple
from itertools import starmap

import sqlalchemy as sa

from intentry.data.records import Annotation

metadata = sa.MetaData()
_HAS_RUN = sa.text("run IS NOT NULL")


def dump_annotations(annotations: tuple[Annotation, ...]) -> str:
    return json.dumps(list(map(astuple, annotations))) if annotations else ""


def load_annotations(text: str) -> tuple[Annotation, ...]:
    return tuple(starmap(Annotation, json.loads(text))) if text else ()


class _Annotations(sa.TypeDecorator):
    """Written as `dump_annotations` gives them, and read as an utterance holds them."""

    impl = sa.Text
    cache_ok = True

    def process_result_value(self, value: str | None, dialect: object) -> tuple[Annotation, ...]:
        return load_annotations(value or "")


def _bot() -> sa.Column:
    return sa.Column("bot", sa.Text, primary_key=True)


def _number(name: str) -> sa.Column:
    return sa.Column(name, sa.Integer, primary_key=True, autoincrement=False)


# Times are Unix seconds. A discovery job that is done is a run, under the same id.
jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False, index=True),
    sa.Column("idempotency_key", sa.Text, unique=True),  # see `Jobs`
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
    sa.Column("bot", sa.Text, nullable=False, server_default="default"),
    sa.Column("lane", sa.Integer, nullable=False, server_default="0"),
    sa.Column("turn", sa.Integer, nullable=False, server_default="0"),
    sa.Column("start", sa.Integer),  # of a run: the catalogue's revision at which its own was 0
    sa.Column("problem", sa.JSON),  # of a failed job: what its sender can choose, to mend it
)

decisions = sa.Table(
    "decisions",
    metadata,
    sa.Column("run", sa.Text, sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("action", sa.JSON, nullable=False),
    sa.Column("reviewer", sa.Text),
    sa.Column("created", sa.Double, nullable=False),
    sa.Column("change", sa.Integer),
)

# What release 0.1.0 had decided. The first worker to start moves it into the catalogue.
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
    "bot_models",
    metadata,
    _bot(),
    sa.Column("version", sa.Text, primary_key=True),
    sa.Column("created", sa.Double, nullable=False),
    sa.Column("intents", sa.JSON, nullable=False),
    sa.Column("comparison", sa.JSON),  # only a retrained model has one
    sa.Column("replaced", sa.Text),  # what was served when it was last promoted
    sa.Column("revision", sa.Integer),
    sa.Column("runs", sa.JSON, nullable=False),
    sa.Column("quick", sa.Boolean, nullable=False, server_default=sa.false()),
)

workers = sa.Table(
    "workers",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("beat", sa.Double, nullable=False),
)

# The catalogue. `intentry.catalogue.items` describes the columns.
catalogues = sa.Table(
    "catalogues",
    metadata,
    _bot(),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("last_utterance", sa.Integer, nullable=False),
    sa.Column("base", sa.Text),
)

entries = sa.Table(
    "entries",
    metadata,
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

utterances = sa.Table(
    "utterances",
    metadata,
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
    sa.Column("annotations", _Annotations, nullable=False),
    sa.Column("digest", sa.BigInteger, nullable=False),
    sa.Index("utterances_by_digest", "bot", "digest", "role", "entry"),
    sa.Index("utterances_by_entry", "bot", "entry", "role"),
    sa.Index("utterances_by_run", "bot", "run", "entry"),
    sa.Index("utterances_by_change", "bot", "change"),
    sqlite_with_rowid=False,
)

# What each standing change made of the definitions. The latest holds.
definitions = sa.Table(
    "definitions",
    metadata,
    _bot(),
    _number("change"),
    sa.Column("content", sa.JSON, nullable=False),
)

sightings = sa.Table(
    "sightings",
    metadata,
    _bot(),
    sa.Column("entry", sa.Text, primary_key=True),
    sa.Column("run", sa.Text, primary_key=True),
    sa.Column("seen", sa.Double, nullable=False),
    sa.Column("details", sa.JSON, nullable=False),
)

changes = sa.Table(
    "changes",
    metadata,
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
    sa.Column("effective", sa.Boolean, nullable=False),  # it changed something
)

# These three hold what it takes to undo each change that stands.
change_needs = sa.Table("change_needs", metadata, _bot(), _number("needs"), _number("change"))

replaced_entries = sa.Table(
    "replaced_entries",
    metadata,
    _bot(),
    _number("change"),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("before", sa.JSON),
)

replaced_utterances = sa.Table(
    "replaced_utterances",
    metadata,
    _bot(),
    _number("change"),
    _number("id"),
    sa.Column("run", sa.Text),
    sa.Column("before", sa.JSON, nullable=False),
)

# Live messages: captured, reported as feedback, or sampled from an uploaded log.
# `Answered` describes most columns. It takes thousands of rows a second, so it has few indexes.
messages = sa.Table(
    "messages",
    metadata,
    _bot(),
    sa.Column("source", sa.Text, primary_key=True),
    sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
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
    sa.Index("messages_by_run", "run", sqlite_where=_HAS_RUN, postgresql_where=_HAS_RUN),
    sqlite_with_rowid=False,
)

# What a change in the inbox has settled. It holds no text, and outlives the messages.
settled_messages = sa.Table(
    "settled_messages",
    metadata,
    _bot(),
    sa.Column("message", sa.BigInteger, primary_key=True, autoincrement=False),
    _number("change"),
    sa.Column("why", sa.Text, nullable=False),
    sa.Column("wording", sa.BigInteger, nullable=False),
    sa.Column("labelled", sa.BigInteger),  # the digest of the example that has its label
    sa.Column("time", sa.Double, nullable=False),
    sa.Column("intent", sa.Text),
    sa.Column("entry", sa.Text),
    sa.Column("chance", sa.Double),  # only a message that was drawn at random has one
)

# Keeps out what was still on its way from /detect when it was erased.
recent_erasures = sa.Table(
    "recent_erasures",
    metadata,
    _bot(),
    sa.Column("digest", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("time", sa.Double, primary_key=True),
)

schedules = sa.Table(
    "schedules", metadata, _bot(), sa.Column("discovered_until", sa.Double, nullable=False)
)

"""What a catalogue holds. Every text here is masked."""

from dataclasses import dataclass, field
from typing import Literal

from intentry.data.definitions import Definitions
from intentry.data.records import Annotation

Status = Literal["intent", "candidate", "rejected", "merged"]
Origin = Literal["import", "run", "correction"]
# A member only shows where a message belongs. An example is learnt, if its entry is an intent.
Role = Literal["example", "member", "removed", "set_aside"]
ChangeKind = Literal["decision", "edit", "import", "base_model", "undo", "erasure"]


@dataclass(frozen=True, slots=True)
class Entry:
    """An intent or a candidate. Its id never changes."""

    id: str
    name: str
    status: Status = "candidate"
    into: str | None = None  # the entry that it was merged into
    proposed: str | None = None  # discovery's name, once a reviewer has given it another
    parent: str | None = None  # the entry that it was split from
    imported_as: str | None = None  # its name in the last export that was imported
    withdrawn: bool = False  # it is rejected because an export no longer had it
    successor: str | None = None  # the intent that this export seems to have renamed it to
    since: int = 0  # the change that gave it its status
    change: int = 0  # the last change to it that stands


@dataclass(frozen=True, slots=True)
class Utterance:
    """A text and where it belongs. It stays with its own entry when that is merged."""

    id: int
    text: str
    key: str  # see `sameness`
    entry: str | None  # None is out of scope
    role: Role
    source: Origin
    run: str | None = None  # the run whose log it came from
    unanswered: bool = False  # /detect gave it no intent in that run
    imported_as: str | None = None  # its label in the last export that was imported
    change: int = 0  # the last change to it that stands
    annotations: tuple[Annotation, ...] = ()

    @property
    def live(self) -> bool:
        return self.role in ("example", "member")


@dataclass(frozen=True, slots=True)
class Sighting:
    """A candidate as a run proposed it. Until someone decides on it, this is all there is of it."""

    entry: str
    run: str  # "" for a candidate of the base model
    name: str
    messages: dict[str, bool]  # a sample; true where /detect gave no intent
    share: float = 0.0  # of the log's rows
    weak: bool = False
    covers: list[str] = field(default_factory=list)  # earlier candidates that it has replaced
    parent: str | None = None


@dataclass(frozen=True, slots=True)
class Change:
    """Its summary names entries, and never quotes a message."""

    id: int  # the catalogue's revision after it
    kind: ChangeKind
    summary: str
    time: float
    entries: list[str]  # those that it changed, or whose texts it changed
    reviewer: str | None = None
    run: str | None = None  # of a decision
    undoes: int | None = None
    undone_by: int | None = None


@dataclass(frozen=True)
class Items:
    """Entries and utterances by id. None stands for one that does not exist."""

    entries: dict[str, Entry | None] = field(default_factory=dict)
    utterances: dict[int, Utterance | None] = field(default_factory=dict)
    definitions: Definitions | None = None  # None leaves them as they are

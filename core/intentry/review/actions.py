"""What a reviewer can decide. `candidate` is always a candidate's id."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from intentry.catalogue.edits import EntryName


class _Action(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Accept(_Action):
    """Make it a new intent, under `name` or the name that it has."""

    action: Literal["accept"] = "accept"
    candidate: str
    name: EntryName | None = None


class Rename(_Action):
    action: Literal["rename"] = "rename"
    candidate: str
    name: EntryName


class Add(_Action):
    """Give its messages to an intent that the bot already has."""

    action: Literal["add"] = "add"
    candidate: str
    intent: str


class Reject(_Action):
    """Later runs do not propose it again."""

    action: Literal["reject"] = "reject"
    candidate: str


class Merge(_Action):
    """Take in the messages of other, undecided candidates."""

    action: Literal["merge"] = "merge"
    candidate: str
    others: list[str] = Field(min_length=1, fail_fast=True)


class Split(_Action):
    """Move `messages` to a new candidate. Without them, it is cut where it parts best."""

    action: Literal["split"] = "split"
    candidate: str
    messages: list[int] | None = Field(None, min_length=1, fail_fast=True)
    name: EntryName | None = None  # of the new candidate


class Drop(_Action):
    """Leave single messages out of its examples."""

    action: Literal["drop"] = "drop"
    candidate: str
    messages: list[int] = Field(min_length=1, fail_fast=True)


class Restore(_Action):
    """Take dropped messages back in."""

    action: Literal["restore"] = "restore"
    candidate: str
    messages: list[int] = Field(min_length=1, fail_fast=True)


class Move(_Action):
    """Give single messages to an intent, or to another candidate. `to` is its id."""

    action: Literal["move"] = "move"
    candidate: str
    messages: list[int] = Field(min_length=1, fail_fast=True)
    to: str = Field(max_length=200)


class Answer(_Action):
    """A guided question's answer: of the clusters `shown`, those `chosen` belong with it.

    With `messages` it is about those alone. They go to the one cluster chosen or, with none
    chosen, become a candidate of their own.
    """

    action: Literal["answer"] = "answer"
    candidate: str
    messages: list[int] | None = Field(None, min_length=1, fail_fast=True)
    shown: list[str] = Field(max_length=20, fail_fast=True)
    chosen: list[str] = Field(max_length=20, fail_fast=True)


class Undo(_Action):
    action: Literal["undo"] = "undo"
    decision: int  # its number


Action = Annotated[
    Accept | Rename | Add | Reject | Merge | Split | Drop | Restore | Move | Answer | Undo,
    Field(discriminator="action"),
]
ACTION: TypeAdapter[Action] = TypeAdapter(Action)

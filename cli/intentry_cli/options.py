"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from intentry.devices import DeviceChoice

ModelArgument = Annotated[
    Path, typer.Argument(metavar="MODEL", help="A model folder that `intentry train` wrote.")
]
LabelledArgument = Annotated[
    Path,
    typer.Argument(
        metavar="LABELLED",
        help="Labelled examples: a table, or an export of Rasa, Dialogflow, Lex or the like.",
    ),
]
TextColumn = Annotated[
    str | None,
    typer.Option(
        "--text-column",
        metavar="NAME",
        help="The column with the messages, by name or by number from 1. Usual names are found.",
    ),
]
IntentColumn = Annotated[
    str | None,
    typer.Option(
        "--intent-column",
        metavar="NAME",
        help="The column with the labels, by name or by number from 1. Usual names are found.",
    ),
]
OutOfScopeLabels = Annotated[
    list[str] | None,
    typer.Option(
        "--out-of-scope-label",
        metavar="LABEL",
        help="A further label that means out of scope, and is no intent. Can be repeated.",
    ),
]
Customer = Annotated[
    list[str] | None,
    typer.Option(
        "--customer",
        metavar="SENDER",
        help="Whose messages to read, where a log does not say: a sender, not:SENDER for one of "
        "the staff, or everyone. Can be repeated.",
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(
        "--encoding", metavar="NAME", help="The code page of a file that is not in Unicode."
    ),
]
Mask = Annotated[
    list[str] | None,
    typer.Option(
        "--mask", metavar="NAME=REGEX", help="Mask what this matches too. Can be repeated."
    ),
]
DeviceOption = Annotated[
    DeviceChoice,
    typer.Option("--device", help="Where to compute; auto takes a GPU if there is one."),
]

# A server's. None leaves each to its INTENTRY_* variable.
ServedModel = Annotated[
    Path | None,
    typer.Argument(
        metavar="[MODEL]",
        help="A folder that `intentry train` wrote, for the bot `default`. "
        "With none, the review page starts empty.",
    ),
]
ServedBots = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=MODEL", help="A further bot, at /bots/NAME/. Can be repeated."),
]
DataDir = Annotated[
    Path | None,
    typer.Option(help="For jobs, reviews and retrained models.  [default: intentry-data]"),
]
ServedDevice = Annotated[
    DeviceChoice | None, typer.Option(help="Where to compute.  [default: auto]")
]
ServedRole = Annotated[
    Literal["all", "detect", "worker"] | None,
    typer.Option(help="Serve only /detect, or only the other routes.  [default: all]"),
]

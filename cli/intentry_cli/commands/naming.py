"""`intentry name` and `intentry classify`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from intentry.devices import DeviceChoice
from intentry.errors import InputError
from intentry_cli.options import (
    Customer,
    DeviceOption,
    IntentColumn,
    ModelArgument,
    OutOfScopeLabels,
    TextColumn,
)
from intentry_cli.terminal import progress_display, say

if TYPE_CHECKING:
    from intentry.naming.namer import Namer

MessagesArgument = Annotated[
    Path, typer.Argument(metavar="FILE", help="Messages, in any log format.")
]


def name(
    model: ModelArgument,
    file: MessagesArgument,
    device: DeviceOption = "auto",
    text_column: TextColumn = None,
    customer: Customer = None,
) -> None:
    """Name the intent that a file's messages share. Prints JSON."""
    from pydantic_core import to_json

    texts = _messages(file, text_column, customer)
    sys.stdout.buffer.write(to_json(_namer(model, device).name(texts)) + b"\n")


def classify(
    model: ModelArgument,
    file: MessagesArgument,
    options: Annotated[
        list[str] | None,
        typer.Option("--option", metavar="INTENT", help="An intent to choose from. Repeatable."),
    ] = None,
    labelled: Annotated[
        Path | None,
        typer.Option(
            "--examples", metavar="LABELLED", help="Labelled examples; their intents are options."
        ),
    ] = None,
    device: DeviceOption = "auto",
    text_column: TextColumn = None,
    customer: Customer = None,
    intent_column: IntentColumn = None,
    out_of_scope: OutOfScopeLabels = None,
) -> None:
    """Choose among any intents, with no training. Prints JSON Lines, in the file's order."""
    from pydantic_core import to_json

    from intentry.data.readers import read_examples
    from intentry.naming.classifier import Classifier

    if not options and labelled is None:
        raise InputError("There is nothing to choose from. Give --option, --examples, or both.")
    examples = []
    if labelled:
        reading = read_examples(
            labelled,
            text_column=text_column,
            intent_column=intent_column,
            out_of_scope=out_of_scope,
        )
        examples = list(reading)
        say(reading.summary())
    intents = [*(options or []), *(example.intent for example in examples if example.intent)]
    texts = _messages(file, text_column, customer)
    with progress_display() as progress:
        answers = Classifier(_namer(model, device)).classify(texts, intents, examples, progress)
    for text, answer in zip(texts, answers, strict=True):
        row = {"text": text, "intent": answer.intent, "confidence": answer.confidence}
        sys.stdout.buffer.write(to_json(row) + b"\n")


def _messages(file: Path, text_column: str | None, customer: list[str] | None) -> list[str]:
    from intentry.data.readers import read_logs

    reading = read_logs(file, text_column=text_column, customer=customer)
    texts = [record.text for record in reading]
    say(reading.summary())
    return texts


def _namer(model: Path, device: DeviceChoice) -> Namer:
    from intentry.detection.bundle import Bundle
    from intentry.detection.encoder import Encoder
    from intentry.naming.namer import Namer

    bundle = Bundle.open(model)
    return Namer.from_bundle(bundle, Encoder.from_bundle(bundle, device), device)

"""`intentry name` and `intentry classify`"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from intentry.devices import DeviceChoice
from intentry.errors import InputError
from intentry_cli.options import (
    Customer,
    DeviceOption,
    Encoding,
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
    encoding: Encoding = None,
) -> None:
    """Name the intent that a file's messages share. Prints JSON."""
    from pydantic_core import to_json

    texts = _messages(file, text_column, customer, encoding)
    with _namer(model, device) as namer:
        sys.stdout.buffer.write(to_json(namer.name(texts)) + b"\n")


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
    encoding: Encoding = None,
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
            encoding=encoding,
        )
        examples = list(reading)
        say(reading.summary())
    intents = [*(options or []), *(example.intent for example in examples if example.intent)]
    texts = _messages(file, text_column, customer, encoding)
    with progress_display() as progress, _namer(model, device) as namer:
        answers = Classifier(namer).classify(texts, intents, examples, progress)
    for text, answer in zip(texts, answers, strict=True):
        row = {"text": text, "intent": answer.intent, "confidence": answer.confidence}
        sys.stdout.buffer.write(to_json(row) + b"\n")


def _messages(
    file: Path, text_column: str | None, customer: list[str] | None, encoding: str | None
) -> list[str]:
    from intentry.data.readers import read_logs

    reading = read_logs(file, text_column=text_column, customer=customer, encoding=encoding)
    texts = [record.text for record in reading]
    say(reading.summary())
    return texts


@contextmanager
def _namer(model: Path, device: DeviceChoice) -> Iterator[Namer]:
    from intentry.data.redaction import masking_with
    from intentry.detection.bundle import Bundle
    from intentry.detection.encoder import Encoder
    from intentry.naming.namer import Namer

    bundle = Bundle.open(model)
    with masking_with(bundle.mask_patterns):
        yield Namer.from_bundle(bundle, Encoder.from_bundle(bundle, device), device)

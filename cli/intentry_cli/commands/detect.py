"""`intentry detect`"""

import sys
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from intentry.errors import InputError
from intentry_cli.options import Customer, DeviceOption, Encoding, ModelArgument, TextColumn
from intentry_cli.terminal import say

_CHUNK = 2048  # rows read, answered and printed at a time


def detect(
    model: ModelArgument,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Messages, in any log format.")],
    top_k: Annotated[int, typer.Option(min=0, help="How many intents to rank.")] = 3,
    intents: Annotated[
        list[str] | None,
        typer.Option(
            "--intents", "--intent", metavar="NAME", help="Choose only among these. Repeatable."
        ),
    ] = None,
    min_confidence: Annotated[
        float, typer.Option(min=0, max=1, help="Give no answer that is less sure than this.")
    ] = 0,
    explain: Annotated[bool, typer.Option("--explain", help="Add the nearest examples.")] = False,
    device: DeviceOption = "auto",
    text_column: TextColumn = None,
    customer: Customer = None,
    encoding: Encoding = None,
) -> None:
    """Detect each message's intent and entities. Prints JSON Lines, in the file's order."""
    from pydantic_core import to_json, to_jsonable_python

    from intentry.data.readers import read_logs
    from intentry.detection.detector import Detector

    reading = read_logs(file, text_column=text_column, customer=customer, encoding=encoding)
    detector = Detector.load(model, device)
    texts = (record.text for record in reading)
    rows = 0
    while chunk := list(islice(texts, _CHUNK)):
        results = detector.detect(
            chunk, top_k, intents=intents, min_confidence=min_confidence, explain=explain
        )
        for text, result in zip(chunk, to_jsonable_python(results), strict=True):
            sys.stdout.buffer.write(to_json({"text": text, **result}) + b"\n")
        sys.stdout.buffer.flush()
        rows += len(chunk)
    if not rows:
        raise InputError(f"There are no messages to detect. {reading.summary()}")
    say(reading.summary())

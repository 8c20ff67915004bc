"""`intentry check`"""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from intentry_cli.options import (
    Encoding,
    IntentColumn,
    LabelledArgument,
    OutOfScopeLabels,
    TextColumn,
)
from intentry_cli.terminal import progress_display, say
from intentry_training.settings import AUTO


def check(
    labelled: LabelledArgument,
    as_json: Annotated[bool, typer.Option("--json", help="Print every finding as JSON.")] = False,
    strict: Annotated[
        bool,
        typer.Option("--strict", help="Exit with 1 on a conflict or on look-alike intent names."),
    ] = False,
    encoder: Annotated[
        str, typer.Option(help="The sentence-transformers model that judges meaning.")
    ] = AUTO,
    text_column: TextColumn = None,
    intent_column: IntentColumn = None,
    out_of_scope: OutOfScopeLabels = None,
    encoding: Encoding = None,
) -> None:
    """Find conflicts, likely wrong labels, overlapping and thin intents in labelled data."""
    from intentry.data.readers import read_examples

    examples = read_examples(
        labelled,
        text_column=text_column,
        intent_column=intent_column,
        out_of_scope=out_of_scope,
        encoding=encoding,
    )
    say(examples.summary())

    from intentry.evaluation.check import check as check_examples
    from intentry.evaluation.describe import describe_checkup
    from intentry_training.encoder_choice import choose_encoder
    from intentry_training.export.frozen import frozen_encoder

    rows = list(examples)
    with progress_display() as progress:
        checkup = check_examples(rows, frozen_encoder(choose_encoder(encoder, rows).name), progress)
    if as_json:
        print(json.dumps(asdict(checkup), indent=2))
    else:
        print(*describe_checkup(checkup), sep="\n")
    if strict and checkup.has_errors:
        raise typer.Exit(1)

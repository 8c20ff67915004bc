"""`intentry convert`"""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from intentry.data.writers import OutputFormat, write_examples, write_logs
from intentry_cli.options import Customer, Encoding, IntentColumn, OutOfScopeLabels, TextColumn
from intentry_cli.terminal import say


def convert(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file or folder; - is stdin.")],
    to: Annotated[OutputFormat, typer.Option(help="The format to write.")] = "jsonl",
    logs: Annotated[bool, typer.Option("--logs", help="Read a log, not labelled data.")] = False,
    text_column: TextColumn = None,
    customer: Customer = None,
    intent_column: IntentColumn = None,
    out_of_scope: OutOfScopeLabels = None,
    encoding: Encoding = None,
) -> None:
    """Write a file's rows, as Intentry reads them, to stdout."""
    from intentry.data.readers import read_examples, read_logs

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    if logs:
        records = read_logs(file, text_column=text_column, customer=customer, encoding=encoding)
        write_logs(sys.stdout, records, to)
        say(records.summary())
    else:
        examples = read_examples(
            file,
            text_column=text_column,
            intent_column=intent_column,
            out_of_scope=out_of_scope,
            encoding=encoding,
        )
        write_examples(sys.stdout, examples, to, examples.definitions)
        say(examples.summary())

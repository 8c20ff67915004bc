"""The entry point: lists the commands, and turns expected errors into one line."""

import os
import sys
from contextlib import suppress
from io import UnsupportedOperation
from typing import NoReturn

import typer

from intentry.data.private_files import make_descriptor_private
from intentry.errors import IntentryError
from intentry_cli.commands import (
    benchmark,
    benchmark_discovery,
    benchmark_genpint,
    check,
    convert,
    demo,
    detect,
    discover,
    evaluate,
    naming,
    serve,
    train,
    tune_namer,
)
from intentry_cli.terminal import say

_EXTRA_OF_MODULE = {
    "faiss": "cpu",
    "onnxruntime": "cpu",
    "huggingface_hub": "cpu,train",
    "onnx": "cpu",
    "peft": "cpu,train",
    "sentence_transformers": "cpu,train",
    "torch": "cpu,train",
    "transformers": "cpu,train",
}

_PRINT_USERS_TEXT = {"check", "classify", "convert", "detect"}

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def main(context: typer.Context) -> None:
    """Detect a chatbot's intents, discover the missing ones in its logs, and name them."""
    if context.invoked_subcommand in _PRINT_USERS_TEXT:
        with suppress(UnsupportedOperation):  # stdout is held in memory
            make_descriptor_private(sys.stdout.fileno())


app.command()(demo.demo)
app.command()(train.train)
app.command()(serve.serve)
app.command()(detect.detect)
app.command()(discover.discover)
app.add_typer(benchmark.app, name="benchmark")
app.command()(convert.convert)
app.command()(check.check)
app.command()(evaluate.evaluate)
app.command()(naming.name)
app.command()(naming.classify)
app.command()(tune_namer.tune_namer)
benchmark.app.command()(benchmark_discovery.discovery)
benchmark.app.command()(benchmark_discovery.discovery_scale)
benchmark.app.command()(benchmark_genpint.names)
benchmark.app.command()(benchmark_genpint.any_shot)
benchmark.app.command()(benchmark_genpint.episodic)
benchmark.app.command()(benchmark_genpint.generated_labels)
benchmark.app.command()(benchmark_genpint.naming_speed)


def run() -> None:
    try:
        app()
    except IntentryError as error:
        _fail(str(error))
    except ModuleNotFoundError as error:
        extra = _EXTRA_OF_MODULE.get(error.name or "")
        if extra is None:
            raise
        _fail(f'This command needs {error.name}. In Intentry\'s folder: pip install ".[{extra}]"')
    except OSError as error:
        place = f": {os.fsdecode(error.filename)}" if error.filename else ""
        _fail(f"{error.strerror or error}{place}")


def _fail(message: str) -> NoReturn:
    say(f"Error: {message}")
    sys.exit(1)

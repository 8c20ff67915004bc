"""The entry point: lists the commands, and turns expected errors into one line."""

import sys
from contextlib import suppress
from io import UnsupportedOperation

import typer

from intentry.data.private_files import make_descriptor_private
from intentry_cli.commands import (
    backup,
    benchmark,
    benchmark_discovery,
    benchmark_genpint,
    check,
    convert,
    demo,
    detect,
    discover,
    doctor,
    evaluate,
    naming,
    serve,
    train,
    tune_encoder,
    tune_namer,
)
from intentry_cli.failures import explain
from intentry_cli.terminal import say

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
app.command()(doctor.doctor)
app.command()(backup.backup)
app.command()(backup.restore)
app.command()(detect.detect)
app.command()(discover.discover)
app.add_typer(benchmark.app, name="benchmark")
app.command()(convert.convert)
app.command()(check.check)
app.command()(evaluate.evaluate)
app.command()(naming.name)
app.command()(naming.classify)
app.command()(tune_encoder.tune_encoder)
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
    except Exception as error:
        if (message := explain(error)) is None:
            raise
        say(f"Error: {message}")
        sys.exit(1)

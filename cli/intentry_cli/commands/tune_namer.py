"""`intentry tune-namer`"""

from pathlib import Path
from statistics import mean
from typing import Annotated

import typer

from intentry.errors import InputError
from intentry_cli.commands.benchmark import DataFolder
from intentry_cli.options import DeviceOption, Encoding, IntentColumn, OutOfScopeLabels, TextColumn
from intentry_cli.terminal import progress_display, say
from intentry_training.genpint.settings import TuneSettings


def tune_namer(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the tuned model.")],
    labelled: Annotated[
        Path | None,
        typer.Argument(
            metavar="[LABELLED]",
            help="Your own intents. Left out: the data that the shipped adapter was tuned on.",
        ),
    ] = None,
    paper_sets: Annotated[
        bool, typer.Option("--paper-sets", help="Tune on CLINC150, HWU64, MTOP and Facebook.")
    ] = False,
    base: Annotated[
        str | None,
        typer.Option(
            help="small, base, large, xl, a hub name, or an earlier run's folder. [default: the "
            "shipped model for your own intents, else google/flan-t5-large]"
        ),
    ] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Tune every weight instead of a LoRA adapter.")
    ] = False,
    samples: Annotated[int, typer.Option(help="Prompts to tune on.")] = TuneSettings.samples,
    batch: Annotated[int, typer.Option(help="Prompts a step.")] = TuneSettings.batch,
    options: Annotated[int, typer.Option(help="Most options in a prompt.")] = TuneSettings.options,
    demonstrations: Annotated[
        int, typer.Option(help="Most demonstrations in a prompt.")
    ] = TuneSettings.demonstrations,
    learning_rate: Annotated[
        float | None, typer.Option(help="[default: 1e-3, or 1e-5 with --full]")
    ] = None,
    seed: int = TuneSettings.seed,
    device: DeviceOption = "auto",
    data: DataFolder = None,
    text_column: TextColumn = None,
    intent_column: IntentColumn = None,
    out_of_scope: OutOfScopeLabels = None,
    encoding: Encoding = None,
) -> None:
    """Tune FlanT5 to name and choose intents. If interrupted, the same command goes on."""
    from intentry.data.readers import read_examples
    from intentry_training.genpint import tasks

    if labelled and paper_sets:
        raise InputError("Give either a file of labelled examples or --paper-sets, not both.")
    base = base or ("default" if labelled else TuneSettings.base)
    settings = TuneSettings(
        base, full, samples, batch, options, demonstrations, learning_rate, seed
    )
    if labelled:
        reading = read_examples(
            labelled,
            text_column=text_column,
            intent_column=intent_column,
            out_of_scope=out_of_scope,
            encoding=encoding,
        )
        tuning_tasks = [tasks.own_task(reading)]
        say(reading.summary())
    else:
        tuning_tasks = tasks.paper_tasks(data) if paper_sets else tasks.open_tasks(data)
    say(f"Tuning {base} on {sum(map(len, tuning_tasks)):,} intents")
    from intentry_training.genpint.tune import tune

    with progress_display() as progress:
        losses = tune(tuning_tasks, out, settings, device, progress)
    tenth = max(1, len(losses) // 10)
    say(
        f"The loss went from {mean(losses[:tenth]):.2f} to {mean(losses[-tenth:]):.2f}. "
        f"Use the model with `intentry train --namer {out}`."
    )

"""`intentry tune-encoder`"""

from pathlib import Path
from statistics import mean
from typing import Annotated

import typer

from intentry_cli.options import DeviceOption
from intentry_cli.terminal import progress_display, say


def tune_encoder(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the tuned encoder.")],
    steps: Annotated[int, typer.Option(min=1, help="Each has about 160 messages.")] = 700,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    device: DeviceOption = "auto",
) -> None:
    """Build the default encoder again, from the published one and the shipped tuning data."""
    from intentry_training.encoder_tuning import tune
    from intentry_training.encoder_tuning.subjects import tuning_subjects

    out.mkdir(parents=True, exist_ok=True)  # so that a bad path fails before the work
    with progress_display() as progress:
        losses = tune.tune_encoder(tuning_subjects(), out, steps, seed, device, progress)
    tenth = max(1, len(losses) // 10)
    say(
        f"The loss went from {mean(losses[:tenth]):.2f} to {mean(losses[-tenth:]):.2f}. "
        f"Use the encoder with `intentry train --encoder {out}`."
    )

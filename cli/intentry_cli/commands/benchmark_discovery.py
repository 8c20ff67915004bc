"""`intentry benchmark discovery` and `intentry benchmark discovery-scale`"""

from pathlib import Path
from typing import Annotated

import typer

from intentry_cli.commands.benchmark import DEFAULT_RESULTS, DataFolder, ResultsFolder
from intentry_cli.terminal import progress_display

BertopicPython = Annotated[
    Path | None,
    typer.Option(
        "--bertopic",
        metavar="PYTHON",
        exists=True,
        dir_okay=False,
        help="Measure BERTopic too, with the Python of an environment that has it.",
    ),
]


def discovery(
    dataset: Annotated[
        list[str] | None,
        typer.Option(help="Repeatable.  [default: banking77, clinc150, mtop]"),
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, help="How many draws of the known intents.")] = 3,
    tuning: Annotated[
        bool, typer.Option("--tuning", help="Take the log from the train split, not the test.")
    ] = False,
    bertopic: BertopicPython = None,
    out: ResultsFolder = DEFAULT_RESULTS,
    data: DataFolder = None,
) -> None:
    """Train on 75% of the intents, and count how many of the rest discovery finds."""
    from intentry_training.benchmarks.discovery import DATASETS, DiscoveryTrial, measure_discovery

    draws = {
        name: [DiscoveryTrial.of(name, data, seed, tuning=tuning) for seed in range(seeds)]
        for name in dataset or DATASETS
    }
    with progress_display() as progress:
        table = measure_discovery(draws, out, bertopic, progress)
    print(table, end="")


def discovery_scale(
    rows: Annotated[
        list[int] | None,
        typer.Option(min=1, help="A log's size. Repeatable.  [default: 10000, 100000, 1000000]"),
    ] = None,
    namer: Annotated[str, typer.Option(help="The naming model, as for train.")] = "default",
    bertopic: BertopicPython = None,
    out: ResultsFolder = DEFAULT_RESULTS,
    data: DataFolder = None,
) -> None:
    """Seconds and memory of discovery in generated logs of distinct rows. Needs Linux."""
    from intentry_training.benchmarks.discovery_scale import measure_scale

    with progress_display() as progress:
        table = measure_scale(rows or [10**4, 10**5, 10**6], out, data, namer, bertopic, progress)
    print(table, end="")

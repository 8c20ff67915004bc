"""`intentry benchmark`: the suites of the naming model."""

from typing import Annotated, Literal

import typer

from intentry_cli.commands.benchmark import DEFAULT_RESULTS, DataFolder, ResultsFolder
from intentry_cli.terminal import progress_display

NamerOption = Annotated[str, typer.Option(help="A size, a hub name, or a tuned model's folder.")]
SplitOption = Annotated[Literal["dev", "test"], typer.Option(help="Choose settings on dev.")]


def names(
    namer: NamerOption = "default",
    split: SplitOption = "test",
    data: DataFolder = None,
    out: ResultsFolder = DEFAULT_RESULTS,
) -> None:
    """Names for true clusters, beside keywords and untuned FlanT5."""
    from intentry_training.benchmarks import genpint_names

    with progress_display() as progress:
        tables = genpint_names.names(namer, split, data, out, progress)
    print(tables)


def any_shot(
    rows: Annotated[int, typer.Option(min=1, help="Rows of each test set.")] = 300,
    draws: Annotated[int, typer.Option(min=1, help="Draws of the 1-shot examples.")] = 3,
    comparison_rows: Annotated[
        int, typer.Option(min=0, help="Rows for FlanT5 alone, which gets one draw.")
    ] = 100,
    namer: NamerOption = "default",
    split: SplitOption = "test",
    data: DataFolder = None,
    out: ResultsFolder = DEFAULT_RESULTS,
) -> None:
    """Zero- and 1-shot /classify on eight data sets (Gen-PINT, Tables 1 and 2)."""
    from intentry_training.benchmarks import genpint_classify

    efforts = genpint_classify.Effort(rows, draws), genpint_classify.Effort(comparison_rows, 1)
    with progress_display() as progress:
        tables = genpint_classify.any_shot(namer, *efforts, split, data, out, progress)
    print(tables)


def episodic(
    episodes: Annotated[int, typer.Option(min=2, help="Episodes of each cell.")] = 40,
    namer: NamerOption = "default",
    data: DataFolder = None,
    out: ResultsFolder = DEFAULT_RESULTS,
) -> None:
    """5-way 1- and 5-shot /classify (Gen-PINT, Table 3)."""
    from intentry_training.benchmarks import genpint_classify

    with progress_display() as progress:
        table = genpint_classify.episodic(namer, episodes, data, out, progress)
    print(table)


def generated_labels(
    namer: NamerOption = "default",
    split: SplitOption = "test",
    data: DataFolder = None,
    out: ResultsFolder = DEFAULT_RESULTS,
) -> None:
    """Clustering by labels that FlanT5 writes (Gen-PINT, Table 4)."""
    from intentry_training.benchmarks import genpint_discovery

    with progress_display() as progress:
        table = genpint_discovery.discovery(namer, split, data, out, progress)
    print(table)


def naming_speed(namer: NamerOption = "default", data: DataFolder = None) -> None:
    """Time to name a cluster, and to classify a message."""
    from intentry_training.benchmarks import genpint_speed

    with progress_display() as progress:
        table = genpint_speed.speed(namer, data, progress)
    print(table)

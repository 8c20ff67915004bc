"""`intentry benchmark`: one sub-command a suite."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from intentry_cli.terminal import progress_display

ResultsFolder = Annotated[
    Path, typer.Option("--out", help="Where results are kept; a second run goes on from them.")
]
DataFolder = Annotated[
    Path | None,
    typer.Option("--data", help="Data sets as <owner>/<repo>/<path>; by default, downloaded."),
]
DEFAULT_RESULTS = Path("benchmark-results")

app = typer.Typer(
    help="Measure Intentry on the papers' data sets.", no_args_is_help=True, rich_markup_mode=None
)


@app.command()
def reading(rows: Annotated[int, typer.Option(min=1, help="Rows of each log.")] = 10**6) -> None:
    """Time and memory of reading a generated log in each streamed format."""
    from intentry_training.benchmarks.reading import measure_reading

    for line in measure_reading(rows):
        print(line, flush=True)


@app.command()
def masking(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model to time detection with.")],
    split: Annotated[
        Literal["test", "train"], typer.Option(help="Develop on train; report on test.")
    ] = "test",
    seed: Annotated[int, typer.Option(help="Of the generated spellings.")] = 0,
    data: DataFolder = None,
) -> None:
    """How much personal data is masked, how many ordinary messages change, and the time."""
    from intentry_training.benchmarks.masking import measure_masking

    for line in measure_masking(model, split, seed, data):
        print(line, flush=True)


@app.command()
def dsscc(
    suite: Annotated[
        Literal[
            "table",
            "count",
            "messy",
            "detection",
            "shots",
            "quantisation",
            "review",
            "ablation",
            "recipes",
        ],
        typer.Argument(),
    ] = "table",
    seeds: Annotated[int, typer.Option(min=1, help="How many seeds to average.")] = 3,
    split: Annotated[
        Literal["test", "dev"], typer.Option(help="Choose settings on dev; report on test.")
    ] = "test",
    max_epochs: Annotated[
        int, typer.Option(min=1, help="Of phase 2, for the paper and hil recipes.")
    ] = 100,
    out: ResultsFolder = DEFAULT_RESULTS,
    data: DataFolder = None,
) -> None:
    """Detection and discovery by trained bundles, beside the published figures."""
    from intentry_training.benchmarks.dsscc import Suites
    from intentry_training.benchmarks.dsscc_trials import Trials
    from intentry_training.benchmarks.results import Results

    with progress_display() as progress:
        suites = Suites(Trials(Results(out), data, split, progress), seeds, max_epochs)
        tables = "\n".join(getattr(suites, suite)())
    (out / f"dsscc-{suite}.md").write_text(tables, "utf-8")
    print(tables)


@app.command()
def live(
    suite: Annotated[
        Literal["hint3", "young", "hard", "inbox", "languages"], typer.Argument()
    ] = "hint3",
    split: Annotated[
        Literal["test", "dev"], typer.Option(help="Choose settings on dev; report on test.")
    ] = "test",
    setfit: Annotated[
        Path | None, typer.Option(metavar="PYTHON", help="Also run SetFit, with this interpreter.")
    ] = None,
    out: ResultsFolder = DEFAULT_RESULTS,
    data: DataFolder = None,
) -> None:
    """Detection on live traffic, in hard cases, after work in the inbox, and in six languages."""
    from intentry_training.benchmarks.live import LiveSuites
    from intentry_training.benchmarks.results import Results

    with progress_display() as progress:
        tables = "\n".join(
            getattr(LiveSuites(Results(out), data, split, setfit, progress), suite)()
        )
    (out / f"live-{suite}.md").write_text(tables, "utf-8")
    print(tables)

"""`intentry benchmark`: one sub-command a suite."""

from pathlib import Path
from typing import Annotated

import typer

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

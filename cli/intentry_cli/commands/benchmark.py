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

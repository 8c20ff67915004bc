"""`intentry discover`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from intentry.data.private_files import create_private_folder
from intentry_cli.options import Customer, DeviceOption, Encoding, ModelArgument, TextColumn
from intentry_cli.terminal import progress_display, say

if TYPE_CHECKING:
    from intentry.discovery.results import Candidate, Findings

_LISTED = 20
_EXAMPLE_WIDTH = 70


def discover(
    model: ModelArgument,
    logs: Annotated[Path, typer.Argument(metavar="LOGS", help="Messages, in any log format.")],
    out: Annotated[
        Path,
        typer.Option(
            metavar="DIR", help="The folder for clusters.json, assignments.csv and report.html."
        ),
    ],
    previous: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="The last run: its candidates, and earlier ones, keep their ids and names.",
        ),
    ] = None,
    reject: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID", help="Leave out this candidate of an earlier run for good. Repeatable."
        ),
    ] = None,
    device: DeviceOption = "auto",
    text_column: TextColumn = None,
    customer: Customer = None,
    encoding: Encoding = None,
) -> None:
    """Find the intents that a model lacks in a log."""
    from intentry.data.readers import read_logs
    from intentry.detection.detector import Detector
    from intentry.discovery.discover import discover as discover_in
    from intentry.naming.namer import Namer
    from intentry.review.run_folder import read_history, write_run

    history = read_history(previous, reject or [])
    reading = read_logs(logs, text_column=text_column, customer=customer, encoding=encoding)
    detector = Detector.load(model, device)
    namer = Namer.from_bundle(detector.bundle, detector.encoder, device)
    create_private_folder(out)  # now, so that a bad path fails before the work
    with progress_display() as progress:
        found = discover_in(
            detector, namer, reading, history=history, device=device, progress=progress
        )
    say(reading.summary())
    write_run(out, found, history)
    _show(found.findings)
    say(f"Open {out / 'report.html'} to see them all.")


def _show(findings: Findings) -> None:
    from intentry.data.tally import counted

    coverage, candidates = findings.coverage, findings.clusters
    say(
        f"{counted(coverage.rows, 'row')}: {coverage.known:,} known, {coverage.candidate:,} in "
        f"{counted(len(candidates), 'candidate')}, {coverage.out_of_scope:,} out of scope."
    )
    for note in findings.notes:
        say(note)
    for candidate in candidates[:_LISTED]:
        print(_line(candidate), flush=True)


def _line(candidate: Candidate) -> str:
    remarks = [candidate.trend, *["filler"] * candidate.filler, *["weak name"] * candidate.weak]
    example = candidate.typical[0].text[:_EXAMPLE_WIDTH]
    # repr(), so that a message cannot send the terminal an escape sequence.
    return (
        f"{candidate.id}  {candidate.size:>7,} rows  {candidate.name} ({', '.join(remarks)})"
        f"  {example!r}"
    )

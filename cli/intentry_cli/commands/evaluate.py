"""`intentry evaluate`"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from intentry.data.private_files import create_private_folder
from intentry.data.records import Example, LogRecord
from intentry.devices import DeviceChoice
from intentry.errors import InputError
from intentry.evaluation.results import Evaluation, Metric
from intentry_cli.options import (
    Customer,
    DeviceOption,
    Encoding,
    IntentColumn,
    OutOfScopeLabels,
    TextColumn,
)
from intentry_cli.terminal import progress_display, say
from intentry_training.settings import TrainSettings

if TYPE_CHECKING:
    from intentry.detection.bundle import Bundle

_FOLDS = 5


def evaluate(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="[MODEL] LABELLED",
            help="A model and test examples; or examples alone, to cross-validate.",
        ),
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where evaluation.json and report.html go.")
    ] = Path("evaluation"),
    fail_under: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="Exit with 1 if --metric is lower, such as 0.9."),
    ] = None,
    metric: Annotated[Metric, typer.Option(help="The score for --fail-under.")] = "accuracy",
    folds: Annotated[
        int | None,
        typer.Option(
            min=2, help=f"Cross-validate, with MODEL's settings if given. [default: {_FOLDS}]"
        ),
    ] = None,
    logs: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Cross-validation: logs to train with. Repeatable."),
    ] = None,
    encoder: Annotated[str | None, typer.Option(help="Cross-validation: the encoder.")] = None,
    seed: Annotated[int | None, typer.Option(help="Cross-validation: the seed.")] = None,
    device: DeviceOption = "auto",
    text_column: TextColumn = None,
    customer: Customer = None,
    intent_column: IntentColumn = None,
    out_of_scope: OutOfScopeLabels = None,
    encoding: Encoding = None,
) -> None:
    """Score a model on test examples, or cross-validate on labelled data."""
    from intentry.data.readers import read_examples, read_logs

    bundle = _bundle(paths)
    cross_validating = bundle is None or folds is not None
    if not cross_validating and (logs or encoder or seed is not None):
        raise InputError("--logs, --encoder and --seed are for cross-validation. Add --folds.")
    examples = read_examples(
        paths[-1],
        text_column=text_column,
        intent_column=intent_column,
        out_of_scope=out_of_scope,
        encoding=encoding,
    )
    say(examples.summary())
    records: list[LogRecord] = []
    for log in (
        read_logs(path, text_column=text_column, customer=customer, encoding=encoding)
        for path in logs or []
    ):
        records += log
        say(log.summary())
    create_private_folder(out)  # so that a bad path fails before minutes of training

    if bundle and not cross_validating:
        evaluation = _on_test_set(bundle, list(examples), device)
    else:
        settings = TrainSettings(**bundle.manifest.settings) if bundle else TrainSettings()
        settings = replace(
            settings,
            encoder=encoder or settings.encoder,
            seed=settings.seed if seed is None else seed,
            clusters=settings.clusters if records else None,
            device=device,
        )
        evaluation = _by_folds(list(examples), records, settings, folds or _FOLDS)
    _report(evaluation, out)
    if fail_under is not None and (score := getattr(evaluation, metric) or 0) < fail_under:
        say(f"Failed: {metric} is {score:.4f}, under {fail_under}.")
        raise typer.Exit(1)


def _bundle(paths: list[Path]) -> Bundle | None:
    from intentry.detection.bundle import CLUSTERS, MANIFEST, Bundle

    if len(paths) > 2:
        raise InputError(f"Expected [MODEL] LABELLED, but got {len(paths)} paths.")
    if all((paths[-1] / name).exists() for name in (MANIFEST, CLUSTERS)):
        raise InputError(f"{paths[-1]} is a model. Give labelled test examples after it.")
    return Bundle.open(paths[0]) if len(paths) == 2 else None


def _on_test_set(bundle: Bundle, examples: list[Example], device: DeviceChoice) -> Evaluation:
    from intentry.detection.detector import Detector
    from intentry.evaluation.evaluate import evaluate as evaluate_model

    with progress_display() as progress:
        return evaluate_model(Detector(bundle, device), examples, progress)


def _by_folds(
    examples: list[Example], logs: list[LogRecord], settings: TrainSettings, folds: int
) -> Evaluation:
    from intentry_training.cross_validation import cross_validate

    with progress_display() as progress:
        return cross_validate(examples, logs, settings, folds, progress)


def _report(evaluation: Evaluation, out: Path) -> None:
    from intentry.evaluation.describe import describe_evaluation
    from intentry.evaluation.report import JSON_FILE, REPORT_FILE, write_report

    write_report(evaluation, out)
    print(*describe_evaluation(evaluation), sep="\n")
    for note in evaluation.notes:
        say(f"Warning: {note}")
    say(f"Wrote {out / REPORT_FILE} and {out / JSON_FILE}.")

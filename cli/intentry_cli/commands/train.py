"""`intentry train`"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from intentry.data.records import Example, LogRecord
from intentry.errors import InputError
from intentry_cli.options import (
    Customer,
    DeviceOption,
    Encoding,
    IntentColumn,
    Mask,
    OutOfScopeLabels,
    TextColumn,
)
from intentry_cli.terminal import progress_display, say
from intentry_training.settings import RecipeName, TrainSettings

if TYPE_CHECKING:
    from intentry.detection.bundle import Bundle


def _setting(name: str, meaning: str) -> Any:
    return typer.Option(help=f"{meaning} [default: {getattr(TrainSettings, name)}]")


def train(
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The folder to write the model to.")],
    labelled: Annotated[
        Path | None,
        typer.Argument(metavar="[LABELLED]", help="Labelled examples: a table or a bot's export."),
    ] = None,
    logs: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="Unlabelled messages to find new intents in. Repeatable."
        ),
    ] = None,
    live: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Labelled messages from real traffic, to calibrate on and learn."
        ),
    ] = None,
    previous: Annotated[
        Path | None,
        typer.Option(
            "--from",
            metavar="OLD_MODEL",
            help="Keep this model's cluster ids and names, and take its settings as defaults.",
        ),
    ] = None,
    catalogue: Annotated[Path | None, typer.Option(hidden=True)] = None,  # the service's snapshot
    clusters: Annotated[
        int | None, typer.Option(help="Known and new intents together. Estimated if left out.")
    ] = None,
    encoder: Annotated[
        str | None,
        _setting("encoder", "A sentence-transformers model's hub name or folder, or auto."),
    ] = None,
    recipe: Annotated[RecipeName | None, _setting("recipe", "How to train.")] = None,
    reject_share: Annotated[
        float | None,
        typer.Option(
            help="The share of messages like the examples to give no intent. "
            "[default: what suits live traffic]"
        ),
    ] = None,
    namer: Annotated[
        str | None, _setting("namer", "The naming model: small, base, a tuned one's folder, none.")
    ] = None,
    seed: Annotated[int | None, _setting("seed", "The same seed gives the same model.")] = None,
    calibration_folds: Annotated[
        int | None,
        _setting("calibration_folds", "Fewer train a small bot faster, and hold less out."),
    ] = None,
    mask: Mask = None,
    device: DeviceOption = "auto",
    text_column: TextColumn = None,
    customer: Customer = None,
    intent_column: IntentColumn = None,
    out_of_scope: OutOfScopeLabels = None,
    encoding: Encoding = None,
) -> None:
    """Train a model on labelled examples, logs, or both."""
    from intentry.catalogue.snapshot import Snapshot
    from intentry.data.definitions import Definitions
    from intentry.data.readers import read_examples, read_logs
    from intentry.data.redaction.own_patterns import patterns_by_name
    from intentry.detection.bundle import Bundle

    if not (labelled or live or logs or catalogue):
        raise InputError("Nothing to train on. Give a file of labelled examples, --logs, or both.")
    earlier = Bundle.open(previous) if previous else None
    given = {"encoder": encoder, "recipe": recipe, "reject_share": reject_share, "seed": seed}
    given["calibration_folds"] = calibration_folds
    chosen: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    chosen["mask_patterns"] = patterns_by_name(mask or ())
    if namer:
        chosen["namer"] = None if namer == "none" else namer
    settings = TrainSettings.following(earlier, clusters=clusters, device=device, **chosen)

    def labelled_rows(path: Path | None) -> tuple[list[Example], Definitions]:
        if path is None:
            return [], Definitions()
        reading = read_examples(
            path,
            text_column=text_column,
            intent_column=intent_column,
            out_of_scope=out_of_scope,
            encoding=encoding,
        )
        rows = list(reading)
        say(reading.summary())
        return rows, reading.definitions

    examples, definitions = labelled_rows(labelled)
    live_examples, _ = labelled_rows(live)
    log_readings = [
        read_logs(path, text_column=text_column, customer=customer, encoding=encoding)
        for path in logs or []
    ]

    def records() -> Iterator[LogRecord]:
        for log in log_readings:
            yield from log
            say(log.summary())

    say("Loading the encoder")
    from intentry_training.train import train as train_bundle

    with progress_display() as progress:
        bundle = train_bundle(
            examples,
            records() if logs else None,
            out,
            settings,
            live=live_examples,
            definitions=definitions,
            previous=earlier,
            catalogue=Snapshot.read(catalogue) if catalogue else None,
            progress=progress,
        )
    _report(bundle)


def _report(bundle: Bundle) -> None:
    if reason := bundle.manifest.encoder_reason:
        say(f"Chose the encoder {bundle.manifest.encoder}, since {reason}.")
    for warning in bundle.manifest.warnings:
        say(f"Warning: {warning}")
    candidates = [one for one in bundle.clusters if one.status == "candidate"]
    say(
        f"Wrote {bundle.path}, model {bundle.version}: {len(bundle.intents)} known intents, "
        f"{len(candidates)} candidates."
    )
    scores = bundle.manifest.scores
    if rows := scores.get("held_out_rows"):
        say(
            f"On {rows:,.0f} held-out examples: {scores['held_out_accuracy']:.1%} ranked right, "
            f"{scores['held_out_rejected']:.1%} given no intent."
        )
    for cluster in candidates:
        print(f"{cluster.size:>7,} messages  {cluster.name}{' (weak name)' * cluster.weak}")

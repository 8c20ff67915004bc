"""Training from Python. It lives apart from `intentry`, which never imports torch."""

from pathlib import Path
from typing import Any

from intentry.api import Model
from intentry.data.inputs import Examples, Logs, as_examples, as_records, with_definitions
from intentry.detection.bundle import Bundle
from intentry.progress import Progress, silent
from intentry_training.settings import TrainSettings
from intentry_training.train import train as train_bundle


def train(
    examples: Examples,
    out: str | Path,
    *,
    logs: Logs | None = None,
    live: Examples = (),
    previous: str | Path | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Model:
    """Train a model, write it to `out` and load it. `settings` are the fields of TrainSettings.

    `live` are labelled messages from real traffic, which calibrate the model and are learnt too.
    `previous` is an earlier model's folder, whose cluster ids, names and settings carry over.
    """
    earlier = Bundle.open(previous) if previous else None
    chosen = TrainSettings.following(earlier, **settings)
    rows, definitions = with_definitions(examples)
    records = None if logs is None else as_records(logs)
    bundle = train_bundle(
        rows,
        records,
        Path(out),
        chosen,
        live=as_examples(live),
        definitions=definitions,
        previous=earlier,
        progress=progress,
    )
    return Model(bundle, chosen.device)

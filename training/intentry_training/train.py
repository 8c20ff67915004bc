"""Labelled examples and logs in, a model bundle out."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path

import numpy as np
import torch

from intentry.catalogue.snapshot import Snapshot
from intentry.clustering.groups import members_of
from intentry.clustering.neighbours import searching_on
from intentry.data.definitions import Definitions
from intentry.data.records import Example, LogRecord
from intentry.data.redaction import MaskPatterns, masking_with
from intentry.detection.bundle import GRAPHS, SNAPSHOT, TOKENIZER, Bundle
from intentry.detection.bundle_writer import (
    copy_namer,
    staging,
    write_entities,
    write_manifest,
    write_shipped,
    write_tables,
)
from intentry.detection.encoder import Encoder
from intentry.discovery.space import Space
from intentry.errors import InputError
from intentry.naming.namer import Namer
from intentry.progress import Progress, silent
from intentry_training.backbone import load_backbone
from intentry_training.cluster_table import Heritage, cluster_table
from intentry_training.dsscc.corpus import CorpusCache
from intentry_training.dsscc.default import DefaultRecipe
from intentry_training.dsscc.hil import HilRecipe
from intentry_training.dsscc.paper import PaperRecipe
from intentry_training.dsscc.task import Recipe, Task
from intentry_training.export.encoder_files import write_encoder
from intentry_training.fitting import fit_model
from intentry_training.genpint.convert import prepare_namer
from intentry_training.settings import RecipeName, TrainSettings
from intentry_training.torch_devices import training_device
from intentry_training.training_data import TrainingData, clean, gather

_RECIPES: dict[RecipeName, Recipe] = {
    "default": DefaultRecipe(),
    "paper": PaperRecipe(),
    "hil": HilRecipe(),
}
_DEFAULTS = TrainSettings()
_LIBRARIES = ["intentry", "torch", "transformers", "sentence-transformers", "onnx", "tokenizers"]


def train(
    examples: Sequence[Example],
    logs: Iterable[LogRecord] | None,
    out: Path,
    settings: TrainSettings = _DEFAULTS,
    *,
    live: Sequence[Example] = (),
    definitions: Definitions | None = None,
    previous: Bundle | None = None,
    catalogue: Snapshot | None = None,
    progress: Progress = silent,
    recipe: Recipe | None = None,
    cache: CorpusCache | None = None,
) -> Bundle:
    """Train, calibrate and export. A bundle at `out` is replaced only once the new one is whole.

    `live` are labelled messages from real traffic: they calibrate the model, and are learnt too.
    `definitions` are an export's, as `read_examples` gives them.
    Clusters that `previous` has too keep its ids and names. `recipe` stands in for the one that
    the settings name, such as a `HilRecipe` with an expert to ask.

    With `catalogue`, the model learns its examples too, and ids and names come from it alone.
    """
    if Path(settings.encoder).is_dir():  # a retraining starts in another folder
        settings = replace(settings, encoder=str(Path(settings.encoder).absolute()))
    patterns = MaskPatterns(settings.mask_patterns)
    with masking_with(patterns):
        corrections = live = [replace(one, text=clean(one.text)) for one in live]
    if catalogue:
        examples = [*examples, *catalogue.in_learning_order()]
        corrections = [*live, *catalogue.corrected_examples()]
        live = [*live, *catalogue.live_examples()]
        definitions = catalogue.definitions.updated(definitions or Definitions())
    device = torch.device(training_device(settings.device))
    with searching_on(settings.device), masking_with(patterns), staging(out) as folder:
        earlier = previous.manifest.encoder if previous else None
        data = gather([*examples, *live], logs or None, settings.encoder, earlier)
        backbone = load_backbone(data.encoder.name)
        _check_count(settings.clusters, data)
        namer_folder = _namer_folder(settings.namer, previous, progress)

        corpus = (cache or CorpusCache()).corpus(backbone, data.texts, device, progress)
        rng = np.random.default_rng(settings.seed)
        task = Task(corpus, data.intents, data.labels, settings.clusters, rng)
        model = fit_model(
            recipe or _RECIPES[settings.recipe],
            task,
            data.examples,
            set(live),
            corrections,
            settings,
            progress,
        )

        progress("Exporting", 0, 1)
        parity = write_encoder(folder, backbone, model.fitted, corpus.texts)
        progress("Exporting", 1, 1)
        encoder = Encoder(folder / GRAPHS["cpu"], folder / TOKENIZER)
        known = len(data.intents)
        namer = Namer(namer_folder, encoder, data.intents, model.vectors.centres[:known])
        members = [
            corpus.subset(rows).texts
            for rows in members_of(model.clusters, len(model.fitted.heads))
        ]
        heritage, space = Heritage.of(catalogue, previous, data.intents), Space.of(model.vectors)
        clusters = cluster_table(data.intents, members, namer, space, heritage, progress)
        if catalogue:
            catalogue.as_carried().write(folder / SNAPSHOT)
        write_tables(folder, clusters, model.head, model.calibration, data.examples, model.vectors)
        write_shipped(folder, model.shipped)
        definitions = definitions or Definitions()
        warnings = data.warnings + write_entities(folder, data.examples, definitions, patterns)
        if namer_folder:
            copy_namer(folder, namer_folder)
        scores = model.scores | parity
        libraries = {name: version(name) for name in _LIBRARIES}
        write_manifest(
            folder,
            *data.encoder,
            asdict(settings),
            libraries,
            data.fingerprint,
            scores,
            warnings,
            backbone.revision,
        )
    return Bundle.open(out)


def _namer_folder(name: str | None, previous: Bundle | None, progress: Progress) -> Path | None:
    if name is None:
        return None
    if previous and previous.manifest.settings["namer"] == name:
        return previous.namer_folder()  # so that retraining downloads no FlanT5
    return prepare_namer(name, progress)


def _check_count(clusters: int | None, data: TrainingData) -> None:
    known, logs = len(data.intents), len(data.logs)
    if clusters is not None and clusters < known:
        raise InputError(
            f"--clusters counts known and new intents together, so it must be at least {known}, "
            f"but is {clusters}."
        )
    if clusters is not None and clusters - known > logs // 2:
        raise InputError(
            f"--clusters {clusters} asks for {clusters - known} new intents, which is too many for "
            f"{logs} usable log messages. Give more logs, or leave --clusters out."
        )

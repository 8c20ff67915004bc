"""An encoder that no bot has trained, exported once to ONNX: for work before training."""

import hashlib
import tempfile
from pathlib import Path

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from intentry.detection.bundle import GRAPHS, TOKENIZER
from intentry.detection.encoder import Encoder
from intentry.detection.manifest import FORMAT_VERSION
from intentry_training.settings import DEFAULT_ENCODER, SHIPPED_ENCODER

_PROBES = [
    "Where is my order?",
    "I was charged twice for the same thing and would like my money back, please.",
    "what time do you open on sunday",
    "thanks",
]


def frozen_encoder(name: str = DEFAULT_ENCODER) -> Encoder:
    # A folder's contents can change under the same name, and so can the default encoder.
    source = Path(name) if name != DEFAULT_ENCODER else SHIPPED_ENCODER
    changed = max((file.stat().st_mtime for file in source.rglob("*")), default=0)
    key = hashlib.sha256(f"{name} {changed} {FORMAT_VERSION}".encode()).hexdigest()[:16]
    folder = user_cache_path("intentry") / "encoders" / key
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            export_frozen(name, folder)
    return Encoder(folder / GRAPHS["cpu"], folder / TOKENIZER)


def export_frozen(name: str, folder: Path) -> None:
    # Imported here, so that a cached encoder opens without the seconds that torch takes.
    from intentry_training.backbone import load_backbone
    from intentry_training.dsscc.task import Fitted
    from intentry_training.export.encoder_files import write_encoder

    backbone = load_backbone(name)
    no_heads = np.zeros((1, backbone.words.shape[1]), np.float32), np.zeros(1, np.float32)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        (staged := Path(scratch) / "encoder").mkdir()
        write_encoder(staged, backbone, Fitted(backbone.layers[-1], *no_heads), _PROBES)
        staged.rename(folder)

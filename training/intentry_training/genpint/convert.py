"""Turns a FlanT5 and its adapter into the int8 CTranslate2 model that bundles carry."""

import hashlib
import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from platformdirs import user_cache_path

from intentry.detection.bundle import TOKENIZER, sha256_of
from intentry.progress import Progress, silent
from intentry_training import hub
from intentry_training.export.frozen import export_frozen as export_encoder
from intentry_training.genpint import models
from intentry_training.settings import PUBLISHED_ENCODER

_STAGE = "Preparing the naming model (once)"


def prepare_namer(name: str, progress: Progress = silent) -> Path:
    """The folder of the converted model, which is made on first use and cached.

    `name` is "default", a FlanT5 size or hub name, or a folder that `intentry tune-namer` wrote.
    """
    source = models.find(name)
    cache = user_cache_path("intentry", ensure_exists=True) / "namers"
    cache.mkdir(exist_ok=True)
    folder = cache / f"{Path(source.base).name}-{_fingerprint(source)}"
    record = cache / f"{folder.name}.checksums"
    with FileLock(cache / f"{folder.name}.lock"):
        # A bundle's manifest would certify whatever is here, so a changed copy is made again.
        if not (record.exists() and record.read_text() == _checksums(folder)):
            with TemporaryDirectory(dir=cache) as scratch:
                _convert(source, Path(scratch) / "model", progress)
                shutil.rmtree(folder, ignore_errors=True)
                (Path(scratch) / "model").rename(folder)
            record.write_text(_checksums(folder))
    return folder


def _checksums(folder: Path) -> str:
    files = sorted(filter(Path.is_file, folder.rglob("*")))
    return "".join(f"{sha256_of(path)}  {path.relative_to(folder)}\n" for path in files)


def _fingerprint(source: models.NamerSource) -> str:
    folders = [Path(source.base), *([source.adapter] if source.adapter else [])]
    weights = [path for folder in folders for path in sorted(folder.glob("*.safetensors"))]
    names = [f"{name}@{hub.PINNED.get(name)}" for name in (source.base, PUBLISHED_ENCODER)]
    parts = " ".join([*names, *map(sha256_of, weights)])
    return hashlib.sha256(parts.encode()).hexdigest()[:12]


def _convert(source: models.NamerSource, out: Path, progress: Progress) -> None:
    import torch
    from ctranslate2.converters import TransformersConverter

    model, tokenizer = models.load(source.base, progress, dtype=torch.float32)
    published = hub.fetch(source.base)
    progress(_STAGE, 1, 3)
    if source.adapter:
        from peft import PeftModel

        # FlanT5's are not tied, whatever its loaded config says, and PEFT warns of that.
        model.config.tie_word_embeddings = model.lm_head.weight is model.shared.weight
        model = PeftModel.from_pretrained(model, source.adapter).merge_and_unload()
    progress(_STAGE, 2, 3)
    converter = TransformersConverter(str(published))
    converter.load_model = lambda *_, **__: model  # its hook for a model that is already loaded
    converter.convert(str(out), quantization="int8")
    tokenizer.backend_tokenizer.save(str(out / TOKENIZER))
    origin = {"model": source.base, "revision": hub.revision_of(published)}
    (out / "origin.json").write_text(json.dumps(origin), "utf-8")
    # For /classify: training narrows a bundle's own encoder to that bot's intents.
    export_encoder(PUBLISHED_ENCODER, out / Path(PUBLISHED_ENCODER).name)
    progress(_STAGE, 3, 3)

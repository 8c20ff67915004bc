"""Writes a bundle beside its target and renames it into place."""

import hashlib
import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from intentry.data.definitions import Definitions
from intentry.data.private_files import create_private_folder, make_private
from intentry.data.records import Example
from intentry.data.redaction import MaskPatterns
from intentry.detection import bundle as layout
from intentry.detection.head import Head
from intentry.detection.manifest import FORMAT_VERSION, Calibration, Cluster, Manifest, Training
from intentry.entities import learn_rules, mask_definitions
from intentry.errors import InputError
from intentry.vectors import Floats


@contextmanager
def staging(out: Path) -> Iterator[Path]:
    """An empty folder that becomes `out` if the block ends well. Until then `out` is untouched."""
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    work = out.with_name(f".{out.name}.training")
    new, old = work / "new", work / "old"
    create_private_folder(work)
    lock = FileLock(work / "lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another training is writing {out}. Wait for it to end.") from None
    try:
        _restore(old, out)
        _check_replaceable(out)
        for left_by_a_killed_run in (new, old):
            shutil.rmtree(left_by_a_killed_run, ignore_errors=True)
        new.mkdir()
        yield new
        make_private(new)
        _check_replaceable(out)
        if out.exists():
            out.rename(old)
        new.rename(out)
    finally:
        _restore(old, out)
        shutil.rmtree(work, ignore_errors=True)
        lock.release()


def write_tables(
    folder: Path,
    clusters: list[Cluster],
    head: Head,
    calibration: Calibration,
    examples: Sequence[Example],
    vectors: layout.Vectors,
) -> None:
    (folder / layout.CLUSTERS).write_bytes(layout.CLUSTER_TABLE.dump_json(clusters, indent=1))
    (folder / layout.CALIBRATION).write_text(calibration.model_dump_json(indent=1), "utf-8")
    (folder / layout.EXAMPLES).write_text("".join(map(_line, examples)), "utf-8")
    halved = replace(vectors, examples=vectors.examples.astype(np.float16))
    np.savez(folder / layout.VECTORS, **vars(halved))
    np.savez(
        folder / layout.HEAD,
        landmarks=head.landmarks,
        starts=head.starts,
        weights=head.weights,
        **head.prototypes._asdict(),
    )


def write_shipped(folder: Path, embeddings: Mapping[str, Floats]) -> None:
    """So that no quick update has to embed them."""
    halved = np.array(list(embeddings.values()), np.float16)
    np.savez(folder / layout.SHIPPED, texts=list(embeddings), embeddings=halved)


def write_entities(
    folder: Path, examples: Sequence[Example], definitions: Definitions, patterns: MaskPatterns
) -> list[str]:
    """Write the rules for entities, and the definitions with the responses. Returns warnings."""
    definitions = mask_definitions(definitions, patterns)
    rules = learn_rules(examples, definitions, patterns)
    (folder / layout.ENTITY_RULES).write_text(rules.to_json(), "utf-8")
    (folder / layout.DEFINITIONS).write_text(json.dumps(vars(definitions)), "utf-8")
    return rules.warnings


def copy_namer(folder: Path, source: Path) -> None:
    """Never a hard link: a write to one bundle would then change the others, and the cache."""
    source.copy(folder / layout.NAMER)


def write_manifest(
    folder: Path,
    encoder: str,
    encoder_reason: str | None,
    settings: dict[str, Any],
    libraries: dict[str, str],
    fingerprint: str,
    scores: dict[str, float],
    warnings: list[str],
    encoder_revision: str | None = None,
) -> None:
    manifest = Manifest(
        **_identity(folder, {}),
        encoder=encoder,
        encoder_reason=encoder_reason,
        encoder_revision=encoder_revision,
        settings=settings,
        libraries=libraries,
        data_fingerprint=fingerprint,
        scores=scores,
        warnings=warnings,
    )
    (folder / layout.MANIFEST).write_text(manifest.model_dump_json(indent=1), "utf-8")


def _line(example: Example) -> str:
    row: dict[str, object] = {"text": example.text, "intent": example.intent}
    if example.annotations:
        row["annotations"] = list(map(asdict, example.annotations))
    return json.dumps(row) + "\n"


def link_networks(folder: Path, base: layout.Bundle) -> dict[str, str]:
    """Point to the encoder and namer of `base`. Returns the checksums of their files."""
    networks = {*layout.OF_THE_ENCODER, layout.NAMER}
    files = {
        name: checksum
        for name, checksum in base.manifest.files.items()
        if name.partition("/")[0] in networks
    }
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to(base.path.absolute() / name)
    return files


def write_updated_manifest(
    folder: Path, base: Manifest, training: Training, linked: dict[str, str], warnings: list[str]
) -> None:
    """The scores of `base` were about other examples."""
    fields = {"format_version": FORMAT_VERSION, "training": training, "scores": {}}
    manifest = base.model_copy(update=_identity(folder, linked) | fields | {"warnings": warnings})
    (folder / layout.MANIFEST).write_text(manifest.model_dump_json(indent=1), "utf-8")


def _identity(folder: Path, checksums: dict[str, str]) -> dict[str, Any]:
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    names = [path.as_posix() for path in paths]
    files = {name: checksums.get(name) or layout.sha256_of(folder / name) for name in names}
    created = datetime.now(UTC)
    digest = hashlib.sha256(json.dumps(files).encode()).hexdigest()
    version = f"{created:%Y%m%d-%H%M%S}-{digest[:8]}"
    return {"model_version": version, "created": created, "files": files}


def _restore(old: Path, out: Path) -> None:
    """Undo a swap that stopped between its two renames."""
    if old.exists() and not out.exists():
        old.rename(out)


def _check_replaceable(out: Path) -> None:
    if out.is_file():
        raise InputError(f"{out} is a file. Give a new folder, or a bundle to replace, as --out.")
    names = {path.name for path in out.glob("*")}
    others = names - layout.ENTRIES if layout.MANIFEST in names else names
    if others:
        raise InputError(
            f"{out} holds files that are no part of a model bundle, such as {min(others)}, and "
            "training would delete them. Give a new folder as --out, or move them."
        )

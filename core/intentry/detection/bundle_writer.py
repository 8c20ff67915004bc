"""Writes a bundle beside its target and renames it into place."""

import hashlib
import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from intentry.catalogue.snapshot import Snapshot
from intentry.data.private_files import create_private_folder, make_private
from intentry.data.records import Example
from intentry.data.redaction import MaskPatterns
from intentry.detection import bundle as layout
from intentry.detection.head import Head
from intentry.detection.manifest import Calibration, Cluster, Manifest
from intentry.entities import learn_rules, mask_definitions
from intentry.errors import InputError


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
    np.savez(folder / layout.VECTORS, **vars(vectors))
    np.savez(
        folder / layout.HEAD, landmarks=head.landmarks, starts=head.starts, weights=head.weights
    )


def write_entities(folder: Path, snapshot: Snapshot, patterns: MaskPatterns) -> list[str]:
    """Write the rules for entities, and the definitions with the responses. Returns warnings."""
    definitions = mask_definitions(snapshot.definitions, patterns)
    rules = learn_rules(snapshot.examples, definitions, patterns)
    (folder / layout.ENTITY_RULES).write_text(rules.to_json(), "utf-8")
    (folder / layout.DEFINITIONS).write_text(json.dumps(vars(definitions)), "utf-8")
    return rules.warnings


def copy_namer(folder: Path, source: Path) -> None:
    """Never a hard link: a write to one bundle would then change the others, and the cache."""
    source.copy(folder / layout.NAMER)


def write_manifest(
    folder: Path,
    settings: dict[str, Any],
    libraries: dict[str, str],
    fingerprint: str,
    scores: dict[str, float],
    warnings: list[str],
) -> None:
    files = {
        path.relative_to(folder).as_posix(): layout.sha256_of(path)
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }
    created = datetime.now(UTC).replace(microsecond=0)
    digest = hashlib.sha256(json.dumps(files).encode()).hexdigest()
    manifest = Manifest(
        model_version=f"{created:%Y%m%d-%H%M%S}-{digest[:8]}",
        created=created,
        encoder=settings["encoder"],
        settings=settings,
        libraries=libraries,
        data_fingerprint=fingerprint,
        scores=scores,
        warnings=warnings,
        files=files,
    )
    (folder / layout.MANIFEST).write_text(manifest.model_dump_json(indent=1), "utf-8")


def _line(example: Example) -> str:
    row: dict[str, object] = {"text": example.text, "intent": example.intent}
    if example.annotations:
        row["annotations"] = list(map(asdict, example.annotations))
    return json.dumps(row) + "\n"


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

"""The checks of `intentry doctor`. Each says what it found, or raises an error that names the fix.

Imports are late: a part runs in a process of its own, with only the libraries that it needs.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import TYPE_CHECKING, NamedTuple

from intentry.devices import Device, has_gpu
from intentry.errors import BundleError, SetupError
from intentry_service.settings import DEFAULT_BOT, Settings

if TYPE_CHECKING:
    from intentry.detection.bundle import Bundle

TEXTS = ["where is my order", "my parcel has not arrived yet", "track my delivery"]
_LEAST_COSINE = 0.95  # between the CPU's int8 encoder and the GPU's fp16 one
_LEAST_FREE_BYTES = 2 * 2**30  # a retraining writes a bundle twice


class Finding(NamedTuple):
    status: str  # ok, skipped, warning or failed
    text: str


def ran(what: str, device: Device, settings: Settings, library: str) -> Finding:
    """`auto` falls back to the CPU in silence, which is worth a warning beside a GPU."""
    if device == "cpu" and settings.device == "auto" and has_gpu():
        fix = "Install the `gpu` extra in place of `cpu`, or set INTENTRY_DEVICE=cpu."
        return Finding("warning", f"{what} on the CPU, since {library} finds no GPU. {fix}")
    return Finding("ok", f"{what} on the {'GPU' if device == 'cuda' else 'CPU'}.")


def gpu(settings: Settings) -> Finding:
    if settings.device == "cpu":
        return Finding("skipped", "The device is set to cpu.")
    if has_gpu():
        return Finding("ok", "NVIDIA's driver answers.")
    if settings.device == "auto" and not shutil.which("nvidia-smi"):
        return Finding("skipped", "There is none, so everything runs on the CPU.")
    return Finding(
        "failed" if settings.device == "cuda" else "warning",
        "NVIDIA's driver shows no GPU. Check `nvidia-smi` and CUDA_VISIBLE_DEVICES, and give a "
        "container `--gpus all`.",
    )


def data_folder(settings: Settings) -> Finding:
    folder = settings.data_dir.absolute()
    there = next(path for path in (folder, *folder.parents) if path.exists())
    if not (there.is_dir() and os.access(there, os.W_OK | os.X_OK)):
        raise SetupError(f"{there} is no folder that this user may write to. Change --data-dir.")
    free = shutil.disk_usage(there).free
    found = f"{folder} has {free / 2**30:.1f} GiB free."
    if free < _LEAST_FREE_BYTES and settings.role != "detect":
        return Finding("warning", f"{found} A retraining may need 2 GiB, so make room.")
    return Finding("ok", found)


def storage(settings: Settings) -> Finding:
    from intentry_service import preflight

    if not (settings.storage_url or os.path.lexists(settings.storage)):
        return Finding("skipped", "The first start makes it, in the data folder.")
    writes = settings.role != "detect"
    preflight.check_storage(settings, writes=writes)
    return Finding("ok", "It can be read and written." if writes else "It can be read.")


def database(settings: Settings) -> Finding:
    import sqlalchemy as sa

    from intentry_service import preflight
    from intentry_service.store.copying import schema_of
    from intentry_service.store.database import SQLITE_FILE, Database, revision_of

    if settings.database_url:
        preflight.check_database(settings.database_url, may_be_down=False)
    elif not (settings.data_dir / SQLITE_FILE).exists():
        return Finding("skipped", "The first start makes it, in the data folder.")
    kind = "PostgreSQL" if settings.database_url else "SQLite"
    damaged = SetupError(f"{settings.data_dir / SQLITE_FILE} is damaged. Restore a backup.")
    try:
        with closing(Database(settings)) as opened, opened.reading() as connection:
            if kind == "SQLite" and connection.scalar(sa.text("PRAGMA quick_check")) != "ok":
                raise damaged
            if not (revision := revision_of(connection)):
                return Finding("ok", f"{kind} answers, and the first start makes its tables.")
            jobs = schema_of(revision).tables["jobs"].c
            bot = jobs.get("bot", sa.literal(DEFAULT_BOT))  # release 0.1.0 had no other
            done = sa.select(bot, jobs.id).where(jobs.kind == "discover", jobs.state == "done")
            runs = connection.execute(done).all()
    except sa.exc.DatabaseError:
        if kind == "SQLite":
            raise damaged from None
        raise
    if lost := _without_files(settings, [(bot, run) for bot, run in runs]):
        return Finding(
            "warning",
            f"The storage lacks the files of {len(lost)} of its {len(runs)} runs. Check "
            f"INTENTRY_STORAGE_URL, or delete each run, as with DELETE {lost[0]}.",
        )
    return Finding("ok", f"{kind} answers, and is at migration {revision}.")


def test_set(settings: Settings) -> Finding:
    from intentry_service import preflight

    if not settings.test_set:
        return Finding("skipped", "None is set.")
    preflight.check_test_set(settings.test_set)
    return Finding("ok", f"{settings.test_set} can be read.")


def models(settings: Settings) -> Finding:
    from intentry.detection.bundle import NAMER

    served = {}
    for bot, bundle in _served(settings, strict=True):
        for name in bundle.manifest.files:
            if settings.role != "detect" or not name.startswith(f"{NAMER}/"):
                bundle.file(name)
        served[bot] = bundle.version
    if not served:
        return Finding("skipped", "No bot has one yet. Give MODEL to check one.")
    listed = ", ".join(f"{version} for {bot}" for bot, version in served.items())
    return Finding("ok", f"Every file matches its checksum: {listed}.")


def detection(settings: Settings) -> Finding:
    from intentry.detection.detector import Detector
    from intentry.detection.sessions import encoder_device

    device = encoder_device(settings.device)
    if not (bundle := next((bundle for _, bundle in _served(settings)), None)):
        return Finding("skipped", "It needs a model.")
    detector = Detector(bundle, device)
    detector.detect(TEXTS[:1])
    if device == "cuda":
        ours, reference = (
            one.encoder.encode(TEXTS).embeddings for one in (detector, Detector(bundle, "cpu"))
        )
        if not (ours * reference).sum(1).min() >= _LEAST_COSINE:  # NaN fails too
            raise SetupError(
                "The GPU's embeddings differ from the CPU's. Update NVIDIA's driver, or use "
                "--device cpu."
            )
    return ran("A message was detected", device, settings, "ONNX Runtime")


def search(settings: Settings) -> Finding:
    import numpy as np

    from intentry.clustering.neighbours import nearest, search_device, searching_on

    rows = np.eye(64, dtype=np.float32)
    with searching_on(settings.device):
        if nearest(rows, rows, 1)[1][:, 0].tolist() != list(range(len(rows))):
            raise SetupError("FAISS finds the wrong neighbours. Install it again.")
    return ran("Neighbours were found", search_device(settings.device), settings, "FAISS")


def naming(settings: Settings) -> Finding:
    from intentry.detection.bundle import NAMER
    from intentry.naming.generator import Generator
    from intentry.naming.prompts import naming_prompt

    for _, bundle in _served(settings):
        if any(name.startswith(f"{NAMER}/") for name in bundle.manifest.files):
            generator = Generator(bundle.namer_folder(), settings.device)
            generator.propose([naming_prompt(TEXTS)], 1)
            return ran("FlanT5 named a cluster", generator.device, settings, "CTranslate2")
    return Finding("skipped", "It needs a model that has a namer.")


def _served(settings: Settings, *, strict: bool = False) -> Iterator[tuple[str, Bundle]]:
    """Each bot's model. Unless `strict`, one that cannot be opened is passed over."""
    from intentry_service.bots.registry import Bots, NoModel

    bots = Bots(settings)
    for bot in bots.names():
        with suppress(NoModel, *([] if strict else [BundleError])):
            registry = bots.registry(bot)
            bundle = registry.wanted()
            if strict and registry.refused:
                raise BundleError(f"{registry.refused} Until then, {bot} serves {bundle.version}.")
            yield bot, bundle


def _without_files(settings: Settings, runs: list[tuple[str, str]]) -> list[str]:
    """The routes of those runs."""
    from intentry_service.store.runs import REVIEW_SET
    from intentry_service.store.storage import Storage, bot_prefix

    files = Storage(settings.storage)
    return [
        f"/bots/{bot}/runs/{run}"
        for bot, run in runs
        if not files.exists(f"{bot_prefix(bot)}runs/{run}/{REVIEW_SET}")
    ]

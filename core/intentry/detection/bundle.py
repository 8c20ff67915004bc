"""The model bundle: a folder of data files, with a manifest that lists their checksums."""

import hashlib
import json
import time
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter, ValidationError

from intentry.data.definitions import Definitions
from intentry.data.records import Annotation, Example
from intentry.data.redaction import MaskPatterns
from intentry.detection.features import features
from intentry.detection.head import Head
from intentry.detection.manifest import FORMAT_VERSION, Calibration, Cluster, Manifest
from intentry.detection.prototypes import Prototypes
from intentry.entities.rules import EntityRules
from intentry.errors import BundleError
from intentry.vectors import Floats, Ints

MANIFEST = "manifest.json"
GRAPHS = {"cpu": "encoder.int8.onnx", "cuda": "encoder.fp16.onnx"}
TOKENIZER = "tokenizer.json"
CLUSTERS = "clusters.json"
CALIBRATION = "calibration.json"
EXAMPLES = "examples.jsonl"
VECTORS = "vectors.npz"
HEAD = "head.npz"
SNAPSHOT = "catalogue.json"
ENTITY_RULES = "entities.json"
DEFINITIONS = "definitions.json"
SHIPPED = "shipped.npz"
NAMER = "namer"
_TABLES = (CLUSTERS, CALIBRATION, EXAMPLES, VECTORS, HEAD, SNAPSHOT, ENTITY_RULES, DEFINITIONS)
# These and the namer hold no user's text, and a quick update leaves them as they are.
OF_THE_ENCODER = (*GRAPHS.values(), TOKENIZER, SHIPPED)
ENTRIES = {MANIFEST, *OF_THE_ENCODER, *_TABLES, NAMER}
_DEFAULT_SHARE_OF_FORMAT_1 = 0.03
_GIBBERISH_OF_FORMAT_1 = 128  # rows at the start of its junk
_LARGE_BYTES, _SECONDS_TO_SETTLE = 2**24, 2
_checksums: dict[tuple[int, ...], str] = {}

CLUSTER_TABLE = TypeAdapter(list[Cluster])


@dataclass(frozen=True)
class Vectors:
    """Unit embeddings that the bundle carries."""

    centres: Floats  # (clusters, d), in the cluster table's order
    examples: Floats  # (examples, d), in the order of `Bundle.examples`
    example_clusters: Ints  # (examples,) ascending rows of the cluster table; -1 is out of scope
    strangers: np.ndarray  # int8 features of log messages that only seem to be of an intent
    # The examples that a quick update added or relabelled.
    untrained: Ints = field(default_factory=lambda: np.empty(0, np.int64))


@dataclass(frozen=True)
class Bundle:
    """An opened bundle. Each file is checked against the manifest when it is first used."""

    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: str | Path) -> Bundle:
        """Read the manifest, and check that every file that it lists is there."""
        bundle = cls(Path(path), _read_manifest(Path(path)))
        for name in bundle.manifest.files:
            if not (bundle.path / name).is_file():
                raise _damaged(bundle.path, f"{name} is missing")
        return bundle

    @property
    def version(self) -> str:
        return self.manifest.model_version

    @cached_property
    def clusters(self) -> list[Cluster]:
        return CLUSTER_TABLE.validate_json(self.file(CLUSTERS).read_bytes())

    @cached_property
    def intents(self) -> list[str]:
        """The known intents' names, which are the first rows of the cluster table."""
        return [cluster.name for cluster in self.clusters if cluster.status == "known"]

    @cached_property
    def intent_ids(self) -> dict[str, str]:
        return {one.name: one.id for one in self.clusters[: len(self.intents)]}

    @cached_property
    def head_rows(self) -> list[int]:
        """For each of the encoder's cluster heads, its row of the cluster table."""
        rows = {cluster.id: row for row, cluster in enumerate(self.clusters)}
        training = self.manifest.training
        return [rows[id] for id in training.heads] if training else list(range(len(self.clusters)))

    def read_head(self) -> tuple[Head, Calibration]:
        """Format 1 has none; see `intentry.detection.migration`."""
        with np.load(self.file(HEAD), allow_pickle=False) as arrays:
            prototypes = Prototypes(arrays["centres"], arrays["shares"])
            head = Head(arrays["landmarks"], arrays["starts"], arrays["weights"], prototypes)
        return head, Calibration.model_validate_json(self.file(CALIBRATION).read_bytes())

    @cached_property
    def examples(self) -> list[Example]:
        """The labelled examples, masked, in the order of `vectors.examples`."""
        return list(map(_example, self.file(EXAMPLES).read_bytes().splitlines()))

    @cached_property
    def mask_patterns(self) -> MaskPatterns:
        """The bot's own, as it was trained with them."""
        return MaskPatterns(self.manifest.settings.get("mask_patterns", {}))

    def read_shipped(self) -> dict[str, Floats]:
        """The embeddings of the texts that come with Intentry. Format 1 has none."""
        if SHIPPED not in self.manifest.files:
            return {}
        with np.load(self.file(SHIPPED), allow_pickle=False) as arrays:
            embeddings = arrays["embeddings"].astype(np.float32)
            return dict(zip(arrays["texts"].tolist(), embeddings, strict=True))

    def read_entity_rules(self) -> EntityRules:
        """Format 1 has none, and neither has it definitions."""
        if ENTITY_RULES not in self.manifest.files:
            return EntityRules()
        return EntityRules.from_json(self.file(ENTITY_RULES).read_bytes())

    def read_definitions(self) -> Definitions:
        if DEFINITIONS not in self.manifest.files:
            return Definitions()
        return Definitions(**json.loads(self.file(DEFINITIONS).read_bytes()))

    @cached_property
    def vectors(self) -> Vectors:
        with np.load(self.file(VECTORS), allow_pickle=False) as arrays:
            fields = dict(arrays)
        fields["examples"] = fields["examples"].astype(np.float32)  # it is stored in half of that
        if self.manifest.format_version == 1:  # it kept no spelling
            junk = fields.pop("junk")[_GIBBERISH_OF_FORMAT_1:]
            fields["strangers"] = features(junk, [""] * len(junk)).astype(np.int8)
        return Vectors(**fields)

    def file(self, name: str) -> Path:
        """The path of one file, once its checksum has matched."""
        path = self.path / name
        if not path.is_file():
            raise _damaged(self.path, f"{name} is missing")
        if sha256_of(path) != self.manifest.files.get(name):
            raise _damaged(self.path, f"{name} does not match its checksum in {MANIFEST}")
        return path

    def namer_folder(self) -> Path:
        """The folder of the Gen-PINT model, once its checksums have matched."""
        names = [name for name in self.manifest.files if name.startswith(f"{NAMER}/")]
        if not names:
            raise BundleError(
                f"The bundle {self.path} has no naming model. Train it again without --namer none."
            )
        for name in names:
            self.file(name)
        return self.path / NAMER


def sha256_of(path: Path) -> str:
    """A large file is read once while it stays the same: many bundles share their networks."""
    status = path.stat()
    # A write within the clock's tick would leave the time as it is.
    if status.st_size < _LARGE_BYTES or time.time() - status.st_mtime < _SECONDS_TO_SETTLE:
        return _read_sha256(path)
    identity = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
    if identity not in _checksums:
        _checksums[identity] = _read_sha256(path)
    return _checksums[identity]


def _read_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _example(line: bytes) -> Example:
    row = json.loads(line)
    annotations = tuple(Annotation(**one) for one in row.get("annotations", ()))
    return Example(row["text"], row["intent"], annotations=annotations)


def _read_manifest(folder: Path) -> Manifest:
    if not folder.exists():
        raise BundleError(f"There is no model at {folder}. Make one with `intentry train`.")
    if not (folder / MANIFEST).is_file():
        raise BundleError(
            f"{folder} is not a model bundle: it has no {MANIFEST}. "
            "Give the folder that `intentry train --out` wrote."
        )
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
    except ValueError as error:
        raise _damaged(folder, f"{MANIFEST} is not valid JSON ({error})") from None
    # A newer format may have other fields, so its version is read before they are.
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise BundleError(
            f"The bundle {folder} has format version {version}, and this Intentry reads up to "
            f"{FORMAT_VERSION}. Upgrade Intentry."
        )
    try:
        manifest = Manifest.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "top level"
        raise _damaged(folder, f"{MANIFEST} is wrong at {where} ({first['msg']})") from None
    if version == 1 and manifest.settings.get("reject_share") == _DEFAULT_SHARE_OF_FORMAT_1:
        manifest.settings["reject_share"] = None
    return manifest


def _damaged(folder: Path, cause: str) -> BundleError:
    return BundleError(f"The bundle {folder} is damaged: {cause}. Copy it again, or retrain.")

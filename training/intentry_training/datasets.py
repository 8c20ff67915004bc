"""The public data sets: fetched at a fixed commit, checked by SHA-256, and read as examples."""

import csv
import json
from collections.abc import Callable, Iterator
from importlib.resources import files
from pathlib import Path

import httpx
from platformdirs import user_cache_path

from intentry.data.records import Example
from intentry.detection.bundle import sha256_of
from intentry.errors import InputError, SetupError

_Rows = Iterator[tuple[str, str]]
_OUT_OF_SCOPE = {"oos", "NO_NODES_DETECTED", "Other", "None"}


XSID_LANGUAGES = ("ar", "de", "id", "it", "tr", "zh")


def load(name: str, split: str, folder: Path | None = None) -> list[Example]:
    """One split: "train", "dev", "test", or another that datasets.tsv lists for the set.

    `folder` holds the files as <owner>/<repo>/<path>. What it lacks is downloaded into it.
    """
    folder = folder or user_cache_path("intentry") / "datasets"
    table = (files(__package__) / "datasets.tsv").read_text("utf-8").splitlines()
    paths = [
        _fetch(source, folder)
        for source in csv.DictReader(table, delimiter="\t")
        if source["dataset"] == name and source["split"] in (split, "all")
    ]
    if not paths:
        raise InputError(f"There is no {split} split of a data set named {name}.")
    return [
        Example(text.strip(), None if label in _OUT_OF_SCOPE else label)
        for text, label in _READERS.get(name, _table)(paths, split)
    ]


def _fetch(source: dict[str, str], folder: Path) -> Path:
    path = folder / source["repository"] / source["path"]
    if not path.exists():
        url = "https://raw.githubusercontent.com/{repository}/{commit}/{path}".format(**source)
        try:
            content = httpx.get(url, timeout=60, follow_redirects=True).raise_for_status().content
        except httpx.HTTPError as error:
            raise SetupError(f"Could not download {url} ({error}). Put it at {path}.") from None
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    if sha256_of(path) != source["sha256"]:
        raise InputError(f"{path} does not match its checksum. Delete it to download it again.")
    return path


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8").removesuffix("\n").split("\n")


def _table(paths: list[Path], split: str) -> _Rows:
    with paths[0].open(encoding="utf-8", newline="") as file:
        _header, *rows = csv.reader(file, delimiter="," if paths[0].suffix == ".csv" else "\t")
    return ((row[0], row[1]) for row in rows if row)


def _parallel_files(paths: list[Path], split: str) -> _Rows:
    """Texts, and their labels line by line. Texts with no file of labels are out of scope."""
    texts = _lines(paths[0])
    return zip(texts, _lines(paths[1]) if paths[1:] else ["oos"] * len(texts), strict=True)


def _turns(paths: list[Path], split: str) -> _Rows:
    with paths[0].open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return ((row["utterance"], row["intent"]) for row in rows if "<div>" not in row["intent"])


def _json_lines(text_key: str) -> Callable[[list[Path], str], _Rows]:
    return lambda paths, split: (
        (row[text_key], row["label"]) for row in map(json.loads, _lines(paths[0]))
    )


def _clinc_with_out_of_scope(paths: list[Path], split: str) -> _Rows:
    parts, key = json.loads(paths[0].read_bytes()), "val" if split == "dev" else split
    return iter(parts[key] + parts[f"oos_{key}"])


def _tagged_tokens(paths: list[Path], split: str) -> _Rows:
    for line in _lines(paths[0]):
        tokens, label = line.split(" <=> ")
        yield " ".join(token.rpartition(":")[0] for token in tokens.split()), label


def _conll(paths: list[Path], split: str) -> _Rows:
    def values(key: str) -> list[str]:
        start = f"# {key} = "
        return [line.removeprefix(start) for line in _lines(paths[0]) if line.startswith(start)]

    return zip(values("text"), values("intent"), strict=True)


def _stack_exchange(paths: list[Path], split: str) -> _Rows:
    for path in paths:
        for row in json.loads(path.read_bytes())["sentences"]:
            if split == ("train" if row["training"] else "test"):
                yield row["text"], row["intent"]


_READERS: dict[str, Callable[[list[Path], str], _Rows]] = {
    **dict.fromkeys(("atis", "hwu64", "banking77_oos", "clinc_banking_oos"), _parallel_files),
    **dict.fromkeys(("negated_banking77", "negated_clinc150"), _parallel_files),
    **{f"multidogo_{bot}": _turns for bot in ("airline", "fastfood", "insurance", "software")},
    **{f"xsid_{language}": _conll for language in XSID_LANGUAGES},
    "clinc150_oos": _clinc_with_out_of_scope,
    "facebook": _tagged_tokens,
    "mtop": _json_lines("input"),
    "policyie": _json_lines("sentence"),
    "stackexchange": _stack_exchange,
}

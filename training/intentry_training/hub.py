"""Pretrained models as local folders. The hub is asked only for what the cache lacks."""

import io
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from intentry.errors import SetupError
from intentry.progress import Progress, silent

# The commits that Intentry's figures and its shipped adapter were made with.
PINNED = {
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "google/flan-t5-small": "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
    "google/flan-t5-base": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    "google/flan-t5-large": "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
}
_ANSWER_SECONDS = 15
_OWN_FILE = re.compile(r"(\d+_\w+/)?[^/]+")  # other folders hold exports for other runtimes
_WEIGHTS = (".safetensors", ".bin")
_SETTINGS = (".json", ".txt", ".model", ".codes")


def fetch(name: str, progress: Progress = silent) -> Path:
    """The folder of a model on the Hugging Face hub, or `name` itself if that is a folder."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import errors

    try:
        return _cached(name) or _downloaded(name, progress)
    except errors.HFValidationError, errors.RepositoryNotFoundError:
        raise FileNotFoundError(
            "it is no folder, and no model that you may read on the Hugging Face hub"
        ) from None
    except Exception as error:  # the hub's clients share no base for their errors
        if folder := _cached_without_listing(name):
            return folder
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise SetupError(
            f"{name} could not be downloaded from the Hugging Face hub: {cause}. Check the "
            "network and try again, or give a folder that holds the model."
        ) from None


def revision_of(folder: Path) -> str | None:
    """The commit that `fetch` took a folder from."""
    return folder.name if folder.parent.name == "snapshots" else None


def _cached(name: str) -> Path | None:
    from huggingface_hub import errors, get_cached_repo_tree, snapshot_download

    revision = PINNED.get(name)
    with suppress(errors.CachedRepoTreeNotFoundError, errors.LocalEntryNotFoundError):
        files = _needed(file.path for file in get_cached_repo_tree(name, revision=revision))
        return Path(
            snapshot_download(name, revision=revision, allow_patterns=files, local_files_only=True)
        )
    return None


def _cached_without_listing(name: str) -> Path | None:
    """As transformers leaves it. Nothing says whether that is whole, so it is the last resort."""
    from huggingface_hub import errors, snapshot_download

    with suppress(errors.LocalEntryNotFoundError):
        folder = Path(snapshot_download(name, revision=PINNED.get(name), local_files_only=True))
        if any(path.suffix in _WEIGHTS for path in folder.iterdir()):
            return folder
    return None


def _downloaded(name: str, progress: Progress) -> Path:
    from huggingface_hub import hf_hub_download, model_info, snapshot_download
    from tqdm import tqdm

    class Quiet(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})

    class Reporter(Quiet):
        def display(self, *_: Any, **__: Any) -> None:
            progress(f"Downloading {name}, MB", int(self.n) >> 20, int(self.total or 0) >> 20)

    # The one call that is not tried again, so that a hub that is out of reach costs no minutes.
    revision = PINNED.get(name)
    listing = model_info(name, revision=revision, timeout=_ANSWER_SECONDS).siblings or []
    files = _needed(file.rfilename for file in listing)
    small = [file for file in files if not file.endswith(_WEIGHTS)]
    folder = Path(
        snapshot_download(name, revision=revision, allow_patterns=small, tqdm_class=Quiet)
    )
    for file in sorted({*files} - {*small}):
        hf_hub_download(name, file, revision=folder.name, tqdm_class=Reporter)
    return folder


def _needed(files: Iterable[str]) -> list[str]:
    own = list(filter(_OWN_FILE.fullmatch, files))
    weights = ".safetensors" if any(file.endswith(".safetensors") for file in own) else ".bin"
    return [file for file in own if file.endswith((*_SETTINGS, weights))]

"""A run as a folder of files, from which a later run can take its history."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import TypeAdapter, ValidationError

from intentry.catalogue.snapshot import PastCandidate
from intentry.data.private_files import create_private_folder, make_private
from intentry.discovery.outcome import Discovery
from intentry.errors import InputError
from intentry.review.report import write_report

_HISTORY_FILE = "history.json"
_HISTORY = TypeAdapter(list[PastCandidate])


def write_run(folder: Path, discovery: Discovery, history: Sequence[PastCandidate] = ()) -> None:
    """Files of an earlier run in `folder` are replaced only once all the new ones are written."""
    remembered = [*history, *(candidate.remember() for candidate in discovery.candidates)]
    latest = list({one.id: one for one in remembered}.values())
    create_private_folder(folder)
    with TemporaryDirectory(dir=folder, prefix=".partial-") as name:
        partial = Path(name)
        with (partial / "clusters.json").open("wb") as clusters:
            discovery.write_clusters(clusters)
        with (partial / "assignments.csv").open("w", encoding="utf-8", newline="") as assignments:
            discovery.write_assignments(assignments)
        write_report(discovery, partial / "report.html")
        (partial / _HISTORY_FILE).write_bytes(_HISTORY.dump_json(latest, indent=2))
        make_private(partial)
        for path in list(partial.iterdir()):
            path.replace(folder / path.name)


def read_history(folder: Path | None, reject: Sequence[str] = ()) -> list[PastCandidate]:
    """The candidates of a run and of those before it, with the ids in `reject` now rejected."""
    history = _read(folder / _HISTORY_FILE) if folder else []
    if missing := set(reject) - {one.id for one in history}:
        raise InputError(
            f"There is no candidate {min(missing)} to reject. Give the folder of the run that "
            "found it as --previous, and an id from its clusters.json."
        )
    return [replace(one, rejected=True) if one.id in reject else one for one in history]


def _read(path: Path) -> list[PastCandidate]:
    advice = "Give a folder that `intentry discover --out` wrote."
    if not path.is_file():
        raise InputError(f"{path.parent} is not a discovery run: it has no {path.name}. {advice}")
    try:
        return _HISTORY.validate_json(path.read_bytes())
    except ValidationError as error:
        raise InputError(f"{path} is damaged ({error.errors()[0]['msg']}). {advice}") from None

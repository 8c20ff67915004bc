"""Time and memory of discovery in large logs, from the CSV file to the written run."""

import re
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from intentry.data.readers import read_logs
from intentry.data.redaction import mask
from intentry.data.writers import write_csv
from intentry.detection.detector import Detector
from intentry.discovery.discover import conclude
from intentry.discovery.log import collect
from intentry.discovery.shards import Shard, embed_shard, shard_slices
from intentry.errors import InputError
from intentry.naming.namer import Namer
from intentry.progress import Progress
from intentry.review.run_folder import write_run
from intentry_training.benchmarks.discovery import DiscoveryTrial
from intentry_training.benchmarks.discovery_bertopic import run_bertopic
from intentry_training.benchmarks.results import Results, markdown_table
from intentry_training.datasets import load

_DATASET = "clinc150"
_OPENINGS = ("", "hi ", "hey ", "hello ", "ok ", "so ", "um ", "please ", "sorry ", "also ")
_ENDINGS = ("", "?", ".", "!", " please", " thanks", " now", " pls")
_STAGES = ("reading", "embedding", "grouping", "naming", "rest")


def generate(originals: Sequence[str], count: int) -> list[str]:
    """Texts that are distinct even once masked: the originals, with an opening and an ending."""
    shape = (len(originals), len(_OPENINGS), len(_ENDINGS))
    order = np.random.default_rng(0).permutation(np.prod(shape))
    texts: dict[str, None] = {}
    for original, opening, ending in zip(*np.unravel_index(order, shape), strict=True):
        texts[mask(_OPENINGS[opening] + originals[original] + _ENDINGS[ending])] = None
        if len(texts) == count:
            return list(texts)
    raise InputError(f"Expected at most {len(texts):,} rows, but got {count:,}.")


def measure_scale(
    sizes: Sequence[int],
    out: Path,
    data: Path | None,
    namer: str,
    bertopic: Path | None,
    progress: Progress,
) -> str:
    """A Markdown table, in seconds. `bertopic` is the Python of an environment that has it."""
    results, trial = Results(out / "discovery"), DiscoveryTrial.of(_DATASET, data, seed=0)
    originals = [
        row.text for part in ("train", "dev", "test") for row in load(_DATASET, part, data)
    ]

    def ours(rows: int) -> dict[str, Any]:
        from intentry_training.genpint.convert import prepare_namer

        model, namer_folder = trial.bundle(results.folder, progress).path, prepare_namer(namer)
        # A new process, so that its memory is discovery's alone.
        with TemporaryDirectory() as name, ProcessPoolExecutor(1, get_context("spawn")) as pool:
            log = Path(name) / "log.csv"
            with log.open("w", encoding="utf-8", newline="") as file:
                write_csv(file, ["text"], zip(generate(originals, rows)))
            return pool.submit(timed_run, model, namer_folder, log).result()

    def theirs(rows: int, python: Path) -> dict[str, Any]:
        found = run_bertopic(python, generate(originals, rows))
        return {"clock": found.seconds, "cpu": found.cpu_seconds, "groups": max(found.topics) + 1}

    def lines() -> Iterator[list[object]]:
        for rows in sizes:
            methods = {"Intentry": partial(ours, rows)}
            if bertopic:
                methods["BERTopic"] = partial(theirs, rows, bertopic)
            for method, measure in methods.items():
                cell = results.cell(f"scale-{rows}-{method}", measure)
                for timer in ("clock", "cpu"):
                    stages = [cell[timer].get(stage, "") for stage in _STAGES]
                    rest = [sum(cell[timer].values()), cell.get("peak_gb", ""), cell["groups"]]
                    yield [f"{rows:,}", method, timer, *stages, *rest]

    header = ["Rows", "Method", "Timer", *map(str.title, _STAGES), "Total", "Peak GB", "Groups"]
    return markdown_table(header, lines())


def timed_run(model: Path, namer_folder: Path, log_file: Path) -> dict[str, Any]:
    """What `intentry discover` does. "rest" is loading the models, describing and writing."""
    watch = _Stopwatch()
    detector = Detector.load(model)
    intents = detector.bundle.intents
    centres = detector.bundle.vectors.centres[: len(intents)]
    namer = Namer(namer_folder, detector.encoder, intents, centres)
    watch.start("reading")
    log = collect(read_logs(log_file))

    def shards() -> Iterator[Shard]:
        watch.start("embedding")
        for part in shard_slices(len(log.requests)):
            yield embed_shard(detector, log.requests[part])
        watch.start("grouping")

    def follow(stage: str, done: int, total: int) -> None:
        if stage == "Naming":
            watch.start("naming" if done < total else "rest")

    found = conclude(detector, namer, log, shards(), progress=follow)
    write_run(log_file.parent / "run", found)
    watch.start("rest")
    return {**watch.seconds, "peak_gb": _peak_gigabytes(), "groups": len(found.candidates)}


class _Stopwatch:
    def __init__(self) -> None:
        self.seconds = {timer: dict.fromkeys(_STAGES, 0.0) for timer in ("clock", "cpu")}
        self._stage, self._since = "rest", self._now()

    def start(self, stage: str) -> None:
        now = self._now()
        for timer, stages in self.seconds.items():
            stages[self._stage] += now[timer] - self._since[timer]
        self._stage, self._since = stage, now

    @staticmethod
    def _now() -> dict[str, float]:
        return {"clock": time.perf_counter(), "cpu": time.process_time()}


def _peak_gigabytes() -> float:
    """On Linux. `getrusage` would count the parent's memory too."""
    [kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kilobytes) * 1024 / 1e9

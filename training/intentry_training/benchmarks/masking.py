"""What masking catches, what it changes needlessly, and its share of detection's time."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

from intentry.data.redaction import mask
from intentry.detection.detector import Detector
from intentry_training import datasets
from intentry_training.benchmarks.masking_spellings import GENERATORS, spellings

_SPELLINGS = 2000  # of each kind
_DATA_SETS = {"BANKING77": "banking77", "CLINC150": "clinc150_oos"}
_TIMED_MESSAGES = 1000


def measure_masking(model: Path, split: str, seed: int, data: Path | None) -> Iterator[str]:
    """The lines of two Markdown tables. Times are CPU times, on one thread."""
    detector = Detector.load(model, "cpu", threads=1)
    yield f"| {_SPELLINGS:,} generated spellings of | Wholly masked |"
    yield "| --- | --- |"
    for kind in GENERATORS:
        masked = sum(one.is_masked() for one in spellings(kind, _SPELLINGS, seed))
        yield f"| {kind} | {masked / _SPELLINGS:.2%} |"
    yield ""
    yield "| Data set | Messages | Changed | Masking | All of detection | Share |"
    yield "| --- | --- | --- | --- | --- | --- |"
    for title, name in _DATA_SETS.items():
        texts = [example.text for example in datasets.load(name, split, data)]
        changed = sum(mask(text) != text for text in texts)
        timed = texts[:: max(1, len(texts) // _TIMED_MESSAGES)]
        masking = _microseconds(lambda texts: list(map(mask, texts)), timed)
        detection = _microseconds(detector.detect, timed)
        yield (
            f"| {title} | {len(texts):,} | {changed} ({changed / len(texts):.2%}) "
            f"| {masking:.0f} µs | {detection:.0f} µs | {masking / detection:.1%} |"
        )


def _microseconds(work: Callable[[list[str]], object], texts: list[str]) -> float:
    work(texts[:32])
    start = time.process_time()
    work(texts)
    return (time.process_time() - start) / len(texts) * 1e6

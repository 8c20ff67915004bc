"""Time and memory of reading a large log in each streamed format."""

import gzip
import json
import multiprocessing
import random
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from intentry.data.readers import read_logs
from intentry.data.writers import write_csv

_COLUMNS = ["timestamp", "conversation_id", "role", "message", "predicted_intent", "confidence"]
_SENTENCE = "my order has not arrived yet, can you please check where the parcel is don't café"


def measure_reading(rows: int) -> Iterator[str]:
    """The lines of a Markdown table. Each file is read by a fresh process; Linux only."""
    yield "| File | Size | CPU time | Peak memory of the process |"
    yield "| --- | --- | --- | --- |"
    with tempfile.TemporaryDirectory() as scratch:
        for path in _write_logs(Path(scratch), rows):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                seconds, peak = pool.submit(_read, path, rows).result()
            size = path.stat().st_size
            yield f"| {path.name} | {size / 1e6:.0f} MB | {seconds:.1f} s | {peak / 1e6:.0f} MB |"


def _write_logs(folder: Path, rows: int) -> list[Path]:
    import pyarrow.csv
    import pyarrow.parquet

    rng, words = random.Random(0), _SENTENCE.split()
    table = [
        (
            f"2025-03-04T09:{row // 60 % 60:02}:{row % 60:02}Z",
            f"c{row // 5}",
            "user",
            " ".join(rng.choices(words, k=rng.randint(4, 16))),
            f"intent_{row % 40}",
            round(rng.random(), 3),
        )
        for row in range(rows)
    ]
    paths = [folder / f"log.{suffix}" for suffix in ("txt", "csv", "csv.gz", "jsonl", "parquet")]
    text, csv, packed, json_lines, parquet = paths
    text.write_text("\n".join(row[3] for row in table), encoding="utf-8")
    with csv.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, _COLUMNS, table)
    with csv.open("rb") as plain, gzip.open(packed, "wb", compresslevel=1) as out:
        shutil.copyfileobj(plain, out)
    with json_lines.open("w") as file:
        file.writelines(json.dumps(dict(zip(_COLUMNS, row, strict=True))) + "\n" for row in table)
    pyarrow.parquet.write_table(pyarrow.csv.read_csv(csv), parquet)
    return paths


def _read(path: Path, rows: int) -> tuple[float, int]:
    start = time.process_time()
    if (read := sum(1 for _ in read_logs(path))) != rows:
        raise RuntimeError(f"Read {read} of the {rows} rows of {path.name}.")
    seconds = time.process_time() - start
    # getrusage would report the parent's peak, which a new process inherits.
    [kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return seconds, int(kilobytes) * 1024

"""Measured cells, one JSON file each, so that an interrupted benchmark goes on where it stopped."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any


class Results:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder

    def cell(self, key: str, compute: Callable[[], Any]) -> Any:
        """The stored value for `key`, computed first if there is none."""
        path = self.folder / (re.sub(r"[^\w.-]+", "_", key) + ".json")
        if not path.exists():
            partial = path.with_suffix(".partial")
            partial.write_text(json.dumps(compute(), indent=1), "utf-8")
            partial.replace(path)
        return json.loads(path.read_bytes())


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Floats get one decimal place."""
    lines = [header, ["---"] * len(header), *rows]
    cells = [[f"{c:.1f}" if isinstance(c, float) else str(c) for c in line] for line in lines]
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)

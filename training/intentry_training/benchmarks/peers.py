"""Runs another library in its own environment, so that ours need not hold it."""

import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from intentry.errors import SetupError


def run_peer(name: str, python: Path, script: str, files: dict[str, bytes]) -> Any:
    """`script` runs in a folder that holds `files`, and writes its answer to found.json."""
    with TemporaryDirectory() as scratch:
        for file, content in files.items():
            Path(scratch, file).write_bytes(content)
        command = [str(python.absolute()), "-c", script]
        try:
            subprocess.run(command, cwd=scratch, check=True, capture_output=True, text=True)
        except OSError as error:
            raise SetupError(f"{name} did not run with {python}: {error}") from None
        except subprocess.CalledProcessError as error:
            cause = (error.stderr.splitlines() or [f"exit status {error.returncode}"])[-1]
            raise SetupError(f"{name} did not run with {python}: {cause}") from None
        return json.loads(Path(scratch, "found.json").read_bytes())

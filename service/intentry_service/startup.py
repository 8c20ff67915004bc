"""Lets a process that cannot start end the server, which its supervisor would restart for ever."""

import os
import signal
from pathlib import Path
from typing import NoReturn

FOLDER_VARIABLE = "INTENTRY_SUPERVISOR_FOLDER"  # `intentry serve` sets it, for its own processes
_FAILURE = "failure"


def succeeded(kind: str) -> None:
    if folder := os.environ.get(FOLDER_VARIABLE):
        Path(folder, f"{kind}.started").touch()


def fail(kind: str, cause: str) -> NoReturn:
    """Once a process of this kind has started, the settings are right, and trying again is too."""
    folder = os.environ.get(FOLDER_VARIABLE)
    if folder and not Path(folder, f"{kind}.started").exists():
        Path(folder, _FAILURE).write_text(cause, encoding="utf-8")
        os.kill(int(Path(folder, "pid").read_text()), signal.SIGTERM)
    os._exit(1)


def supervise(folder: Path) -> None:
    os.environ[FOLDER_VARIABLE] = str(folder)
    (folder / "pid").write_text(str(os.getpid()))


def failure(folder: Path) -> str | None:
    path = folder / _FAILURE
    return path.read_text(encoding="utf-8") if path.exists() else None

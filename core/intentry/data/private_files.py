"""Keeps the files and folders that hold users' text private to their owner, whatever the umask."""

import os
import stat
from contextlib import suppress
from functools import partial
from pathlib import Path

_OWNER_BITS = 0o700


def create_private_folder(folder: Path) -> None:
    """A folder that is already there keeps its mode, since it may be `.` or hold other things."""
    folder.mkdir(_OWNER_BITS, parents=True, exist_ok=True)


def write_private_text(path: Path, text: str) -> None:
    """Write UTF-8 to a file that is private before its first byte, even if it was there before."""
    with open(path, "w", encoding="utf-8", opener=partial(os.open, mode=0o600)) as file:
        make_descriptor_private(file.fileno())
        file.write(text)


def make_private(path: Path) -> None:
    """Close a file, or a folder and all that it holds, to everyone but its owner.

    Links stay as they are, hard ones too: their mode is also that of a file somewhere else.
    """
    status = path.lstat()
    is_folder = stat.S_ISDIR(status.st_mode)
    if is_folder or (stat.S_ISREG(status.st_mode) and status.st_nlink == 1):
        _keep_owner_bits(path, status)
    if is_folder:
        for child in path.iterdir():
            make_private(child)


def make_descriptor_private(descriptor: int) -> None:
    """The same for an open file. A pipe, a terminal or a device stays as it is."""
    status = os.fstat(descriptor)
    if stat.S_ISREG(status.st_mode):
        _keep_owner_bits(descriptor, status)


def _keep_owner_bits(target: Path | int, status: os.stat_result) -> None:
    with suppress(PermissionError):  # someone else's file, or a file system that has no modes
        os.chmod(target, status.st_mode & _OWNER_BITS)  # noqa: PTH101 (Path takes no descriptor)

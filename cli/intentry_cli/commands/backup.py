"""`intentry backup` and `intentry restore`"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from intentry_cli.options import DataDir
from intentry_cli.terminal import progress_display, say

if TYPE_CHECKING:
    from intentry_service.backup import Contents


def backup(
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A new folder for the backup.")],
    data_dir: DataDir = None,
) -> None:
    """Copy a server's database, models and runs, while it runs or not.

    It reads the server's INTENTRY_* variables. Models that the server is given are not copied.
    """
    from intentry_service.backup import back_up
    from intentry_service.settings import Settings

    os.umask(0o077)
    with progress_display() as progress:
        contents = back_up(Settings.of_command(data_dir=data_dir), out, progress)
    _report(contents, f"Wrote {out}")


def restore(
    backup: Annotated[
        Path, typer.Argument(metavar="BACKUP", help="A folder that `intentry backup` wrote.")
    ],
    data_dir: DataDir = None,
) -> None:
    """Fill an empty database and storage from a backup, before their server starts.

    It reads the server's INTENTRY_* variables, and overwrites no data.
    """
    from intentry_service import backup as backups
    from intentry_service.settings import Settings

    os.umask(0o077)
    with progress_display() as progress:
        contents = backups.restore(backup, Settings.of_command(data_dir=data_dir), progress)
    _report(contents, f"Restored {backup}")
    for bot, version in contents.bases.items():
        say(f"The bot {bot} was given the model {version}. Give the server that one again.")


def _report(contents: Contents, done: str) -> None:
    for warning in contents.warnings:
        say(f"Warning: {warning}")
    say(f"{done}. Models: {contents.models:,}. Runs: {contents.runs:,}.")

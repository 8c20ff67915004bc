"""How long jobs tell their caller where they are."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, stage: str, done: int, total: int) -> None:
        """Report that `done` of `total` steps of `stage` are finished. May raise to cancel."""


def silent(stage: str, done: int, total: int) -> None:
    """The progress callback for callers who do not watch."""

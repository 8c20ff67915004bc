"""The stopwatch of the scripts that time calls."""

import time
from collections.abc import Callable


def seconds_of(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started

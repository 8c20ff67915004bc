"""Runs the int8 graph, one message at a time on each core.

The graph takes its scales from its whole input. Alone, a message gets the same answer whatever
came with it, and on a CPU batching gains little.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from contextvars import ContextVar

import numpy as np
from onnxruntime import InferenceSession

from intentry.vectors import Floats

_THREADS_PAY_FROM = 8  # messages
_lent_threads = ContextVar("lent_threads", default=1)


def with_threads(count: int) -> AbstractContextManager[object]:
    """In here, every runner uses at least so many. The answers are the same."""
    return _lent_threads.set(count)


class CpuRunner:
    def __init__(self, stages: Sequence[InferenceSession], threads: int) -> None:
        self._shared = [(stage, stage.get_outputs()[0].name) for stage in stages[:-1]]
        self._session, self._threads = stages[-1], threads

    def prepare_for_requests(self) -> None:
        """Nothing is worth doing ahead."""

    def run(self, ids: Sequence[list[int]], embeddings: Floats, logits: Floats) -> None:
        """Fills a row of `embeddings` and `logits` for each message."""
        rows = iter(range(len(ids)))  # shared: a thread takes the next when it is free

        def work() -> None:
            for row in rows:
                feed = {"input_ids": np.array([ids[row]], np.int32)}
                for stage, states in self._shared:
                    (feed[states],) = stage.run([states], feed)
                embeddings[row], logits[row] = self._session.run(["embedding", "logits"], feed)

        threads = max(self._threads, _lent_threads.get())
        if threads == 1 or len(ids) < _THREADS_PAY_FROM:
            work()
            return
        with ThreadPoolExecutor(threads) as pool:
            for done in [pool.submit(work) for _ in range(threads)]:
                done.result()

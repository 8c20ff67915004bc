"""Discovery's second stage: embed and judge the distinct requests, a shard at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import IO, get_args

import numpy as np

from intentry.detection.detector import Detector
from intentry.detection.results import Reason, Status
from intentry.vectors import Ints

SHARD_SIZE = 4096  # messages: a few seconds of work for one core
STATUSES: tuple[Status, ...] = get_args(Status)
REASONS: tuple[Reason, ...] = get_args(Reason)
KNOWN, CANDIDATE, OUT_OF_SCOPE = map(STATUSES.index, ("known", "candidate", "out_of_scope"))


@dataclass(frozen=True)
class Shard:
    """Embeddings, and what /detect answers, as arrays: a million objects would take a gigabyte."""

    embeddings: np.ndarray  # (n, d) float16, unit length
    answers: np.ndarray  # (n,) records; see `_answer_type`

    def taken(self, rows: Ints) -> Shard:
        """For `Log.request_of`. If no two messages share a request, nothing is copied."""
        if len(rows) == len(self.answers):
            return self
        return Shard(self.embeddings[rows], self.answers[rows])

    def save(self, file: IO[bytes]) -> None:
        np.savez(file, embeddings=self.embeddings, answers=self.answers)

    @classmethod
    def load(cls, file: IO[bytes]) -> Shard:
        with np.load(file, allow_pickle=False) as arrays:
            return cls(**arrays)


def shard_slices(requests: int) -> list[slice]:
    """How to cut `Log.requests`. An empty log has one empty shard."""
    return [slice(start, start + SHARD_SIZE) for start in range(0, max(requests, 1), SHARD_SIZE)]


def embed_shard(detector: Detector, requests: Sequence[str], top_k: int = 3) -> Shard:
    """Of a slice of `Log.requests`. The result does not depend on how the log was cut."""
    bundle = detector.bundle
    encoded = detector.encoder.encode(requests)
    intents = {name: row for row, name in enumerate(bundle.intents)}
    clusters = {cluster.id: row for row, cluster in enumerate(bundle.clusters)}
    ranks = min(top_k, len(intents))

    def rows() -> Iterable[tuple]:
        for result in detector.judge(requests, encoded, top_k):
            ranking = [(intents[rank.intent], rank.confidence) for rank in result.ranking]
            yield (
                STATUSES.index(result.status),
                REASONS.index(result.reason) if result.reason else -1,
                -1 if result.intent is None else intents[result.intent],
                -1 if result.cluster is None else clusters[result.cluster],
                result.confidence,
                result.truncated,
                ranking + [(-1, 0.0)] * (ranks - len(ranking)),
            )

    return Shard(encoded.embeddings.astype(np.float16), np.fromiter(rows(), _answer_type(ranks)))


def join(shards: Iterable[Shard], requests: int) -> Shard:
    """Put a log's shards end to end, holding only one of them beside the result."""
    whole, filled = None, 0
    for shard in shards:
        if whole is None:
            whole = Shard(
                np.empty((requests, shard.embeddings.shape[1]), np.float16),
                np.empty(requests, shard.answers.dtype),
            )
        place = slice(filled, filled + len(shard.answers))
        whole.embeddings[place], whole.answers[place] = shard.embeddings, shard.answers
        filled = place.stop
    if whole is None or filled != requests:
        raise ValueError(f"The log has {requests} distinct requests, but its shards have {filled}.")
    return whole


def _answer_type(ranks: int) -> np.dtype:
    """A `Result` in numbers. Intents and clusters are rows of the cluster table; -1 is None."""
    return np.dtype(
        [
            ("status", np.int8),  # place in `STATUSES`
            ("reason", np.int8),  # place in `REASONS`
            ("intent", np.int32),
            ("cluster", np.int32),
            ("confidence", np.float32),
            ("truncated", np.bool_),
            ("ranking", [("intent", np.int32), ("confidence", np.float32)], (ranks,)),
        ]
    )

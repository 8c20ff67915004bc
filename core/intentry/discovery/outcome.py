"""A finished run: its findings, and where each message went."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, TextIO

import numpy as np
from pydantic import TypeAdapter

from intentry.clustering.neighbours import nearest, searching_on
from intentry.data.writers import write_csv
from intentry.detection.results import Ranked
from intentry.devices import DeviceChoice
from intentry.discovery.log import Log
from intentry.discovery.results import Assignment, Candidate, Findings, NearCluster
from intentry.discovery.shards import CANDIDATE, KNOWN, REASONS, STATUSES
from intentry.vectors import Floats, Ints

FINDINGS = TypeAdapter(Findings)
_CHUNK = 4096


@dataclass(frozen=True)
class Discovery:
    """The arrays have an entry for each of `log.texts`."""

    findings: Findings
    log: Log
    embeddings: np.ndarray  # float16
    detected: np.ndarray  # what /detect answers, as `Shard.answers`
    answers: np.ndarray  # the same after discovery, with "cluster" a place in `cluster_ids`
    cluster_ids: list[str]  # the known intents', then the candidates', then any others
    centres: Floats  # of the known intents, then of the candidates

    @property
    def candidates(self) -> list[Candidate]:
        return self.findings.clusters

    def members(self, cluster_id: str) -> Ints:
        """Places in `log.texts` of a candidate's or known intent's messages, surest first."""
        number = self.cluster_ids.index(cluster_id)
        known = number < len(self.findings.intents)
        field, status = ("intent", KNOWN) if known else ("cluster", CANDIDATE)
        found = np.flatnonzero((self.answers[field] == number) & (self.answers["status"] == status))
        return found[np.argsort(-self.answers["confidence"][found], kind="stable")]

    def assignments(self, top_k: int = 3, device: DeviceChoice = "auto") -> Iterator[Assignment]:
        """One for each row of the log, in order, with its `top_k` nearest clusters."""
        for start in range(0, len(self.log.rows), _CHUNK):
            messages = self.log.rows["message"][start : start + _CHUNK]
            queries = self.embeddings[messages].astype(np.float32)
            for message, near in zip(messages, self._nearest(queries, top_k, device), strict=True):
                assignment = self._assignment(message)
                assignment.nearest = [] if assignment.reason == "empty" else near
                yield assignment

    def write_clusters(self, file: IO[bytes]) -> None:
        file.write(FINDINGS.dump_json(self.findings, indent=2))

    def write_assignments(self, file: TextIO) -> None:
        """CSV, with a line for each row of the log. Open `file` with newline=""."""

        def rows() -> Iterator[list[str]]:
            for message in self.log.rows["message"]:
                found = self._assignment(message)
                cells = (found.status, found.intent, found.cluster, found.candidate, found.reason)
                yield [self.log.texts[message], *(cell or "" for cell in cells)]

        write_csv(file, ["text", "status", "intent", "cluster", "candidate", "reason"], rows())

    def _nearest(self, queries: Floats, k: int, device: DeviceChoice) -> list[list[NearCluster]]:
        if not (k and len(self.centres)):
            return [[] for _ in queries]
        with searching_on(device):
            similarities, clusters = nearest(self.centres, queries, k)
        return [
            [
                NearCluster(self.cluster_ids[cluster], round(float(similarity), 4))
                for similarity, cluster in zip(*found, strict=True)
            ]
            for found in zip(similarities, clusters, strict=True)
        ]

    def _assignment(self, message: int) -> Assignment:
        status, reason, intent, cluster, confidence, truncated, ranking = self.answers.item(message)
        intents = self.findings.intents
        return Assignment(
            intent=intents[intent].name if status == KNOWN else None,
            status=STATUSES[status],
            confidence=round(confidence, 4),
            cluster=self.cluster_ids[cluster] if cluster >= 0 else None,
            ranking=[
                Ranked(intents[number].name, round(chance, 4))
                for number, chance in ranking.tolist()
                if number >= 0
            ],
            candidate=self.candidates[cluster - len(intents)].name if status == CANDIDATE else None,
            reason=REASONS[reason] if reason >= 0 else None,
            truncated=truncated,
        )

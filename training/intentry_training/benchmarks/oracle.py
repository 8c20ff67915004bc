"""A reviewer who knows every message's true intent."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from intentry.data.records import Example, LogRecord
from intentry.discovery.discover import discover
from intentry.discovery.groups import evenly
from intentry.model.detector import Detector
from intentry.naming.namer import Namer
from intentry.review.merger import Expert, Question, merge_clusters
from intentry.review.sheet import MAX_LISTED


class Oracle:
    def __init__(self, rows: Sequence[Example]) -> None:
        self._intent_of = {row.text: row.intent for row in rows}
        self.questions = 0

    def expert(self, clusters: Sequence[Sequence[str]]) -> Expert:
        """Answers the merger, taking each cluster for the commonest intent among its texts."""
        votes = [Counter(self._intent_of.get(text, text) for text in texts) for texts in clusters]
        intents = [vote.most_common(1)[0][0] for vote in votes]

        def answer(question: Question) -> Collection[int]:
            self.questions += 1
            return [one for one in question.options if intents[one] == intents[question.query]]

        return answer

    def review(self, detector: Detector, logs: Sequence[LogRecord]) -> list[Example]:
        """The examples that come of the guided merger, if every candidate is then accepted."""
        bundle = detector.bundle
        found = discover(detector, Namer.from_bundle(bundle, detector.encoder), logs)
        clusters = [
            [e.text for e in bundle.examples if e.intent == name] for name in bundle.intents
        ]
        for candidate in found.candidates:
            listed = evenly(found.members(candidate.id), MAX_LISTED)
            clusters.append([found.log.texts[message] for message in listed])
        sums = found.centres * np.array([[len(texts)] for texts in clusters], np.float32)
        ended_in, _ = merge_clusters(sums, len(bundle.intents), self.expert(clusters))
        names = [*bundle.intents, *(candidate.name for candidate in found.candidates)]
        return [
            Example(text, names[ended_in[cluster]])
            for cluster in range(len(bundle.intents), len(clusters))
            for text in clusters[cluster]
        ]

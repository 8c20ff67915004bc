"""The verdict: the step from a request and its embedding to an intent and a confidence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from intentry.detection.calibration import confidences
from intentry.detection.features import Embed, features
from intentry.detection.head import CHATTER, OUT_OF_SCOPE, STRANGERS, Head
from intentry.detection.manifest import Calibration
from intentry.detection.negation import declined
from intentry.detection.results import Reason
from intentry.detection.spelling import Speller
from intentry.vectors import Floats

# How much each kind of negative row counts when it is nearer than the intent's examples.
_RIVALRY = np.array([1.0, 0.85, 0.9], np.float32)
_CLEARLY_CHATTER = 0.3  # the likeness from which it is given as the reason
_SURE = 0.7  # a score that correcting typos would not change
_AN_EXAMPLE = 0.95  # the likeness from which a message is one of them


@dataclass(slots=True)
class Judgement:
    scores: Floats  # of each intent
    confidences: Floats
    intent: int  # the likeliest
    score: float  # its score; negative when a negative row is nearer than its examples
    reason: Reason | None  # why it is not the answer
    is_example: bool  # of that intent


@dataclass(frozen=True)
class Verdict:
    head: Head
    calibration: Calibration
    speller: Speller
    embed: Embed

    def judge(
        self, requests: Sequence[str], embeddings: Floats, allowed: np.ndarray | None = None
    ) -> list[Judgement]:
        """allowed: for each intent, whether it may be the answer."""
        texts, judgements = list(requests), self._weigh(requests, embeddings, allowed)
        unsure = (row for row, one in enumerate(judgements) if one.score < _SURE)
        respelt = {row: self.speller.corrected(texts[row]) for row in unsure}
        respelt = {row: text for row, text in respelt.items() if text != texts[row]}
        for row, one in zip(respelt, self._read([*respelt.values()], allowed), strict=True):
            if one.score > judgements[row].score:  # or the word was a rare one, and no typo
                texts[row], judgements[row] = respelt[row], one
        return [self._heed_negation(*pair, allowed) for pair in zip(texts, judgements, strict=True)]

    def _heed_negation(self, text: str, whole: Judgement, allowed: np.ndarray | None) -> Judgement:
        """An intent is negated if the message fits it no worse without the negation."""
        if whole.is_example or (parts := declined(text)) is None:
            return whole
        affirmed, *rest = self._read(
            [part for part in (parts.affirmed, parts.rest) if part], allowed
        )
        if not whole.reason and whole.score > affirmed.scores[whole.intent] + parts.margin:
            return whole
        if rest and not rest[0].reason and not declined(parts.rest):
            return rest[0]
        if not (whole.reason and affirmed.reason):
            whole.reason = "negated"
        return whole

    def _read(self, texts: Sequence[str], allowed: np.ndarray | None) -> list[Judgement]:
        return self._weigh(texts, self.embed(texts), allowed) if texts else []

    def _weigh(
        self, texts: Sequence[str], embeddings: Floats, allowed: np.ndarray | None
    ) -> list[Judgement]:
        everyone, nearest = self.head.score(features(embeddings, texts))
        scores = everyone if allowed is None else np.where(allowed, everyone, np.float32(-10))
        chances, thresholds = confidences(scores, self.calibration), self.calibration.thresholds
        rivals = (nearest[:, len(thresholds) :] * _RIVALRY).tolist()
        judgements = []
        for row, intent in enumerate(scores.argmax(1).tolist()):
            score, own = float(scores[row, intent]), float(nearest[row, intent])
            # A score well under the nearest example's shows that the two share only a wording.
            rivals[row][STRANGERS] += (own - score) / 2
            if (lead := own - max(rivals[row])) < 0:
                score = lead
            reason: Reason | None = None
            if score < thresholds[intent]:
                best = int(everyone[row].argmax())
                is_other = best != intent and everyone[row, best] >= thresholds[best]
                reason = "other_intent" if is_other else _reason(rivals[row], lead < 0)
            judgements.append(
                Judgement(scores[row], chances[row], intent, score, reason, own >= _AN_EXAMPLE)
            )
        return judgements


def _reason(rivals: list[float], outweighed: bool) -> Reason:
    if outweighed and rivals[OUT_OF_SCOPE] == max(rivals):
        return "like_out_of_scope_example"
    is_chatter = outweighed and rivals[CHATTER] == max(rivals) >= _CLEARLY_CHATTER
    return "chatter" if is_chatter else "unfamiliar"

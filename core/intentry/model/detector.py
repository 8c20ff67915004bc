"""Intent detection: the cluster heads' argmax, checked against the bundle's calibration."""

import unicodedata
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from intentry.data.redaction import mask
from intentry.devices import DeviceChoice
from intentry.errors import InputError
from intentry.model.bundle import Bundle
from intentry.model.encoder import Encoded, Encoder
from intentry.model.results import Ranked, Result
from intentry.model.scoring import Exemplars, familiarity, probabilities
from intentry.progress import Progress, silent
from intentry.vectors import Floats

_CHUNK = 4096  # messages whose embeddings are held at once
_SIGNIFICANT = {"Ll", "Lm", "Lo", "Lu", "Mc", "Nd", "So"}  # Unicode categories


class Detector:
    def __init__(
        self, bundle: Bundle, device: DeviceChoice = "auto", threads: int | None = None
    ) -> None:
        self.bundle = bundle
        self.encoder = Encoder.from_bundle(bundle, device, threads)
        self._clusters, self._calibration = bundle.clusters, bundle.calibration
        self._known = len(bundle.intents)
        self._exemplars = Exemplars(bundle.vectors, self._known)
        self._intent_of_symbols = _intents_by_symbols(bundle)

    @classmethod
    def load(
        cls, path: str | Path, device: DeviceChoice = "auto", threads: int | None = None
    ) -> "Detector":
        return cls(Bundle.open(path), device, threads)

    def detect(
        self, texts: Sequence[str], top_k: int = 3, progress: Progress = silent
    ) -> list[Result]:
        """A result for each text, in order, ranking the `top_k` likeliest known intents."""
        if isinstance(texts, str):
            raise InputError("Expected a list of texts, but got one string. Put it in a list.")
        results: list[Result] = []
        for start in range(0, len(texts), _CHUNK):
            masked = [mask(text) for text in texts[start : start + _CHUNK]]
            results += self.judge(masked, self.encoder.encode(masked), top_k)
            progress("Detecting", len(results), len(texts))
        return results

    def judge(self, texts: Sequence[str], encoded: Encoded, top_k: int = 3) -> list[Result]:
        """The results for masked texts that are already encoded."""
        chances = self._probabilities(encoded.logits)
        orders = np.argsort(-chances[:, : self._known], axis=1)[:, :top_k].tolist()
        results = []
        for row, text in enumerate(texts):
            if not text or text.isspace():
                results.append(Result(None, "out_of_scope", 0.0, None, reason="empty"))
                continue
            argmax = int(encoded.logits[row].argmax())
            if encoded.readable[row]:
                result = self._verdict(encoded.embeddings[row], chances[row], argmax)
                result.ranking = [
                    Ranked(self._clusters[intent].name, float(chances[row, intent]))
                    for intent in orders[row]
                ]
            else:
                result = self._unreadable(text, argmax, top_k)
            result.truncated = bool(encoded.truncated[row])
            results.append(result)
        return results

    def _probabilities(self, logits: Floats) -> Floats:
        calibration = self._calibration
        return probabilities(
            logits, self._known, calibration.temperature, calibration.candidate_margin
        )

    def _verdict(self, embedding: Floats, chances: Floats, argmax: int) -> Result:
        exemplars, calibration = self._exemplars, self._calibration
        cluster = self._clusters[argmax]
        to_out_of_scope = exemplars.out_of_scope(embedding)
        to_noise = max(to_out_of_scope, exemplars.junk(embedding))
        similarity = familiar = 0.0
        if self._known:
            best = int(chances[: self._known].argmax())
            similarity, chance = exemplars.of_intent(embedding, best), float(chances[best])
            familiar = familiarity(similarity, chance, to_noise)
            if familiar >= calibration.threshold and best == chances.argmax():
                name = self._clusters[best].name
                return Result(name, "known", chance, cluster.id, familiarity=familiar)
        result = Result(None, "out_of_scope", 0.0, cluster.id, familiarity=familiar)
        if argmax >= self._known:
            similarity = float(self.bundle.vectors.centres[argmax] @ embedding)
            if similarity > to_noise and similarity >= calibration.candidate_threshold:
                result.status, result.candidate = "candidate", cluster.name
                result.confidence = float(chances[argmax])
                return result
        like_example = to_out_of_scope == to_noise and to_out_of_scope >= similarity
        result.reason = "like_out_of_scope_example" if like_example else "unfamiliar"
        return result

    def _unreadable(self, text: str, argmax: int, top_k: int) -> Result:
        """The encoder sees nothing in such a text, so only an example spelled alike can answer."""
        cluster, intent = self._clusters[argmax].id, self._intent_of_symbols.get(_symbols(text))
        if intent is None:
            return Result(None, "out_of_scope", 0.0, cluster, reason="unreadable")
        return Result(intent, "known", 1.0, cluster, [Ranked(intent, 1.0)][:top_k], familiarity=1.0)


def _intents_by_symbols(bundle: Bundle) -> dict[str, str | None]:
    intents: dict[str, str | None] = {}
    for example in bundle.examples:
        if not example.text.isascii() and (key := _symbols(example.text)):
            agreed = intents.get(key, example.intent) == example.intent
            intents[key] = example.intent if agreed else None
    return intents


def _symbols(text: str) -> str:
    """A text's letters and symbols, without punctuation, skin tones or immediate repeats."""
    kept = (c for c in text.casefold() if unicodedata.category(c) in _SIGNIFICANT)
    return "".join(character for character, _ in groupby(kept))

"""Intent detection: the cluster heads' argmax, checked against the bundle's calibration."""

import unicodedata
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from intentry.data.redaction import mask
from intentry.detection.bundle import Bundle
from intentry.detection.encoder import Encoded, Encoder
from intentry.detection.results import Ranked, Result
from intentry.detection.scoring import Exemplars, probabilities
from intentry.devices import DeviceChoice
from intentry.errors import InputError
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
    ) -> Detector:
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
        results = []
        for row, text in enumerate(texts):
            logits = encoded.logits[row]
            if not text or text.isspace():
                result = Result(None, "out_of_scope", 0.0, None, reason="empty")
            elif encoded.readable[row]:
                result = self._readable(encoded.embeddings[row], logits, top_k)
            else:
                result = self._unreadable(text, int(logits.argmax()), top_k)
            result.truncated = bool(encoded.truncated[row])
            results.append(result)
        return results

    def _readable(self, embedding: Floats, logits: Floats, top_k: int) -> Result:
        calibration, argmax = self._calibration, int(logits.argmax())
        evidence, cluster = self._exemplars.weigh(embedding, logits), self._clusters[argmax]
        chances = probabilities(
            evidence.logits, self._known, calibration.temperature, calibration.candidate_margin
        )
        ranking = [
            Ranked(self._clusters[intent].name, float(chances[intent]))
            for intent in (-chances[: self._known]).argsort()[:top_k].tolist()
        ]
        result = Result(None, "out_of_scope", 0.0, cluster.id, ranking)
        if self._known:
            chance = float(chances[evidence.intent])
            result.familiarity = evidence.familiarity(chance, calibration.junk_margin)
            if result.familiarity >= calibration.threshold and chance == chances.max():
                result.status, result.intent = "known", self._clusters[evidence.intent].name
                result.confidence = chance
                return result
        similarity, to_noise = evidence.to_example, evidence.to_noise(calibration.junk_margin)
        if argmax >= self._known:
            similarity = float(self.bundle.vectors.centres[argmax] @ embedding)
            if similarity > to_noise and similarity >= calibration.candidate_threshold:
                result.status, result.candidate = "candidate", cluster.name
                result.confidence = float(chances[argmax])
                return result
        like_example = evidence.to_out_of_scope >= max(to_noise, similarity)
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

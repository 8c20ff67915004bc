"""Intent detection: reads the request in a message, and puts the verdict on it into a result."""

import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from intentry.data.redaction import PersonalSpan, find_personal_data, mask, redact
from intentry.detection.bundle import GRAPHS, OF_THE_ENCODER, TOKENIZER, Bundle
from intentry.detection.encoder import Encoded, Encoder
from intentry.detection.framing import unframed
from intentry.detection.migration import fit_format_1
from intentry.detection.results import NearExample, Ranked, Reason, Result
from intentry.detection.spelling import Speller
from intentry.detection.tokens import MAX_CHARACTERS
from intentry.detection.verdict import Judgement, Verdict
from intentry.devices import DeviceChoice
from intentry.entities import ButtonPayload, EntityExtractor, base_name, parse_payload
from intentry.errors import InputError
from intentry.progress import Progress, silent
from intentry.vectors import Floats

_CHUNK = 1024  # messages whose embeddings and kernel are held at once
_SIGNIFICANT = {"Ll", "Lm", "Lo", "Lu", "Mc", "Nd", "So"}  # Unicode categories
_READ_CHARACTERS = 2 * MAX_CHARACTERS  # what is taken away leaves room for more
_EXPLAINING_EXAMPLES = 5
_NAMES_LISTED = 20


class Requests(NamedTuple):
    originals: Sequence[str]
    personal: Sequence[list[PersonalSpan]]  # in each of those
    messages: Sequence[str]  # masked
    texts: Sequence[str]  # the request in each message
    encoded: Encoded


@dataclass(frozen=True, slots=True)
class _Choices:
    top_k: int
    allowed: np.ndarray | None = None  # for each intent
    min_confidence: float = 0
    explain: bool = False


class Detector:
    def __init__(
        self,
        bundle: Bundle,
        device: DeviceChoice = "auto",
        threads: int | None = None,
        encoder: Encoder | None = None,
    ) -> None:
        """encoder: the bundle's, if it is loaded already."""
        self.bundle = bundle
        self.mask_patterns = bundle.mask_patterns  # the service adds those of the bot's settings
        self.encoder = encoder or Encoder.from_bundle(bundle, device, threads)
        self._clusters, self._centres = bundle.clusters, bundle.vectors.centres
        self._numbers = {intent: number for number, intent in enumerate(bundle.intents)}
        self._intent_of_symbols = _intents_by_symbols(bundle)
        self._extractor = EntityExtractor(bundle.read_entity_rules())
        self._payload_names = {*bundle.intents, *map(base_name, bundle.intents)}
        embed = self.encoder.embed
        is_old = bundle.manifest.format_version == 1
        head, self.calibration = fit_format_1(bundle, embed) if is_old else bundle.read_head()
        speller = Speller((one.text for one in bundle.examples), self.encoder.vocabulary.is_common)
        self._verdict = Verdict(head, self.calibration, speller, embed)

    @classmethod
    def load(
        cls, path: str | Path, device: DeviceChoice = "auto", threads: int | None = None
    ) -> Detector:
        return cls(Bundle.open(path), device, threads)

    def encoder_for(self, bundle: Bundle) -> Encoder | None:
        """Its own, if `bundle` has the same one, as a quick update of it has."""
        own, other = self.bundle.manifest.files, bundle.manifest.files
        if any(own.get(name) != other.get(name) for name in OF_THE_ENCODER):
            return None
        for name in (GRAPHS[self.encoder.device], TOKENIZER):
            bundle.file(name)  # or a damaged bundle would be served until the next start
        return self.encoder

    def mask(self, text: str) -> str:
        """As this bot's text is masked, with its own patterns too."""
        return mask(text, self.mask_patterns)

    def detect(
        self,
        texts: Sequence[str],
        top_k: int = 3,
        progress: Progress = silent,
        *,
        intents: Collection[str] | None = None,
        min_confidence: float = 0,
        explain: bool = False,
    ) -> list[Result]:
        """A result for each text, in order, ranking the `top_k` likeliest known intents.

        It chooses only among `intents`, if given, and gives no answer under `min_confidence`.
        `explain` adds the nearest examples.
        """
        if isinstance(texts, str):
            raise InputError("Expected a list of texts, but got one string. Put it in a list.")
        results: list[Result] = []
        for start in range(0, len(texts), _CHUNK):
            requests = self.read(texts[start : start + _CHUNK])
            results += self.answer(
                requests, top_k, intents=intents, min_confidence=min_confidence, explain=explain
            )
            progress("Detecting", len(results), len(texts))
        return results

    def read(self, texts: Sequence[str]) -> Requests:
        """The first half of `detect`, which runs the encoder."""
        personal = [find_personal_data(text, self.mask_patterns) for text in texts]
        masked = list(map(redact, texts, personal, strict=True))
        requests = [unframed(text[:_READ_CHARACTERS]) for text in masked]
        return Requests(texts, personal, masked, requests, self.encoder.encode(requests))

    def answer(
        self,
        requests: Requests,
        top_k: int = 3,
        *,
        intents: Collection[str] | None = None,
        min_confidence: float = 0,
        explain: bool = False,
    ) -> list[Result]:
        """The second half of `detect`."""
        if not 0 <= min_confidence <= 1:
            raise InputError(f"Expected a least confidence from 0 to 1, but got {min_confidence}.")
        choices = _Choices(top_k, self.allowed(intents), min_confidence, explain)
        results = self._results(requests.messages, requests.texts, requests.encoded, choices)
        for row, text in enumerate(requests.originals):
            result = results[row]
            if "/" in text and (payload := parse_payload(text, self._payload_names)):
                results[row] = self._pressed(payload, result, choices)
            else:
                result.entities = self._extractor.extract(
                    text, result.intent, requests.personal[row]
                )
        return results

    def judge(self, requests: Sequence[str], encoded: Encoded, top_k: int = 3) -> list[Result]:
        """What `detect` answers, for requests that the caller has masked, unframed and encoded.

        It reads no payloads and extracts no entities.
        """
        return self._results(requests, requests, encoded, _Choices(top_k))

    def allowed(self, intents: Collection[str] | None) -> np.ndarray | None:
        """Whether each intent is among `intents`. A name that the model lacks is an error."""
        if intents is None:
            return None
        if isinstance(intents, str) or not intents:
            raise InputError(
                f"Expected a list of intents to choose among, but got {intents!r:.80}."
            )
        if unknown := set(intents) - self._numbers.keys():
            names = ", ".join(self.bundle.intents[:_NAMES_LISTED]) or "none"
            more = " and more" * (len(self._numbers) > _NAMES_LISTED)
            raise InputError(
                f"The model has no intent {min(unknown)!r:.80}. Its intents are {names}{more}."
            )
        allowed = np.zeros(len(self._numbers), bool)
        allowed[[self._numbers[intent] for intent in intents]] = True
        return allowed

    def _results(
        self, texts: Sequence[str], requests: Sequence[str], encoded: Encoded, choices: _Choices
    ) -> list[Result]:
        judgements: Sequence[Judgement | None] = [None] * len(texts)
        if self._numbers:
            judgements = self._verdict.judge(requests, encoded.embeddings, choices.allowed)
        results = []
        for row, head in enumerate(encoded.logits.argmax(1).tolist()):
            embedding, head = encoded.embeddings[row], self.bundle.head_rows[head]
            if not requests[row]:
                result = Result(None, "out_of_scope", 0.0, None, reason="empty")
            elif encoded.readable[row]:
                result = self._readable(judgements[row], embedding, head, choices)
            else:
                result = self._unreadable(requests[row], head, choices)
            if not result.reason and result.confidence < choices.min_confidence:
                result = _without_answer(result, "low_confidence")
            if choices.explain:
                result.examples = self._nearest_examples(embedding) if encoded.readable[row] else []
            result.truncated = bool(encoded.truncated[row]) or len(texts[row]) > _READ_CHARACTERS
            results.append(result)
        return results

    def _readable(
        self, judgement: Judgement | None, embedding: Floats, head: int, choices: _Choices
    ) -> Result:
        cluster = self._clusters[head]
        result = Result(None, "out_of_scope", 0.0, cluster.id, reason="unfamiliar")
        if judgement:
            result.reason, result.familiarity = judgement.reason, judgement.score
            result.ranking = self._ranking(judgement, choices)
            if not judgement.reason:
                result.status, result.intent = "known", self._clusters[judgement.intent].name
                result.confidence = float(judgement.confidences[judgement.intent])
                return result
        may_be_new = cluster.status in ("candidate", "rejected") and choices.allowed is None
        if may_be_new and result.reason in ("unfamiliar", "negated"):
            similarity = float(self._centres[head] @ embedding)
            if similarity < self.calibration.candidate_threshold:
                return result
            if cluster.status == "rejected":
                return _without_answer(result, "rejected")
            result.status, result.candidate, result.reason = "candidate", cluster.name, None
            result.confidence = min(max(similarity, 0.0), 1.0)
        return result

    def _ranking(self, judgement: Judgement, choices: _Choices) -> list[Ranked]:
        best = (-judgement.scores).argsort(kind="stable")[: choices.top_k].tolist()
        return [
            Ranked(self._clusters[intent].name, float(judgement.confidences[intent]))
            for intent in best
            if choices.allowed is None or choices.allowed[intent]
        ]

    def _unreadable(self, text: str, head: int, choices: _Choices) -> Result:
        """The encoder sees nothing in such a text, so only an example spelled alike can answer."""
        cluster, intent = self._clusters[head].id, self._intent_of_symbols.get(_symbols(text))
        if intent is None:
            return Result(None, "out_of_scope", 0.0, cluster, reason="unreadable")
        if choices.allowed is not None and not choices.allowed[self._numbers[intent]]:
            return Result(None, "out_of_scope", 0.0, cluster, reason="other_intent")
        ranking = [Ranked(intent, 1.0)][: choices.top_k]
        return Result(intent, "known", 1.0, cluster, ranking, familiarity=1.0)

    def _pressed(self, payload: ButtonPayload, as_text: Result, choices: _Choices) -> Result:
        """A button names its intent, so the verdict on its text does not count."""
        name, confidence = payload.intent, payload.confidence
        named = [number for one, number in self._numbers.items() if name in (one, base_name(one))]
        cluster = self._clusters[self._numbers.get(name, named[0])].id
        result = Result(name, "known", confidence, cluster, familiarity=1.0)
        result.entities, result.examples = list(payload.entities), as_text.examples
        if choices.allowed is not None and not choices.allowed[named].any():
            return _without_answer(result, "other_intent")
        result.ranking = [Ranked(name, confidence)][: choices.top_k]
        if confidence < choices.min_confidence:
            return _without_answer(result, "low_confidence")
        return result

    def _nearest_examples(self, embedding: Floats) -> list[NearExample]:
        similarities, examples = self.bundle.vectors.examples @ embedding, self.bundle.examples
        return [
            NearExample(examples[row].text, examples[row].intent, float(similarities[row]))
            for row in (-similarities).argsort()[:_EXPLAINING_EXAMPLES].tolist()
        ]


def _without_answer(result: Result, reason: Reason) -> Result:
    return replace(
        result, intent=None, status="out_of_scope", confidence=0.0, candidate=None, reason=reason
    )


def _intents_by_symbols(bundle: Bundle) -> dict[str, str | None]:
    intents: dict[str, str | None] = {}
    for example in bundle.examples:
        if not example.text.isascii() and (key := _symbols(unframed(example.text))):
            agreed = intents.get(key, example.intent) == example.intent
            intents[key] = example.intent if agreed else None
    return intents


def _symbols(text: str) -> str:
    """A text's letters and symbols, without punctuation, skin tones or immediate repeats."""
    kept = (c for c in text.casefold() if unicodedata.category(c) in _SIGNIFICANT)
    return "".join(character for character, _ in groupby(kept))

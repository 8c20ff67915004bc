"""A trained model, for use from Python. It runs the same code as the routes and commands."""

from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from intentry.data.inputs import Examples, Logs, as_examples, as_records, as_texts
from intentry.data.redaction import masking_with
from intentry.detection.bundle import Bundle
from intentry.detection.detector import Detector
from intentry.detection.results import Ranked, Result
from intentry.devices import DeviceChoice
from intentry.evaluation.results import Evaluation
from intentry.progress import Progress, silent

# These load when first used: a program that only detects need not wait for their libraries.
if TYPE_CHECKING:
    from intentry.discovery.outcome import Discovery
    from intentry.naming.namer import Name, Namer


class Model:
    def __init__(self, bundle: Bundle, device: DeviceChoice = "auto") -> None:
        self.bundle = bundle
        self._device = device
        self._detector = Detector(bundle, device)

    @property
    def intents(self) -> list[str]:
        return self.bundle.intents

    def detect(
        self,
        texts: Iterable[str],
        top_k: int = 3,
        *,
        intents: Collection[str] | None = None,
        min_confidence: float = 0,
        explain: bool = False,
    ) -> list[Result]:
        """A result for each text, in order. The options are those of /detect."""
        return self._detector.detect(
            as_texts(texts), top_k, intents=intents, min_confidence=min_confidence, explain=explain
        )

    def discover(self, logs: Logs, progress: Progress = silent) -> Discovery:
        """Find and name the intents that the model lacks."""
        from intentry.discovery.discover import discover

        records = as_records(logs)
        return discover(
            self._detector, self._namer, records, device=self._device, progress=progress
        )

    def name(self, texts: Iterable[str]) -> Name:
        """Name the intent that the texts share."""
        with masking_with(self.bundle.mask_patterns):
            return self._namer.name(as_texts(texts))

    def classify(
        self, texts: Iterable[str], options: Iterable[str], examples: Examples = ()
    ) -> list[Ranked]:
        """For each text, the likeliest of `options`, which need not be the model's intents."""
        from intentry.naming.classifier import Classifier

        classifier = Classifier(self._namer)
        with masking_with(self.bundle.mask_patterns):
            return classifier.classify(as_texts(texts), as_texts(options), as_examples(examples))

    def evaluate(self, examples: Examples, progress: Progress = silent) -> Evaluation:
        """Score the model on examples that it was not trained on."""
        from intentry.evaluation.evaluate import evaluate

        return evaluate(self._detector, as_examples(examples), progress)

    @cached_property
    def _namer(self) -> Namer:
        from intentry.naming.namer import Namer

        return Namer.from_bundle(self.bundle, self._detector.encoder, self._device)


def load(path: str | Path, device: DeviceChoice = "auto") -> Model:
    """Open a model folder. This needs neither torch nor a network."""
    return Model(Bundle.open(path), device)

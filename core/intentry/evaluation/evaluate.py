"""Evaluates a model on a test file."""

from collections import Counter
from collections.abc import Sequence

from intentry.catalogue.sameness import text_key
from intentry.data.records import Example
from intentry.data.redaction import masking_with
from intentry.data.tally import counted
from intentry.detection.detector import Detector
from intentry.detection.results import Result
from intentry.errors import InputError
from intentry.evaluation.metrics import score
from intentry.evaluation.results import Evaluation
from intentry.progress import Progress, silent

_NAMES_LISTED = 10


def evaluate(
    detector: Detector, examples: Sequence[Example], progress: Progress = silent
) -> Evaluation:
    """Score `detector` on examples that it was not trained on."""
    with masking_with(detector.bundle.mask_patterns):
        return _evaluate(detector, examples, progress)


def _evaluate(detector: Detector, examples: Sequence[Example], progress: Progress) -> Evaluation:
    bundle = detector.bundle
    trained = {(text_key(one.text), one.intent) for one in bundle.examples}
    sizes = Counter(intent for _, intent in trained)
    was_trained = [(text_key(one.text), one.intent) in trained for one in examples]
    # An intent's only example says nothing about the intent when it is also the test.
    tested = [
        (example, seen)
        for example, seen in zip(examples, was_trained, strict=True)
        if not (seen and example.intent and sizes[example.intent] == 1)
    ]
    rows = [example for example, _ in tested]
    if not rows:
        raise InputError("Nothing to evaluate on: give examples that the model has not seen.")
    notes = []
    if leaked := sum(seen for _, seen in tested):
        notes.append(
            f"The model was trained on {leaked:,} of the {counted(len(rows), 'test row')}, which "
            "flatters it. Hold rows out, or cross-validate."
        )
    if unknown := {example.intent for example in rows if example.intent} - set(bundle.intents):
        notes.append(
            f"The model does not know {counted(len(unknown), 'intent')} of the test rows, so "
            f"those rows count as errors: {_listed(unknown)}."
        )
    method = f"model {bundle.version} on a test set"
    return score(answer(detector, rows, progress), bundle.intents, method, notes)


def answer(
    detector: Detector, examples: Sequence[Example], progress: Progress = silent
) -> list[tuple[Example, Result]]:
    results = detector.detect([example.text for example in examples], 1, progress)
    return list(zip(examples, results, strict=True))


def _listed(names: set[str]) -> str:
    more = len(names) - _NAMES_LISTED
    return ", ".join(sorted(names)[:_NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")

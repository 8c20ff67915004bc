"""Checkups and evaluations as lines of text for a terminal."""

from collections.abc import Iterator

from intentry.data.records import OUT_OF_SCOPE, Example
from intentry.data.tally import counted
from intentry.evaluation.check import FEWEST_EXAMPLES, Checkup
from intentry.evaluation.results import Evaluation

_SHOWN = 20  # findings of a kind that is only worth a look
_SHOWN_IN_ONE = 3
_TEXT_CHARACTERS = 100


def describe_checkup(checkup: Checkup) -> Iterator[str]:
    lines = [
        *_section(
            "Conflicts: the same text under different intents",
            [_rows(group) for group in checkup.conflicts],
            limit=None,
        ),
        *_section(
            "Intent names that differ only in case or punctuation",
            [[", ".join(map(repr, names))] for names in checkup.similar_names],
            limit=None,
        ),
        *_section(
            "Nearly the same text under different intents",
            [_rows(pair.examples) for pair in checkup.near_conflicts],
        ),
        *_section(
            "Likely wrong labels",
            [[_row(one.example), f"fits {one.suggested} better"] for one in checkup.wrong_labels],
        ),
        *_section(
            "Intents that overlap",
            [
                [
                    f"{' and '.join(one.intents)}: {one.share:.0%} of their examples fit the other",
                    *_rows(one.examples[:_SHOWN_IN_ONE]),
                ]
                for one in checkup.overlaps
            ],
        ),
        *_section(
            f"Thin intents, with fewer than {FEWEST_EXAMPLES} distinct examples",
            [
                [f"{name}: {counted(size, 'example')}"]
                for name, size in checkup.thin_intents.items()
            ],
            limit=None,
        ),
        *_section(
            "Duplicates within an intent",
            [_rows(group[:_SHOWN_IN_ONE]) for group in checkup.duplicates],
        ),
    ]
    yield from lines or ["No problems found."]
    if checkup.unreadable:
        yield (
            f"The encoder cannot read {counted(checkup.unreadable, 'example')}, which only the "
            "checks for identical text covered. For other languages, choose an --encoder."
        )


def describe_evaluation(evaluation: Evaluation) -> Iterator[str]:
    yield f"{counted(evaluation.rows, 'row')}, {evaluation.method}"
    figures = {
        "Accuracy": evaluation.accuracy,
        "Precision": evaluation.precision,
        "Coverage": evaluation.coverage,
        "Mean confidence": evaluation.mean_confidence,
        "Macro F1": evaluation.macro_f1,
        "Top intent right": evaluation.top_intent_accuracy,
        "In scope, rejected": evaluation.in_scope_rejected,
        "Out of scope, caught": evaluation.out_of_scope_recall,
        "Calibration error": evaluation.calibration_error,
    }
    yield from (f"{name:<21}{value:>7.1%}" for name, value in figures.items() if value is not None)
    for one in evaluation.confusions[:_SHOWN_IN_ONE]:
        expected, predicted = one.expected or OUT_OF_SCOPE, one.predicted or "no intent"
        yield f"{counted(one.count, 'row')} of {expected} got {predicted}"
    if evaluation.not_evaluated:
        yield f"Not evaluated, for lack of test rows: {', '.join(evaluation.not_evaluated)}"


def _section(title: str, findings: list[list[str]], limit: int | None = _SHOWN) -> Iterator[str]:
    if not findings:
        return
    yield f"{title} ({len(findings):,})"
    for first, *rest in findings[:limit]:
        yield f"  - {first}"
        yield from (f"    {line}" for line in rest)
    if limit and len(findings) > limit:
        yield f"  ... and {len(findings) - limit:,} more; --json lists all."
    yield ""


def _rows(examples: list[Example]) -> list[str]:
    return [_row(example) for example in examples]


def _row(example: Example) -> str:
    text = example.text[:_TEXT_CHARACTERS] + "..." * (len(example.text) > _TEXT_CHARACTERS)
    return f"{text!r} is {example.intent or OUT_OF_SCOPE} ({example.location})"

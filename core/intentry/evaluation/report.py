"""Writes an evaluation as JSON and as one self-contained page."""

import json
from dataclasses import asdict
from pathlib import Path

import jinja2

from intentry.data.private_files import create_private_folder, write_private_text
from intentry.evaluation.results import Evaluation, TradeOff

JSON_FILE = "evaluation.json"
REPORT_FILE = "report.html"

_MATRIX_INTENTS = 24
_MARKED_THRESHOLDS = (0.0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
_ERROR_AXIS_ENDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("intentry.evaluation"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


_TEMPLATES.filters["percent"] = "{:.1%}".format
_TEMPLATES.filters["commas"] = "{:,}".format


def write_report(evaluation: Evaluation, folder: Path) -> None:
    create_private_folder(folder)
    as_json = json.dumps(asdict(evaluation), indent=2, ensure_ascii=False)
    write_private_text(folder / JSON_FILE, as_json + "\n")
    write_private_text(folder / REPORT_FILE, _page(evaluation))


def _page(evaluation: Evaluation) -> str:
    worst_error = max((point.error for point in evaluation.trade_off), default=0)
    counts = {(one.expected, one.predicted): one.count for one in evaluation.confusions}
    for one in evaluation.intents:
        counts[one.intent, one.intent] = round(one.recall * one.support)
    return _TEMPLATES.get_template("report.html").render(
        evaluation=evaluation,
        marked=_marked(evaluation.trade_off),
        error_axis_end=next(end for end in _ERROR_AXIS_ENDS if end >= worst_error),
        matrix_intents=_most_confused(evaluation),
        matrix=counts,
        support={one.intent: one.support for one in evaluation.intents},
    )


def _marked(trade_off: list[TradeOff]) -> list[TradeOff]:
    return [point for point in trade_off if point.threshold in _MARKED_THRESHOLDS]


def _most_confused(evaluation: Evaluation) -> list[str | None]:
    """Intents for the matrix, with those that are taken for each other side by side."""
    between = [one for one in evaluation.confusions if one.expected and one.predicted]
    names = [name for one in between for name in (one.expected, one.predicted)]
    tested = [one.intent for one in evaluation.intents if one.intent is not None]
    shown = list(dict.fromkeys(names + tested))[:_MATRIX_INTENTS]
    # Intents with no test row have a column but no row; last, they leave the diagonal whole.
    return sorted([*shown, None], key=lambda name: name in evaluation.not_evaluated)

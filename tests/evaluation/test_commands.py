import json
from importlib.resources import files

import pytest
from typer.testing import CliRunner

from intentry.data.readers import read_examples
from intentry.data.records import Example
from intentry.data.writers import write_examples
from intentry_cli.main import app

TEST_ROWS = [
    Example("has my parcel been sent yet", "track_order"),
    Example("where is my order", "track_order"),
    Example("I can't remember my password at all", "reset_password"),
    Example("qzxv wkrt", None),
    Example("do you gift wrap", "gift_wrap"),
]


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def saved(path, examples):
    with path.open("w", encoding="utf-8", newline="") as file:
        write_examples(file, examples, "csv")
    return path


@pytest.mark.parametrize(("bar", "status"), [(0.8, 0), (0.81, 1)])
def test_evaluate_a_model_as_a_gate(small_bundle_path, tmp_path, bar, status):
    test = saved(tmp_path / "test.csv", TEST_ROWS)
    done = run("evaluate", small_bundle_path, test, "--out", tmp_path, "--fail-under", bar)
    assert done.exit_code == status
    assert "trained on 1 of the 5 test rows" in done.stderr
    assert "count as errors: gift_wrap" in done.stderr
    report = json.loads((tmp_path / "evaluation.json").read_text())
    assert report["accuracy"] == 0.8
    assert [error["location"] for error in report["errors"]] == ["test.csv, row 6"]
    assert "opening_hours" in report["not_evaluated"]
    assert (tmp_path / "report.html").exists()
    assert not any((tmp_path / n).stat().st_mode & 0o77 for n in ("report.html", "evaluation.json"))


def test_cross_validation_reports_an_intent_with_one_example_as_not_evaluated(
    small_bundle_path, tmp_path
):
    demo = read_examples(str(files("intentry_cli") / "demo_data" / "examples.csv"))
    rows = [one for one in demo if one.intent in ("opening_hours", "reset_password")]
    labelled = saved(tmp_path / "bot.csv", [*rows, TEST_ROWS[-1]])
    done = run("evaluate", small_bundle_path, labelled, "--folds", 2, "--out", tmp_path)
    assert "Not evaluated, for lack of test rows: gift_wrap" in done.stdout
    report = json.loads((tmp_path / "evaluation.json").read_text())
    assert report["rows"] == len(rows)
    assert report["top_intent_accuracy"] > 0.9


def test_evaluate_says_what_is_missing(small_bundle_path):
    assert "Give labelled test examples" in str(run("evaluate", small_bundle_path).exception)


def test_check_gives_both_labels_and_both_rows(tmp_path):
    labelled = saved(tmp_path / "bot.csv", [*TEST_ROWS, Example("Where is my order?", "refund")])
    done = run("check", labelled)
    assert done.exit_code == 0
    assert "'where is my order' is track_order (bot.csv, row 3)" in done.stdout
    assert "'Where is my order?' is refund (bot.csv, row 7)" in done.stdout
    strict = run("check", labelled, "--strict", "--json")
    assert strict.exit_code == 1
    assert len(json.loads(strict.stdout)["conflicts"]) == 1

import json
from collections import Counter
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from intentry.catalogue.sameness import text_key
from intentry.data.records import Example
from intentry.detection.results import Ranked, Result
from intentry.errors import InputError
from intentry.evaluation.folds import split_folds
from intentry.evaluation.metrics import score
from intentry.evaluation.report import write_report
from intentry.evaluation.results import Confusion


def row(label, answer, confidence=0.0, first=None, text="text"):
    status = "known" if answer else "out_of_scope"
    ranking = [Ranked(first or answer or "a", confidence)]
    return Example(text, label, text), Result(answer, status, confidence, "id", ranking)


def test_scores_match_a_case_worked_on_paper():
    rows = [row("a", "a", 0.95), row("a", "a", 0.95), row("a", "b", 0.55), row("b", "b", 0.55)]
    rows += [row("b", None, first="b"), row(None, None), row(None, "a", 0.95), row(None, "a", 0.95)]
    found = score(rows, ["a", "b", "c"], "a test")
    assert (found.accuracy, found.top_intent_accuracy, found.in_scope_rejected) == (0.5, 0.8, 0.2)
    assert found.out_of_scope_recall == pytest.approx(1 / 3)
    assert [(one.intent, one.precision, one.support) for one in found.intents] == [
        (None, 0.5, 3),
        ("b", 0.5, 2),
        ("a", 0.5, 3),
    ]
    assert found.macro_f1 == pytest.approx((2 / 5 + 1 / 2 + 4 / 7) / 3)
    assert found.weighted_f1 == pytest.approx((3 * 2 / 5 + 2 / 2 + 3 * 4 / 7) / 8)
    assert found.calibration_error == pytest.approx((4 * 0.45 + 2 * 0.05) / 6)
    assert found.confusions[0] == Confusion(None, "a", 2)
    assert [one.confidence for one in found.errors] == [0.95, 0.95, 0.55, 0]
    assert found.not_evaluated == ["c"]
    coverage = {point.threshold: point.coverage for point in found.trade_off}
    assert (coverage[0.55], coverage[0.56], max(coverage)) == (0.75, 0.5, 0.95)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = Counter(), set(), ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags[tag] += 1
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.text += data


def test_report_is_self_contained_and_keeps_users_text_as_text(tmp_path):
    script = '"><script>alert(1)</script>'
    rows = [row(script, "b", 0.9, text=script), row("b", script, 0.7, text="=1+1")]
    write_report(score(rows, [f"{script}2"], script, [script]), tmp_path)
    page = Page(tmp_path / "report.html")
    assert (page.tags["svg"], page.tags["script"]) == (2, 0)
    assert not page.attributes & {"src", "href"}
    assert script in page.text
    errors = json.loads((tmp_path / "evaluation.json").read_text())["errors"]
    assert [error["text"] for error in errors] == [script, "=1+1"]


@pytest.mark.parametrize("only", [row(None, None), row("a", None), row("a", "a", 1.0)])
def test_report_of_a_single_row(tmp_path, only):
    write_report(score([only], ["a"], "a test"), tmp_path)
    assert "Accuracy" in Page(tmp_path / "report.html").text


def test_errors_are_masked():
    [error] = score([row("a", None, text="I am jo@example.com")], ["a"], "a test").errors
    assert error.text == "I am [email]"


texts = st.builds("{}{}".format, st.sampled_from("abcdefghABC"), st.sampled_from(["", "!"]))
examples = st.lists(st.builds(Example, texts, st.sampled_from(["x", "y", "z", None])), max_size=20)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(examples, st.integers(2, 5))
def test_folds_test_each_row_once_and_leak_nothing(rows, folds):
    rows = [*rows, Example("p", "pair"), Example("q", "pair"), Example("alone", "single")]
    splits = list(split_folds(rows, folds))
    tested = Counter(example for _, test in splits for example in test)
    assert tested <= Counter(rows)
    assert Example("p", "pair") in tested
    assert Example("alone", "single") not in tested
    for (training, test), (_, again) in zip(splits, split_folds(rows[::-1], folds), strict=True):
        assert Counter(training + test) == Counter(rows)
        assert not {text_key(one.text) for one in training} & {text_key(one.text) for one in test}
        assert Counter(again) == Counter(test)


def test_folds_need_something_to_hold_out():
    with pytest.raises(InputError, match="two or more different examples"):
        list(split_folds([Example("hi", "greet"), Example("Hi!", "greet")], 5))

from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from intentry.data.readers import read_examples
from intentry.data.records import Example
from intentry.evaluation.check import check
from intentry.evaluation.rivals import find_rivals
from intentry.vectors import unit
from intentry_training.export.frozen import frozen_encoder


@pytest.fixture(scope="module")
def encoder():
    return frozen_encoder()


@pytest.fixture(scope="module")
def demo():
    return list(read_examples(str(files("intentry_cli") / "demo_data" / "examples.csv")))


def test_clean_data_raises_few_alarms(demo, encoder):
    found = check(demo, encoder)
    assert not (found.has_errors or found.near_conflicts or found.thin_intents)
    assert len(found.wrong_labels) <= 3


def test_planted_faults_are_found_in_any_row_order(demo, encoder):
    wrong = Example("I forgot my password and cannot log in now", "opening_hours")
    conflict = Example("Where is my order?", "cancel_order")
    near = [
        Example("can I pay with a gift card", "Shipping cost"),
        Example("can I pay with my gift card", None),
    ]
    rows = [*demo, wrong, conflict, *near, demo[5], Example("👍", "yes"), Example("👎", "no")]
    found = check(rows, encoder)
    assert found.conflicts == [[conflict, Example("where is my order", "track_order")]]
    assert [set(pair.examples) for pair in found.near_conflicts] == [set(near)]
    assert found.wrong_labels[0].example == wrong
    assert found.wrong_labels[0].suggested == "reset_password"
    assert found.similar_names == [["Shipping cost", "shipping_cost"]]
    assert found.thin_intents == {"Shipping cost": 1, "no": 1, "yes": 1}
    assert found.duplicates == [[demo[5], demo[5]]]
    assert found.unreadable == 2
    assert check(rows[::-1], encoder) == found


def test_an_intent_split_in_two_overlaps(demo, encoder):
    rows = [
        replace(example, intent="log_in")
        if example.intent == "reset_password" and odd % 2
        else example
        for odd, example in enumerate(demo)
    ]
    assert check(rows, encoder).overlaps[0].intents == ["log_in", "reset_password"]


def test_nothing_readable(encoder):
    assert check([Example("👍", "yes")], encoder).thin_intents == {"yes": 1}


def test_the_closed_form_equals_refitting_without_the_row():
    vectors = unit(np.random.default_rng(0).normal(size=(12, 5)))
    labels = np.arange(12) % 3
    rivals = find_rivals(vectors, labels)
    for row, label in enumerate(labels):
        rest, rest_labels = np.delete(vectors, row, 0), np.delete(labels, row)
        ridge = Ridge(fit_intercept=False).fit(rest, np.eye(3)[rest_labels])
        centres = unit(np.array([rest[rest_labels == one].mean(0) for one in range(3)]))
        scores = centres @ vectors[row] + ridge.predict(vectors[[row]])[0] / 2
        lead = np.delete(scores, label).max() - scores[label]
        assert rivals.lead[row] == pytest.approx(lead, abs=1e-4)

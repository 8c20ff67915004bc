"""What users really bring to training, and what detection must then do."""

import numpy as np
import pytest

from intentry.data.records import Example, LogRecord
from intentry.detection.detector import Detector
from intentry.errors import InputError
from intentry_training import training_data
from intentry_training.settings import DEFAULT_ENCODER

THAI = [f"ฉันต้องการคืนเงิน{'ครับ' * n}" for n in range(30)]


def intents(bundle, texts):
    return [result.intent for result in Detector(bundle).detect(texts)]


def gather(examples, logs=()):
    return training_data.gather(examples, [LogRecord(text) for text in logs] or None, "auto", None)


def test_two_intents_still_reject_gibberish_and_other_subjects(examples, quick_train):
    texts = ["qzxv wkrt", "asdkjh", "who won the football", "could you fix my bike's chain"]
    assert intents(quick_train(examples), texts) == [None, None, None, "book_repair"]


def test_one_intent_still_rejects_unrelated_text(examples, quick_train):
    texts = ["what time do you open tomorrow", "I love pizza", "qzxv wkrt"]
    assert intents(quick_train(examples[:5]), texts) == ["opening_hours", None, None]


def test_a_single_example_in_all_trains(quick_train):
    bundle = quick_train([Example("cancel my order", "cancel")])
    assert intents(bundle, ["please cancel my order", "I love pizza"]) == ["cancel", None]


def test_odd_rows_are_learnt_and_reported(examples, quick_train):
    odd = [
        Example("I want a refund", "refund"),
        *[Example("👍", "yes"), Example("yes please", "yes")],
        Example("fix my bike " * 8400, "book_repair"),
        Example("can you fix my washing machine", None),
        Example("mail ann@example.com about the repair", "book_repair"),
    ]
    bundle = quick_train(examples + odd)
    warnings = "\n".join(bundle.manifest.warnings)
    assert "not evaluated: refund" in warnings
    assert "truncated" in warnings
    assert not any("ann@" in example.text for example in bundle.examples)

    texts = ["I want a refund", "👍🏽👍🏽", "👎", "could you fix my washing machine"]
    results = Detector(bundle).detect(texts)
    assert [result.intent for result in results] == ["refund", "yes", None, None]
    assert [result.reason for result in results[2:]] == ["unreadable", "like_out_of_scope_example"]


def test_a_conflict_is_reported_with_both_places_in_any_order(examples):
    rows = [
        *examples,
        Example("help", "book_repair", "a.csv, row 2"),
        Example("Help", "opening_hours", "a.csv, row 9"),
    ]
    forward, backward = gather(rows), gather(rows[::-1])
    assert forward == backward
    assert "book_repair (a.csv, row 2) and opening_hours (a.csv, row 9)" in forward.warnings[0]


@pytest.mark.parametrize("log", [["hello"] * 5000, ["a", "b", "c"], list("abcdefghij")])
def test_tiny_logs_are_too_little_data(examples, log):
    gathered = gather(examples, log)
    assert gathered.logs == []
    assert "too little data" in gathered.warnings[0]


def test_an_unreadable_log_names_a_better_encoder_and_gets_no_answer(examples, quick_train):
    bundle = quick_train(examples, THAI, encoder=DEFAULT_ENCODER)
    assert "paraphrase-multilingual-MiniLM" in bundle.manifest.warnings[0]
    results = Detector(bundle).detect(THAI[:3])
    assert {(r.status, r.reason, r.confidence) for r in results} == {
        ("out_of_scope", "unreadable", 0)
    }


def test_a_huge_log_is_sampled_by_shape_whatever_its_order(examples, monkeypatch):
    monkeypatch.setattr(training_data, "MAX_LOG_ROWS", 50)
    words = ["".join(word) for word in np.random.default_rng(0).choice(list("abcdefgh"), (900, 6))]
    log = words + [f"Where is order {number}?" for number in range(5000)]
    sample = gather(examples, log).logs
    assert len(sample) == 50
    assert sum("order" in text for text in sample) <= 1
    assert sample == gather(examples, log[::-1]).logs


def test_logs_alone_give_candidates(logs, quick_train):
    bundle = quick_train([], logs, clusters=3)
    one, twin, other = Detector(bundle).detect(
        ["reset my password", "I forgot my password", "I want my money back"]
    )
    assert (one.status, one.intent, one.ranking) == ("candidate", None, [])
    assert one.cluster == twin.cluster != other.cluster


def test_nothing_to_train_on_says_why(quick_train):
    with pytest.raises(InputError, match=r"no example has an intent.*too little data"):
        quick_train([Example("tell me a joke", None)], ["hello"])


@pytest.mark.parametrize(("clusters", "cause"), [(1, "at least 2"), (500, "too many")])
def test_an_impossible_count_is_refused(examples, logs, quick_train, clusters, cause):
    with pytest.raises(InputError, match=cause):
        quick_train(examples, logs, clusters=clusters)

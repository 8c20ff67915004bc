from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from intentry.detection.detector import Detector
from intentry.errors import InputError, SetupError


@pytest.fixture(scope="module")
def detector(bundle_path):
    return Detector.load(bundle_path, "cpu")


def test_a_known_message_gets_its_intent_and_a_ranking(detector):
    [result] = detector.detect(["can you tell me where my parcel is"], top_k=4)
    assert (result.status, result.intent) == ("known", "track_order")
    assert (result.ranking[0].intent, result.ranking[0].confidence) == (
        "track_order",
        result.confidence,
    )
    chances = [entry.confidence for entry in result.ranking]
    assert len(chances) == 4
    assert chances == sorted(chances, reverse=True)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "empty"),
        (" \n\t", "empty"),
        ("🙂", "unreadable"),
        ("qzxv wkrt", "unfamiliar"),
        ("my tomato plants have yellow leaves", "unfamiliar"),
        ("thanks a lot", "chatter"),
    ],
)
def test_out_of_scope_comes_with_a_reason(detector, text, reason):
    [result] = detector.detect([text])
    assert (result.status, result.intent, result.reason) == ("out_of_scope", None, reason)


def test_a_huge_text_is_read_in_part_and_says_so(detector):
    short, huge = detector.detect(["where is my order", "where is my order " * 5600])
    assert (short.truncated, huge.truncated) == (False, True)


def test_personal_data_does_not_reach_the_encoder(detector):
    one, other = detector.detect(["my email is ann@example.com", "my email is bo.b@example.org"])
    assert replace(one, entities=[]) == replace(other, entities=[])


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(st.text(max_size=40) | st.sampled_from(["cancel my order", "refund?"]), max_size=12)
)
def test_a_result_does_not_depend_on_its_batch(detector, texts):
    together = detector.detect(texts)
    assert together == [detector.detect([text])[0] for text in texts]
    assert all((r.intent is not None) == (r.status == "known") for r in together)


def test_one_string_is_not_taken_for_its_letters(detector):
    with pytest.raises(InputError, match="list"):
        detector.detect("hello")


def test_cuda_is_never_swapped_for_the_cpu_in_silence(bundle_path):
    try:
        assert Detector.load(bundle_path, "cuda").encoder.device == "cuda"
    except SetupError as error:
        assert "finds no GPU" in str(error)

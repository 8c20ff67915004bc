"""Framing, negation and spelling, which need no model."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from intentry.detection.framing import unframed
from intentry.detection.negation import declined
from intentry.detection.spelling import Speller


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("Hello there, can I pay by card? Thanks in advance!", "can I pay by card?"),
        ("Dear Sir or Madam,\nmy kettle leaks.\nBest,\nJo\nBuyer", "my kettle leaks."),
        ("Hi, my name is Jo Bloggs. Do you deliver?", "Do you deliver?"),
        ("Do you deliver? Tel: [phone], e-mail: [email]", "Do you deliver?"),
        ("where is order [phone]", "where is order 12345"),
        ("It leaks.\n--\nJo\nPS: can I return it?", "It leaks.\ncan I return it?"),
        ("Please cancel. Regards Tom Smith, CEO", "Please cancel."),
        ("Is it ready? Disclaimer: views are my own", "Is it ready?"),
    ],
)
def test_framing_is_taken_away(text, asked):
    assert unframed(text) == asked


@pytest.mark.parametrize(
    "text",
    [
        *("hi", "thanks a lot", "my number is [phone]", "send it to [email]", "no thanks"),
        *("hello there", "hi team", "yes sir"),
        *("I am Locked Out. help", "My Account\nCannot Log In"),
        *("high heels in size 5", "yesterday's order", "how do I say thank you", "okra recipes"),
        *("this email is not the one I use", "Two things:\nmy bill is wrong\nmy app crashes"),
    ],
)
def test_a_message_with_nothing_else_stays_whole(text):
    assert unframed(text) == text


@pytest.mark.parametrize(
    ("text", "affirmed", "rest"),
    [
        ("please don't cancel it", "please cancel it", ""),
        ("I don't want a refund, just fix it", "I want a refund, just fix it", "just fix it"),
        ("It came. No need to check", "It came. need to check", ""),
        ("It came. Do not cancel", "It came. cancel", "It came."),
        ("a new card is not needed", "a new card is needed", ""),
    ],
)
def test_a_declined_request_is_parted_from_the_rest(text, affirmed, rest):
    assert declined(text)[:2] == (affirmed, rest)


@pytest.mark.parametrize(
    "text",
    [
        *("I can't log in", "my order hasn't come", "the app does not work", "I don't know my PIN"),
        *("don't understand this charge", "I didn't mean to send it", "why don't you deliver"),
        *("never got my parcel", "I won't be home, can you deliver later"),
    ],
)
def test_a_complaint_declines_nothing(text):
    assert declined(text) is None


def test_only_unusual_words_are_corrected():
    speller = Speller(["cancel my order", "book a repair"], lambda word: word in {"boot", "older"})
    assert (
        speller.corrected("cancle my oder, rpeair older boot")
        == "cancel my order, repair older boot"
    )
    assert speller.corrected("orders [phone] dont Quidditch") == "orders [phone] dont Quidditch"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(
        st.sampled_from(["hi", "thanks", "don't", "[phone]", "\n", ",", " ", "Jo"]) | st.text()
    )
)
def test_no_text_is_read_as_nothing(parts):
    text = " ".join(parts)
    assert bool(unframed(text)) == bool(text.strip())
    assert (found := declined(text)) is None or found.affirmed

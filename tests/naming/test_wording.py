import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from intentry.data.labels import spoken
from intentry.naming.privacy import without_personal_data
from intentry.naming.ranking import MAX_WORDS, shortened
from intentry.naming.style import Style, identity, words_in

seeded = settings(derandomize=True, max_examples=100, deadline=None)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["greet", "track_order", "cancel_order"], "refund_not_showing"),
        (["greet", "trackOrder"], "refundNotShowing"),
        (["TrackOrder", "Greet"], "RefundNotShowing"),
        (["track order"], "refund not showing"),
        (["Track order"], "Refund not showing"),
        (["Track Order"], "Refund Not Showing"),
        (["TRACK_ORDER", "EMI"], "REFUND_NOT_SHOWING"),
        (["track-order", "cancel-order", "odd_one"], "refund-not-showing"),
        (["order.track"], "refund.not.showing"),
        (["faq/opening_hours"], "refund_not_showing"),
        (["greet", "007"], "refund_not_showing"),
        ([], "refund_not_showing"),
    ],
)
def test_names_follow_the_users_style(labels, expected):
    assert Style.of(labels).write(["refund", "not", "showing"]) == expected


@pytest.mark.parametrize(
    ("label", "expected"),
    [("getWeather", "get weather"), ("SMSNotSent", "sms not sent"), ("C++", "c++"), ("_", "_")],
)
def test_labels_are_read_as_words(label, expected):
    assert spoken(label) == expected


def test_words_keep_their_vowel_signs():
    assert words_in("मेरा ऑर्डर, can't") == ["मेरा", "ऑर्डर", "cant"]


@seeded
@given(
    st.lists(st.from_regex("[a-z]{3,8}", fullmatch=True), min_size=2, max_size=5),
    st.sampled_from(["a_b", "aB", "AbCd", "a b", "Ab cd", "A_B", "a-b"]),
)
def test_a_style_changes_neither_the_words_nor_the_identity(words, label):
    style = Style.of([label])
    written = style.write(words)
    assert spoken(written).split() == words
    assert identity(written) == "".join(words)
    assert Style.of([written]) == style


def test_a_long_proposal_is_cut_at_the_end_of_a_phrase():
    words = shortened(words_in("Change the delivery address today for my order"))
    assert words == ["change", "delivery", "address", "today"]
    assert len(shortened(["word"] * 9)) == MAX_WORDS


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("write to jane.doe@example.com please", "doe"),
        ("call 020 7946 0958 please", "phone"),
        ("order AB12345 please", "12345"),
        ("my name is priya, help please", "priya"),
        ("I'm Jane Doe and I need help please", "doe"),
        ("this is for mrs okafor please", "okafor"),
        ("send it to 12 Baker Street please", "baker"),
        ("follow @janedoe or https://example.com/jane please", "jane"),
    ],
)
def test_personal_data_is_removed(text, secret):
    (cleaned,) = without_personal_data([text])
    assert secret not in cleaned.lower()
    assert cleaned.endswith("please")


def test_a_shared_proper_noun_stays_and_a_lone_one_goes():
    texts = ["can I use PayPal", "pay with Paypal for Maria", "my name is wrong"]
    assert without_personal_data(texts) == ["can I use PayPal", "pay with Paypal for", texts[2]]

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from intentry.data.redaction import mask


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("write to jo.o'neil+shop@mail.example.co.uk.", "write to [email]."),
        ("我的邮箱是li@example.cn谢谢", "我的邮箱是[email]谢谢"),
        ("on +44 20 7946 0958 or (415) 555-2671", "on [phone] or [phone]"),
        ("+1 (415) 555-2671, 415.555.2671, 4155552671", "[phone], [phone], [phone]"),
        ("07700 900123 or 06.12.34.56.78 or 06 12 34 56 78", "[phone] or [phone] or [phone]"),
        ("030/12345678 oder 0171/1234567", "[phone] oder [phone]"),
        ("call me on 555-0134", "call me on [phone]"),
        ("card 4111 1111 1111 1111 12/27", "card [card] 12/27"),
        ("4111-1111-1111-1111 and 378282246310005", "[card] and [card]"),
        ("pay GB82 WEST 1234 5698 7654 32 today", "pay [account] today"),
        ("de89370400440532013000 bitte", "[account] bitte"),
        ("account number is 31926819", "account number is [account]"),
        ("sort code 60-16-13", "sort code [account]"),
        ("send it to 123456789012 on 2025-03-04", "send it to [account] on 2025-03-04"),
        ("07700900123 2025-03-04", "[phone] 2025-03-04"),
        ("٠٥٠١٢٣٤٥٦٧", "[phone]"),
    ],
)
def test_personal_data_is_masked(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "I paid $1,250,000.50, then 1.234.567,89 and 250 000 000",
        "£123456789 or 12345678.90",
        "between 2025-03-04 09:30:15 and 04.03.2025 10:00, or 3/4/2025",
        "from 2025-03-04 - 2025-03-09",
        "order 48213, order #12345678, BK-20931",
        "my account is 250 short; card ending 4242",
        "statements for 2019 2020 2021 2022",
        "sizes 38 40 42 44 46",
        "meet @ 5, ask @support",
        "flight BA24 from gate 12",
    ],
)
def test_ordinary_numbers_stay(text):
    assert mask(text) == text


PIECES = [*"0123 .-+()/:@,$a", "4111", "555", "2025", "account ", "phone ", "x@y.z", "GB82"]


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_masking_twice_changes_nothing(text):
    assert mask(mask(text)) == mask(text)

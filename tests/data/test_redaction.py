import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from intentry.data import redaction
from intentry.data.redaction import PLACEHOLDER, MaskPatterns, find_personal_data, mask
from intentry.errors import InputError
from intentry.naming.privacy import without_personal_data
from intentry_training.benchmarks.masking_spellings import GENERATORS, spellings

MARKED = re.compile(r"⟦(.*?)\|(\w+)⟧", re.DOTALL)
OWN = MaskPatterns({"policy": r"\bPOL-\d{4,}", "member": r"(?i)member (?P<value>[a-z]\d+)"})


def sample(name):
    lines = (Path(__file__).parent / "samples/masking" / name).read_text("utf-8").splitlines()
    return [line.replace(r"\n", "\n") for line in lines if not line.startswith("# ")]


@pytest.mark.parametrize("marked", sample("private.txt"))
def test_personal_data_is_masked_and_its_place_is_given(marked):
    text = MARKED.sub(r"\1", marked)
    assert mask(text) == MARKED.sub(r"[\2]", marked)
    found = [(text[start:end], kind) for start, end, kind in find_personal_data(text)]
    assert found == MARKED.findall(marked)


@pytest.mark.parametrize("text", sample("ordinary.txt"))
def test_ordinary_messages_stay(text):
    assert mask(text) == text


@pytest.mark.parametrize("kind", GENERATORS)
def test_99_percent_of_generated_spellings_are_masked(kind):
    missed = [one.text for one in spellings(kind, 600, seed=7) if not one.is_masked()]
    assert len(missed) <= 6, missed


PIECES = [
    *'0123 .-+()/:@,$a\n"[]&\\\0\u200b\u0301\ud800ßİﬁ…٤一是',
    *["4111", "555", "2025", "12/27", "x@y.zz", "GB82", " at ", " dot ", "one ", "&#64;", "&#1;"],
    *["account ", "phone ", "password ", "pin ", "born ", "ssn ", "is ", "my ", "to ", "May "],
    *["tulip ", "wrong ", "[card]", "POL-", "member "],
]


@settings(max_examples=1000, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.sampled_from([None, OWN]))
def test_spans_are_in_order_and_masking_twice_changes_nothing(text, patterns):
    spans = find_personal_data(text, patterns)
    edges = [0, *(edge for span in spans for edge in span[:2]), len(text)]
    assert edges == sorted(edges)
    assert all(span.start < span.end and PLACEHOLDER.fullmatch(f"[{span.kind}]") for span in spans)
    masked = mask(text, patterns)
    assert mask(masked, patterns) == masked


def test_finds_that_uncover_one_another_take_a_bounded_number_of_passes(monkeypatch):
    searched, search = [], redaction._search
    monkeypatch.setattr(redaction, "_search", lambda *args: searched.append(1) or search(*args))
    patterns = MaskPatterns({"letter": r"\ba"})
    masked = mask("a" * 500, patterns)
    assert len(searched) < 10
    assert not PLACEHOLDER.sub("", masked)


def test_slow_libraries_load_only_when_a_message_needs_them():
    script = (
        "import sys; from intentry.data.redaction import mask; mask('order 48213, pin 4821');"
        "sys.exit(any(name in sys.modules for name in ('phonenumbers', 'stdnum', 're2')))"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_placeholders_are_told_from_users_brackets_and_kept_out_of_names():
    masked = mask("[urgent] pin 4821 for POL-1234", OWN)
    assert PLACEHOLDER.findall(masked) == ["[secret]", "[masked:policy]"]
    assert without_personal_data([masked]) == ["[urgent] pin for"]


def test_a_bot_adds_patterns_of_its_own():
    text = "Member X77 has ＰＯＬ–１２３４ and POL-1234567890, café jo@example.com"
    expected = "Member [masked:member] has [masked:policy] and [masked:policy], café [email]"
    stored = MaskPatterns(json.loads(json.dumps(OWN.to_dict())))
    assert stored == OWN
    assert mask(text, stored) == mask(text, pickle.loads(pickle.dumps(OWN))) == expected
    assert mask("Nº ü7", MaskPatterns({"accented": "ü[0-9]"})) == "Nº [masked:accented]"


def test_own_patterns_hold_all_through_a_long_text():
    assert mask("é POL-12345 " * 2000, OWN) == "é [masked:policy] " * 2000


@pytest.mark.parametrize(
    ("patterns", "cause"),
    [
        (["a"], "patterns by name"),
        ({"Policy No": "a"}, "'Policy No' cannot name"),
        ({"policy": 7}, "policy must be a string"),
        ({"policy": "POL-("}, r"policy is not valid: missing \)"),
        ({"policy": r"(?<=POL)\d+"}, "no look-arounds"),
        ({"policy": r"\d*"}, "matches an empty text"),
        ({"policy": r"^POL-\d+$"}, "inside a sentence"),
        ({"policy": "a" * 1001}, "limit is 1,000"),
        ({f"p{number}": "a" for number in range(51)}, "limit is 50"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_cause(patterns, cause):
    with pytest.raises(InputError, match=cause):
        MaskPatterns(patterns)

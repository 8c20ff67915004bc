"""The examples here are model-written."""

import doctest
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from intentry.data.definitions import Definitions
from intentry.data.importers.exports.rasa_markup import read_markup
from intentry.data.readers import read_examples
from intentry.data.records import Example
from intentry.data.redaction import mask
from intentry.entities import EntityExtractor, EntityRules, learn_rules, mask_example
from intentry.errors import BundleError

SHOP = Path(__file__).parents[1] / "data/samples/labelled/rasa"


def examples(**by_intent):
    marked = ((read_markup(line), intent) for intent, lines in by_intent.items() for line in lines)
    return [Example(one.text, intent, annotations=one.annotations) for one, intent in marked]


def extractor(rows=(), **definitions):
    rules = learn_rules(rows, Definitions(**definitions))
    assert EntityRules.from_json(rules.to_json()) == rules
    return EntityExtractor(EntityRules.from_json(rules.to_json()))


def found(extractor, text, intent=None):
    return [(one.entity, one.value) for one in extractor.extract(text, intent)]


@pytest.fixture(scope="module")
def shop():
    reading = read_examples(SHOP)
    return EntityExtractor(learn_rules(reading, reading.definitions))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("my Two Wheeler on friday", [("bike_type", "bicycle"), ("day", "friday")]),
        ("the bottom  bracket, not the chainring", [("part", "bottom  bracket")]),
        ('a new 26" wheel', [("part", "wheel")]),
        ("my e-bike", [("bike_type", "e-bike"), ("drive", "electric")]),
        ("order bk-12345, not BK-1234567", [("order_number", "bk-12345")]),
        ("write to saddle ＠ example.com", [("email", "saddle@example.com")]),
        ("ring +44 20 7946 0958", [("phone-number", "+44 20 7946 0958")]),
        ("card 4111 1111 1111 1111", []),
        ("", []),
    ],
)
def test_the_sample_shop(shop, text, expected):
    assert found(shop, text) == expected


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("2 tubes at $4.50, or -3", [2, 4.5, -3]),
        ("1,250 or 1.250.000 or 2,5 or 1.000,50", [1250, 1250000, 2.5, 1000.5]),
        ("room 007", ["007"]),
        ("at 10:30 on 2026-03-02, v1.2.3, A-12, 3rd", []),
        ("要2个", [2]),
    ],
)
def test_numbers(text, values):
    assert found(extractor(), text) == [("number", value) for value in values]


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(before=st.text(st.sampled_from("🚲İßﬁé\u0301\ud83d \n水")))
def test_offsets_are_in_the_callers_own_text(shop, before):
    text = f"{before} MUDGUARD for BK-12345 to jo@example.com x 2"
    words = [text[one.start : one.end] for one in shop.extract(text)]
    assert words == ["MUDGUARD", "BK-12345", "jo@example.com", "2"]


def test_scripts_without_spaces_and_with_vowel_signs():
    cities = extractor(lookups={"city": {name: name for name in ["北京", "Köln", "दिल"]}})
    assert found(cities, "我要去北京吧 KO\u0308LN दिल्ली") == [
        ("city", "北京"),
        ("city", "KO\u0308LN"),
    ]


def test_the_words_around_choose_the_entity():
    trips = extractor(
        examples(
            go=[
                "from [Leeds](origin) to [York](goal) for [2](guests) people",
                "from [York](origin) to [Hull](goal), staying [3](nights) nights",
            ]
        )
    )
    assert found(trips, "to Leeds from Hull", "go") == [("goal", "Leeds"), ("origin", "Hull")]
    assert found(trips, "5 nights, 4 people", "go") == [
        ("nights", "5"),
        ("number", 5),
        ("guests", "4"),
        ("number", 4),
    ]
    assert found(trips, "6", "go") == [("number", 6)]


def test_roles():
    line = 'from [Leeds]{"entity": "city", "role": "origin"} '
    line += 'to [York]{"entity": "city", "role": "goal"}'
    trips = extractor(examples(go=[line]))
    roles = [one.role for one in trips.extract("York? I go to Leeds from York", "go")]
    assert roles == [None, "goal", "origin"]


def test_an_ordinary_word_is_an_entity_only_where_it_was_marked():
    rows = examples(pick=["take [it](item)"], other=["it rains", "it is late", "is it far"])
    assert found(extractor(rows), "give me it", "pick") == [("item", "it")]
    assert found(extractor(rows), "it broke", "other") == []


def test_patterns_that_would_hang_or_that_re2_lacks():
    patterns = {"slow": ["(a+)+b"], "ahead": [r"x(?=y)"], "accent": [r"caf\u00e9"], "hi": ["hey"]}
    rules = learn_rules(examples(hi=["hey"]), Definitions(patterns=patterns))
    [warning] = rules.warnings
    assert "'ahead' is left out" in warning
    assert found(EntityExtractor(rules), "a" * 5000 + " hey café") == [("accent", "café")]


PRIVATE = examples(
    tell=[
        "write to [jo@example.com](address) about the [chain](part)",
        "my pin is [4921](pin) thanks",
        "card 4111 1111 1111 [1234](last_four)",
        "ask [Jo](person:jo@example.com)",
    ]
)


def test_rules_hold_no_personal_data_but_still_find_it():
    definitions = Definitions(
        {"address": {"jo@example.com": "jo@example.com", "home": "jo@example.com"}},
        {"+44 20 7946 0958": "shop"},
        {"address": [r"jo@example\.com"], "code": ["[0123456789]{3}x"]},
    )
    rules = learn_rules(PRIVATE, definitions)
    assert not any(
        secret in rules.to_json() for secret in ["example", "4921", "1111", '1234"', "7946"]
    )
    assert list(rules.patterns) == ["code"]
    assert found(EntityExtractor(rules), "mia@example.org") == [
        ("address", "mia@example.org"),
        ("email", "mia@example.org"),
    ]


def test_masking_keeps_annotations_in_place():
    masked = mask_example(PRIVATE[0])
    assert masked.text == mask(PRIVATE[0].text)
    assert [masked.text[one.start : one.end] for one in masked.annotations] == ["[email]", "chain"]


def test_rules_depend_on_neither_order_nor_earlier_masking():
    rows = [*read_examples(SHOP), *PRIVATE]
    shuffled = random.Random(0).sample([mask_example(one) for one in rows], len(rows))
    assert learn_rules(shuffled).to_json() == learn_rules(rows).to_json()


def test_damaged_rules():
    with pytest.raises(BundleError, match="damaged"):
        EntityRules.from_json('{"phrases": ')


def test_the_documented_examples(monkeypatch):
    monkeypatch.chdir(root := Path(__file__).parents[2])
    page = (root / "docs/entities.md").read_text().replace("```", "\n")
    test = doctest.DocTestParser().get_doctest(page, {}, "entities.md", None, 0)
    failed, tried = doctest.DocTestRunner().run(test)
    assert tried and not failed

import pytest

from intentry.entities import ButtonPayload, Entity, parse_payload


def test_entities_span_the_whole_object_of_the_callers_text():
    assert parse_payload(
        ' /book_repair{"day": "Monday", "part": ["chain", 2]} thanks'
    ) == ButtonPayload(
        "book_repair",
        1.0,
        (
            Entity("day", "Monday", 13, 52),
            Entity("part", "chain", 13, 52),
            Entity("part", 2, 13, 52),
        ),
    )


@pytest.mark.parametrize(
    ("text", "intent", "confidence"),
    [
        ("/affirm ", "affirm", 1.0),
        ("/faq/hours@0.25", "faq/hours", 0.25),
        ("/affirm@7", "affirm", 1.0),
        ("/affirm@1.2.3", "affirm", 0.0),
        ("/affirm {not json}", "affirm", 1.0),
        ('/affirm{"a": NaN}', "affirm", 1.0),
    ],
)
def test_without_entities(text, intent, confidence):
    assert parse_payload(text) == ButtonPayload(intent, confidence, ())


@pytest.mark.parametrize("text", ["affirm", "1/2 a day", "/", "/ ", '/{"a": 1}', "/etc is full"])
def test_ordinary_text(text):
    assert parse_payload(text, {"affirm"}) is None

"""Vendors' exports. The samples are model-written imitations."""

import shutil
from collections import Counter
from pathlib import Path

import pytest

from intentry.data.readers import read_examples
from intentry.data.records import Annotation
from intentry.data.writers import write_examples
from intentry.errors import InputError, LimitError

SAMPLES = Path(__file__).parent / "samples"
REPAIRS = ["my brakes squeak", "can you fix a puncture"]
HOURS = ["what time do you shut", "open on Sundays?"]
UNUSUAL = {
    "dialogflow_one_intent.json": {"book_repair": REPAIRS},
    "watson_actions.json": {"Book a repair": REPAIRS, "Opening hours": HOURS},
    "rasa_out_of_scope.yml": {
        "book_repair": REPAIRS,
        None: ["who won the match", "how tall is Everest", "wo ist mein Fahrrad"],
    },
}
WITHOUT_LISTS = {
    "dialogflow_intents.json",
    "dialogflow_cx.csv",
    "luis_utterances.json",
    "luis_batch.json",
}
WITHOUT_PATTERNS = {"wit", "snips.json", *WITHOUT_LISTS}


def samples(folder):
    return pytest.mark.parametrize(
        "sample", sorted((SAMPLES / folder).iterdir()), ids=lambda path: path.name
    )


def pairs(path):
    return [(one.text, one.intent) for one in read_examples(path)]


def mentions(example):
    return [(example.text[one.start : one.end], one.entity) for one in example.annotations]


@samples("exports")
@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_export_as_it_is_and_uploaded_without_a_name(sample, packing, tmp_path):
    by_intent = UNUSUAL.get(sample.name, {"book_repair": REPAIRS, "opening_hours": HOURS})
    expected = Counter((text, intent) for intent, texts in by_intent.items() for text in texts)
    path = sample
    if packing:
        path = shutil.make_archive(tmp_path / "export", packing, sample.parent, sample.name)
    if Path(path).is_file():
        assert Counter(pairs(shutil.copy(path, tmp_path / "upload"))) == expected
    assert Counter(pairs(path)) == expected


@samples("annotated")
def test_markup_becomes_annotations_and_definitions(sample):
    reading = read_examples(sample)
    repair, other = reading
    assert (repair.text, repair.intent) == ("fix my stoppers", "book_repair")
    assert mentions(repair) == [("stoppers", "part")]
    assert (other.text, other.intent) == ("who won the match", None)
    defined = reading.definitions
    if sample.name not in WITHOUT_LISTS:
        assert defined.lookups["part"] | defined.synonyms == {
            "brakes": "brakes",
            "stoppers": "brakes",
        }
    if sample.name not in WITHOUT_PATTERNS:
        assert defined.patterns == {"order": ["BK-[0-9]{5}"]}


@samples("templates")
def test_slots_are_filled_with_their_values_in_turn_or_else_their_names(sample):
    first, second = (one for one in read_examples(sample) if one.intent is not None)
    assert (first.text, second.text) == ("fix my brakes", "mend the stoppers by pickup date")
    assert mentions(second) == [("stoppers", "part")]
    assert second.annotations[0].value == "brakes"


def test_all_four_markups_of_rasa():
    found = {one.text: one.annotations for one in read_examples(SAMPLES / "labelled/rasa")}
    assert found["book a service for my pushbike"] == (Annotation(22, 30, "bike_type", "bicycle"),)
    assert found["I'd like my e-bike chain mended on Friday"] == (
        Annotation(12, 18, "bike_type"),
        Annotation(12, 18, "drive", "electric"),
        Annotation(19, 24, "part"),
        Annotation(35, 41, "day"),
    )


def test_responses_of_retrieval_intents():
    buttons = [{"title": "1", "payload": "/book_repair"}]
    assert read_examples(SAMPLES / "annotated/rasa").definitions.responses == {
        "out_of_scope/other": [
            {"text": "I only know about bicycles.", "buttons": buttons},
            {"custom": {"stars": 2, "shown": True}},
        ]
    }


def test_definitions_are_written_back_as_rasa(tmp_path):
    reading = read_examples(SAMPLES / "annotated/rasa")
    with (tmp_path / "nlu.yml").open("w") as file:
        write_examples(file, reading, "rasa", reading.definitions)
    assert read_examples(tmp_path / "nlu.yml").definitions == reading.definitions


def test_endpoints_are_no_data(file):
    endpoints = file("bot/endpoints.yml", "nlu:\n  url: http://localhost:3000\n")
    file("bot/nlu.yml", "nlu:\n- intent: greet\n  examples: |\n    - hi\n")
    assert pairs(endpoints.parent) == [("hi", "greet")]
    with pytest.raises(InputError, match="not Rasa NLU training data"):
        pairs(endpoints)


def test_aliases_cannot_multiply_a_response_without_limit(file):
    aliases = "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(12))
    nlu = "nlu:\n- intent: a/b\n  examples: hi\n"
    with pytest.raises(LimitError, match="aliases"):
        pairs(file("nlu.yml", f"{nlu}k0: &k0 x\n{aliases}responses:\n  utter_a/b: *k12\n"))


def test_lu_labels_inside_labels_roles_and_escapes(file):
    content = (
        "# go\n- to {@trip = {@goal = Leeds} today} \\{sic\\}\n"
        "    - to Leeds {@day=today} \\{sic\\}\n@ ml city hasRoles origin, goal\n"
    )
    [example] = read_examples(file("a.lu", content))
    assert example.text == "to Leeds today {sic}"
    assert mentions(example) == [("Leeds today", "trip"), ("Leeds", "city"), ("today", "day")]
    assert example.annotations[1].role == "goal"


def test_microsoft_counts_an_emoji_twice(file):
    spans = [{"category": "part", "offset": 3, "length": 5}]
    [example] = read_examples(
        file("a.json", [{"text": "🚲 chain", "intent": "a", "entities": spans}])
    )
    assert mentions(example) == [("chain", "part")]


def test_watsons_fallback_action_asks_for_a_person(file):
    name = "fallback_connect_to_agent"
    action = {"action": "fallback", "title": "Fallback", "condition": {"intent": name}}
    intents = [{"intent": name, "examples": [{"text": "a human please"}]}]
    path = file("a.json", {"workspace": {"actions": [action], "intents": intents}})
    assert pairs(path) == [("a human please", name)]


@pytest.mark.parametrize(
    "broken",
    ["botpress/book_repair.json", "dialogflow_inline/intents/book_repair.json"],
)
def test_a_broken_file_of_a_project_is_not_passed_over(broken, tmp_path):
    shutil.copytree(SAMPLES / "exports", tmp_path, dirs_exist_ok=True)
    (tmp_path / broken).write_text('{"name": "book_')
    with pytest.raises(InputError, match=r"book_repair\.json, line 1 is not valid JSON"):
        pairs(tmp_path / broken.partition("/")[0])


def test_a_pattern_that_cannot_be_filled_is_counted():
    summary = read_examples(SAMPLES / "templates/luis.lu").summary()
    assert "Skipped 1 written as a pattern with an open slot (first: luis.lu, line 4)" in summary


@pytest.mark.parametrize("sample", ["rasa.md", "luis.lu", "dialogflow_cx.csv", "rasa/data/nlu.yml"])
@pytest.mark.parametrize("line_end", ["\r", "\r\n"])
def test_line_ends(sample, line_end, file):
    path = SAMPLES / "annotated" / sample
    assert pairs(file("upload", path.read_text().replace("\n", line_end))) == pairs(path)


def test_dialogflow_csv_as_a_spreadsheet_rearranged_it(file):
    content = "Shop intents\n\nphrase;language;intent display name\nhi;en;greet\nhello;;\n"
    assert pairs(file("a.csv", content)) == [("hi", "greet"), ("hello", "greet")]


def test_a_chosen_key_wins_over_a_list_of_utterances(file):
    path = file("a.json", [{"text": "hm", "intent": "None", "entities": [], "gold": "doubt"}])
    assert pairs(path) == [("hm", None)]
    assert [one.intent for one in read_examples(path, intent_column="gold")] == ["doubt"]


def test_alexas_older_list_of_utterances(file):
    lines = "BookRepair fix my {chain|Part}\nBookRepair mend it\nAMAZON.FallbackIntent who won\n"
    assert pairs(file("upload", lines)) == [
        ("fix my chain", "BookRepair"),
        ("mend it", "BookRepair"),
        ("who won", None),
    ]


def test_a_platforms_fallback_is_out_of_scope_in_a_table_too(file):
    table = "query,topIntent\nmend it,repair\nwho won,unresolvedIntent\nhm,nlu_fallback\n"
    assert pairs(file("upload", table)) == [("mend it", "repair"), ("who won", None), ("hm", None)]

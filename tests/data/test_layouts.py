"""Files as people type them and as programs save them."""

import gzip
import json

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from intentry.data.readers import read_examples, read_logs
from intentry.errors import InputError

ROWS = [("yes, please", "agree"), ("fine by me", "agree"), ("see you", "bye")]


def pairs(path, **columns):
    return [(example.text, example.intent) for example in read_examples(path, **columns)]


def texts(path, **columns):
    return [record.text for record in read_logs(path, **columns)]


@pytest.mark.parametrize(
    "content",
    [
        "text,intent\nyes, please,agree\nfine by me,agree\nsee you,bye",
        'Intent, Text\nagree, "yes, please" \nagree, fine by me\nbye, see you\n',
        "Query;all\nExported;today\n\nUSER MESSAGE;Label;\nyes, please;agree;\n;;\n"
        "fine by me;agree;\nsee you;bye;\n",
        'text,intent\r"yes, please",agree\rfine by me,agree\rtext,intent\rsee you,bye\r',
        ',text,label,label_text\n0,"yes, please",0,agree\n1,fine by me,0,agree\n2,see you,1,bye\n',
        'agree,"yes, please"\nagree,fine by me\nbye,see you\n',
        "yes, please,agree\nfine by me,agree\nsee you,bye\n",
        'text\tintent\n"yes, please"\tagree\nfine by me\tagree\nsee you\tbye\n',
        '"text"\t"intent"\n"yes, please"\t"agree"\n"fine by me"\t"agree"\n"see you"\t"bye"\n',
        "text|intent\nyes, please|agree\nfine by me|agree\nsee you|bye\n",
    ],
)
def test_tables(file, content):
    assert pairs(file("data.csv", content)) == ROWS


@pytest.mark.parametrize(
    "document",
    [
        [{"text": text, "intent": intent} for text, intent in ROWS],
        {"data": [{"Utterance": text, "intent": {"name": intent}} for text, intent in ROWS]},
        [list(row) for row in ROWS],
        {"agree": ["yes, please", "fine by me"], "bye": ["see you"]},
        {"intents": [{"tag": intent, "patterns": [text]} for text, intent in ROWS]},
        {
            "intents": [{"intent": i, "examples": [{"text": t}]} for t, i in ROWS],
            "dialog_nodes": [],
        },
        {"rasa_nlu_data": {"common_examples": [{"text": t, "intent": i} for t, i in ROWS]}},
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_json_shapes(file, document, indent):
    assert pairs(file("data.json", json.dumps(document, indent=indent))) == ROWS


def test_json_null_is_out_of_scope_but_a_missing_label_is_not(file):
    lines = '{"text":"a","intent":null}\n{"text":"b"}\n{"text":"c \\ud83d","intent":1.10}\n'
    path = file("data.jsonl", lines)
    assert pairs(path) == [("a", None), ("c \ufffd", "1.10")]
    assert "1 with no intent (first: data.jsonl, line 2)" in read_examples(path).summary()


@pytest.mark.parametrize("as_array", [False, True])
def test_long_json_with_a_field_that_first_appears_late(file, as_array):
    records = [{"text": f"message é {number}"} for number in range(9000)]
    records[-1]["feedback"] = "thumbs_down"
    content = json.dumps(records) if as_array else "\n".join(map(json.dumps, records))
    read = list(read_logs(file("log.json", content)))
    assert [record.text for record in read] == [record["text"] for record in records]
    assert read[-1].thumbs_up is False


def test_chat_transcripts(file):
    turns = [{"role": "user", "content": "hi"}, {"role": "assistant", "content": "hello"}]
    path = file("chats.jsonl", json.dumps({"conversation_id": 7, "messages": turns}))
    assert [(one.text, one.conversation_id) for one in read_logs(path)] == [("hi", "7")]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", 'text\n"hi", I said\n[10:00] a,b\n', ["text", '"hi", I said', "[10:00] a,b"]),
        ("a.txt", "help\nmessage, please\nquestion\n", ["help", "message, please", "question"]),
        ("a.txt", "Time\tMessage\n9:00\thi\n", ["hi"]),
        ("a.csv", "message\nhi, there\n1,000 please\n", ["hi, there", "1,000 please"]),
        ("a.csv", "help\nmessage\nyes, please\n", ["help", "message", "yes, please"]),
        ("a.csv", "id,text\n1,hi\n2,\n3,bye\n", ["hi", "", "bye"]),
        ("a.csv", "sender,text\nuser,hi\nAva,hello\n", ["hi"]),
        ("a.csv", "sender,text\nmia,hi\nbot,hello\n", ["hi"]),
        ("a.csv", 'text,id\n"open late" you said,1\n', ['"open late" you said']),
        ("a.csv", 'text,id\n"two\nlines",1\n', ["two\nlines"]),
        ("a.tsv", 'text\tid\n"hi"\t1\n"open\t2\n26"\t3\n', ['"hi"', '"open', '26"']),
        ("upload", "sorry, question\nhi\n\nmessage\n", ["sorry, question", "hi", "message"]),
        ("a.json", '["hi", "bye"]', ["hi", "bye"]),
        ("a.csv", "", []),
    ],
)
def test_logs(file, name, content, expected):
    assert texts(file(name, content)) == expected


def test_first_row_of_data_that_looks_like_a_header(file):
    rows = [("question", "ask"), ("may I ask something", "ask"), ("bye now", "bye")]
    assert pairs(file("watson.csv", "\n".join(map(",".join, rows)))) == rows


def test_chosen_columns(file):
    path = file("data.csv", "Frage,Notiz,Absicht\nhallo,x,gruss\n")
    assert pairs(path, text_column="frage", intent_column="Absicht") == [("hallo", "gruss")]
    assert texts(file("log.csv", "1,hallo\n2,danke\n"), text_column="2") == ["hallo", "danke"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("text", ["at €20", "don’t go to the café"])
def test_unicode_needs_no_option(file, encoding, text):
    assert texts(file("log.txt", text.encode(encoding))) == [text]


@pytest.mark.parametrize("plain_lines", [0, 9000])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("after", [b"", b"\nthe caf\xc3\xa9\n"])
def test_a_cut_character_is_an_error_that_names_its_place(file, plain_lines, pack, after):
    before = b"a line of nothing but plain letters\n" * plain_lines + "café\ncaf".encode()
    place = f"line {plain_lines + 2} is not text in UTF-8, at byte {len(before) + 1:,} "
    with pytest.raises(InputError, match=place):
        texts(file("log.txt", pack(before + b"\xc3" + after)))


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("windows-1252", "don’t"), ("cp1251", "где заказ"), ("shift_jis", "注文")],
)
def test_a_code_page_is_named_and_never_guessed(file, encoding, text):
    path = file("log.txt", text.encode(encoding))
    assert texts(path, encoding=encoding) == [text]
    with pytest.raises(InputError, match=r"line 1 .*--encoding"):
        texts(path)
    with pytest.raises(InputError, match="'klingon' is no encoding"):
        texts(path, encoding="klingon")


def test_labels_that_differ_only_in_how_an_accent_is_stored_are_one(file):
    path = file("data.csv", "text,intent\na,cafe\u0301\nb,café\nc,Café\n")
    assert [intent for _, intent in pairs(path)] == ["café", "café", "Café"]


def test_workbook_with_notes_merged_cells_and_numbers(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Ask Mia before editing"])
    sheet = book.create_sheet("Phrases")
    for row in [[], ["Intent", "Phrase"], ["agree", "yes"], [None, "sure"], [404, 12.0]]:
        sheet.append(row)
    sheet.append(["agree", "#NAME?"])
    sheet.merge_cells("A3:A4")
    book.save(tmp_path / "bot.xlsx")
    assert pairs(tmp_path / "bot.xlsx") == [("yes", "agree"), ("sure", "agree"), ("12", "404")]
    assert "sheet 'Sheet'" in read_examples(tmp_path / "bot.xlsx").summary()


def test_parquet(tmp_path):
    columns = {"role": ["user", "bot"], "message": ["hi", "hello"], "confidence": [0.5, None]}
    pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "upload")
    assert [(one.text, one.confidence) for one in read_logs(tmp_path / "upload")] == [("hi", 0.5)]


def test_rasa_project_is_read_from_its_data_folder(file):
    nlu = "nlu:\n- intent: {}\n  examples: |\n    - hi\n"
    file("bot/data/nlu/a.yml", nlu.format("greet"))
    file("bot/data/stories.yml", "stories: []")
    file("bot/tests/nlu.yml", nlu.format("held_out"))
    assert pairs(file("bot/domain.yml", "intents: [greet]").parent) == [("hi", "greet")]


def test_further_labels_that_mean_out_of_scope(file):
    path = file("data.csv", "sentence,label\nhi,greet\nlentils,NO_NODES_DETECTED\nhm,other\n")
    assert pairs(path, out_of_scope=["NO_NODES_DETECTED", "other"]) == [
        ("hi", "greet"),
        ("lentils", None),
        ("hm", None),
    ]

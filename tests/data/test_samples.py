"""Every sample reads as its expected rows. The samples are model-written imitations."""

import csv
import gzip
import shutil
from collections import Counter
from pathlib import Path

import pytest

from intentry.data.readers import read_examples, read_logs
from intentry.data.records import LogRecord

SAMPLES = Path(__file__).parent / "samples"
LABELLED = SAMPLES / "labelled"
LOGS = SAMPLES / "logs"
TEXT_FILES = [
    *("plain.csv", "excel_europe.csv", "sentences.tsv", "examples.jsonl", "watson.csv"),
    *("rasa/nlu.yml", "luis.json", "azure_clu.json"),
]
WITH_OUT_OF_SCOPE = {"dialogflow_es", "dialogflow_cx", "luis.json", "azure_clu.json"}
LOG_FILES = ["messages.txt", "conversations.csv", "messages.jsonl", "rasa_tracker.json"]


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def expected(sample):
    rows = Counter(map(tuple, table(LABELLED / "expected.csv")))
    if sample in WITH_OUT_OF_SCOPE:
        lines = (LABELLED / "expected_out_of_scope.txt").read_text().splitlines()
        rows.update((line, None) for line in lines)
    return rows


def rows_of(path):
    return Counter((example.text, example.intent) for example in read_examples(path))


@pytest.mark.parametrize(
    "sample", [*TEXT_FILES, "workbook.xlsx", "rasa", "dialogflow_es", "dialogflow_cx"]
)
def test_labelled_sample_reads_as_examples_and_as_a_log(sample):
    assert rows_of(LABELLED / sample) == expected(sample)
    texts = [example.text for example in read_examples(LABELLED / sample)]
    assert [record.text for record in read_logs(LABELLED / sample)] == texts


@pytest.mark.parametrize("sample", ["rasa", "dialogflow_es", "dialogflow_cx"])
@pytest.mark.parametrize("with_top_folder", [False, True])
def test_zipped_export(sample, with_top_folder, tmp_path):
    place = (LABELLED, sample) if with_top_folder else (LABELLED / sample,)
    assert rows_of(shutil.make_archive(tmp_path / "export", "zip", *place)) == expected(sample)


@pytest.mark.parametrize("sample", TEXT_FILES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_saved_on_windows_and_uploaded_without_a_name(sample, encoding, tmp_path):
    text = (LABELLED / sample).read_text(encoding="utf-8-sig")
    (tmp_path / "upload").write_text(text, encoding=encoding, newline="\r\n")
    assert rows_of(tmp_path / "upload") == expected(sample)


@pytest.mark.parametrize("sample", LOG_FILES)
@pytest.mark.parametrize("name", ["{}", "{}.gz", "upload"])
def test_log_sample(sample, name, tmp_path):
    content = (LOGS / sample).read_bytes()
    path = tmp_path / name.format(sample)
    path.write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    counts = {text: int(count) for text, count in table(LOGS / "expected.csv")}
    assert Counter(record.text for record in read_logs(path)) == counts


def test_log_keeps_what_the_bot_knew_and_accounts_for_skipped_rows():
    reading = read_logs(LOGS / "conversations.csv")
    list(reading)
    assert list(reading)[1] == LogRecord(
        "my gears keep slipping, can someone look?",
        *("2025-03-04T09:00:40Z", "c1", "book_repair", 0.88, True),
    )
    assert reading.summary() == (
        "Read conversations.csv as CSV: 12 messages. "
        "Skipped 10 not from the user (first: conversations.csv, row 3)."
    )


@pytest.mark.parametrize(
    ("sample", "location"),
    [
        ("excel_europe.csv", "excel_europe.csv, row 8"),
        ("rasa", "nlu.yml, line 13"),
        ("dialogflow_es", "intents/007_usersays_en.json, phrase 1"),
    ],
)
def test_examples_know_where_they_came_from(sample, location):
    found = [one.location for one in read_examples(LABELLED / sample) if one.text == "NA"]
    assert found == [location]


@pytest.mark.parametrize("sample", ["dialogflow_es", "dialogflow_cx"])
def test_export_with_only_russian_phrase_files(sample, tmp_path):
    export = shutil.copytree(LABELLED / sample, tmp_path / sample)
    for file in list(export.rglob("*en.json")):
        text = file.read_text(encoding="utf-8").replace('"NA"', '"номера нет"')
        file.with_name(file.name.replace("en.json", "ru.json")).write_text(text, encoding="utf-8")
        file.unlink()
    rows = rows_of(export)
    assert rows.total() == 18
    assert ("номера нет", "007") in rows

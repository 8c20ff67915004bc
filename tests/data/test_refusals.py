"""Bad input gets a message that names the cause."""

import gzip
import io
import tracemalloc
import zipfile

import pytest

from intentry.data import limits
from intentry.data.readers import read_examples, read_logs
from intentry.errors import InputError, LimitError


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


BAD_FILES = [
    ("a.csv", "", "a.csv is empty"),
    ("a.csv", "text,intent\n", "has no examples. It has no rows"),
    ("a.csv", "text,intent\nhi,\n", "no examples. Skipped 1 with no intent"),
    ("a.csv", "id,intent\n1,greet\n", "no text column.*'id', 'intent'.*--text-column"),
    ("a.csv", "foo,bar\nhi there,greet\nhello,greet\n", "no text column.*'foo', 'bar'"),
    ("a.csv", "text,message,intent\na,b,c\n", "more than one column.*'text', 'message'"),
    ("a.csv", "text,predicted_intent\nhi,greet\n", "no intent column.*--intent-column"),
    ("a.csv", "text,intent\nhi,greet\n1,000,pay\n", "row 3 has 3 cells"),
    ("a.csv", 'text,intent\n"hi,greet\nbye,leave\n', "row 2 opens a double quote"),
    ("a.txt", "hi\nbye\n", "has one column"),
    ("a.jsonl", '{"text":"a","intent":"b"}\n{"text":"a",}\n', "line 2 is not valid JSON"),
    ("a.json", '[{"text":"a","intent":"b"},', "ends before its list"),
    ("a.json", '{"luis_schema_version":"7","utterances":[]}', r"\(LUIS\) has no examples"),
    ("a.json", '{"luis_schema_version":"7","utterances":3}', "list of objects"),
    ("a.json", '{"sender_id":"c1","events":[]}', "is a log"),
    ("a.yml", "nlu:\n- intent: a\n\texamples: b", "line 3 is not valid YAML"),
    ("a.yml", "stories: []", "no `nlu` key"),
    ("a.yml", "nlu:\n- intent: a\n  example: |\n    - hi", "line 2 should have `intent` and"),
    ("a.yml", "nlu:\n- regex: a\n  examples: |\n    - b", "has no examples"),
    ("a.zip", zipped({"agent.json": "{}"}), "has no training phrases"),
    ("a.zip", zipped({"notes.md": "hi"}), "holds no export of a bot"),
    ("a.xlsx", zipped({"xl/workbook.xml": "<"}), "not a readable Excel workbook"),
    ("a.xlsx", zipped({"a.csv": "text,intent"})[:30], "damaged"),
    ("a.csv.gz", gzip.compress(b"text,intent\nhi,greet\n")[:-6], "cut short"),
    ("a.parquet", b"PAR1 and no more", "not a readable Parquet file"),
    ("a.xls", b"\xd0\xcf\x11\xe0", "Save it as .xlsx"),
    ("a.csv", bytes(range(256)), "not text"),
]


@pytest.mark.parametrize(("name", "content", "cause"), BAD_FILES, ids=[b[2] for b in BAD_FILES])
def test_bad_file(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read_examples(write(tmp_path / name, content))


def test_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"nowhere\.csv does not exist"):
        read_logs(tmp_path / "nowhere.csv")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "a" * 1_000_001, "line 1 is over the limit of 1,000,000 characters"),
        ("a.jsonl", '{"text":"%s"}' % ("a" * 1_000_001), "over the limit of 1,000,000"),
        ("a.json", "[" * 100_000, "nested past the limit"),
        ("a.yml", "nlu: " + "[" * 101 + "]" * 101, "limit of 100 levels"),
    ],
    ids=["line", "json text", "json depth", "yaml depth"],
)
def test_past_a_limit(tmp_path, name, content, cause):
    with pytest.raises(LimitError, match=cause):
        list(read_logs(write(tmp_path / name, content)))


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped({"log.txt": content})])
def test_unpacked_size_is_limited(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(limits, "_ALWAYS_UNPACKED_BYTES", limits.MEGABYTE)
    with pytest.raises(LimitError, match="unpacks to more than 1 MB"):
        list(read_logs(write(tmp_path / "upload", pack(b"\n" * 2 * limits.MEGABYTE))))


def test_file_size_is_limited(tmp_path):
    with (tmp_path / "log.txt").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)  # sparse: it takes no disk
    with pytest.raises(LimitError, match="4,000 MB"):
        list(read_logs(tmp_path / "log.txt"))


@pytest.mark.parametrize("line", ["{}\n", '{{"text": "{}"}}\n'])
def test_a_log_is_not_held_in_memory(tmp_path, line):
    path = write(tmp_path / "log", line.format("word " * 100) * 20_000)
    tracemalloc.start()
    rows = sum(1 for _ in read_logs(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rows == 20_000
    assert peak < path.stat().st_size / 4

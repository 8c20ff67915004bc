"""Seeded mutations of the samples: every outcome is rows or an InputError."""

import gzip
import io
import json
import os
import random
import shutil
import zipfile
from contextlib import suppress
from pathlib import Path

import pyarrow.csv
import pyarrow.parquet
import pytest

from intentry.data.readers import read_examples, read_logs
from intentry.data.writers import write_examples, write_logs
from intentry.errors import InputError

SAMPLES = Path(__file__).parent / "samples"
ROUNDS = int(os.environ.get("INTENTRY_FUZZ_ROUNDS", "12"))
SPLICES = [
    b"",
    b"\xff",
    b"\0",
    b"\\ud83d",
    b"null",
    b"- ",
    b"{}",
    *(bytes([c]) for c in b'"\n,:[{<&*'),
]
STRANGERS = [None, True, -1, 1e99, "", "\ud83d", "{a|b} @c", [], [None], [[]], ["a"], {}, [{}]]

each_sample = pytest.mark.parametrize(
    "sample",
    sorted(path for path in SAMPLES.glob("*/*") if "expected" not in path.name),
    ids=lambda path: f"{path.parent.name}/{path.name}",
)


def read_and_write(path):
    output = io.TextIOWrapper(io.BytesIO(), "utf-8")
    with suppress(InputError):
        examples = read_examples(path)
        for to in "jsonl", "rasa":
            write_examples(output, examples, to, examples.definitions)
        for one in examples:
            assert all(0 <= span.start < span.end <= len(one.text) for span in one.annotations)
    with suppress(InputError):
        write_logs(output, read_logs(path), "jsonl")


def spliced(content, rng):
    start = rng.randrange(len(content))
    end = start + rng.choice([0, 1, 1, 10, len(content)])
    return content[:start] + rng.choice([*SPLICES, rng.randbytes(end - start)]) + content[end:]


def with_a_stranger(content, rng):
    """Valid JSON in which one value has another type."""
    places, pending = [], [root := [json.loads(content)]]
    while pending:
        parent = pending.pop()
        for key in parent if isinstance(parent, dict) else range(len(parent)):
            places.append((parent, key))
            pending += [parent[key]] if isinstance(parent[key], dict | list) else []
    parent, key = rng.choice(places)
    parent[key] = rng.choice(STRANGERS)
    return json.dumps(root[0]).encode()


@each_sample
def test_damaged_sample(sample, tmp_path):
    rng = random.Random(0)
    copy = Path(
        (shutil.copytree if sample.is_dir() else shutil.copy)(sample, tmp_path / sample.name)
    )
    files = sorted(path for path in tmp_path.rglob("*") if path.is_file())
    for _ in range(ROUNDS):
        file = rng.choice(files)
        content = file.read_bytes()
        mutate = rng.choice([spliced, with_a_stranger]) if file.suffix == ".json" else spliced
        file.write_bytes(mutate(content, rng))
        read_and_write(copy)
        file.write_bytes(content)


@pytest.fixture(params=["zip", "tar", "gztar", "gzip", "parquet", "xlsx"])
def packed(request, tmp_path):
    table = SAMPLES / "logs/conversations.csv"
    if request.param == "gzip":
        return gzip.compress(table.read_bytes(), mtime=0)
    if request.param == "xlsx":
        return (SAMPLES / "labelled/workbook.xlsx").read_bytes()
    if request.param == "parquet":
        pyarrow.parquet.write_table(pyarrow.csv.read_csv(table), tmp_path / "whole")
        return (tmp_path / "whole").read_bytes()
    folder = SAMPLES / "exports/botpress"
    return Path(shutil.make_archive(tmp_path / "whole", request.param, folder)).read_bytes()


def test_damaged_container(packed, file):
    rng = random.Random(0)
    for _ in range(5 * ROUNDS):
        read_and_write(file("upload", spliced(packed, rng)))


def test_damaged_part_of_a_workbook(tmp_path):
    rng = random.Random(0)
    with zipfile.ZipFile(SAMPLES / "labelled/workbook.xlsx") as whole:
        parts = {name: whole.read(name) for name in whole.namelist()}
    for _ in range(3 * ROUNDS):
        damaged = rng.choice(list(parts))
        with zipfile.ZipFile(tmp_path / "upload", "w") as book:
            for name, content in parts.items():
                book.writestr(name, spliced(content, rng) if name == damaged else content)
        read_and_write(tmp_path / "upload")


def test_a_zip_with_ten_bytes_cut_out_is_damaged(tmp_path, file):
    whole = Path(shutil.make_archive(tmp_path / "whole", "zip", SAMPLES / "exports/botpress"))
    content = whole.read_bytes()
    for start in range(10, len(content) - 10, 7):
        with pytest.raises(InputError, match=r"upload\.zip is damaged"):
            read_examples(file("upload.zip", content[:start] + content[start + 10 :]))

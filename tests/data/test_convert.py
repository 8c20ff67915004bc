import csv
import io
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from intentry.data.readers import read_examples, read_logs
from intentry.data.records import Annotation, Example, LogRecord
from intentry.data.writers import write_examples, write_logs

INTENTRY = Path(sys.executable).with_name("intentry")
SUFFIXES = {"jsonl": ".jsonl", "csv": ".csv", "rasa": ".yml"}

AWKWARD = [*"=+-@'\",;|\t\n\r #:\\\x85\u2028\ufeff", "[a](b)", "[a]{b}", "text", "intent", "null"]
pieces = st.sampled_from(AWKWARD) | st.characters(codec="utf-8", exclude_characters="\0")
texts = st.lists(pieces, min_size=1, max_size=8).map("".join).map(str.strip).filter(bool)
examples = st.builds(Example, texts, st.none() | texts)
records = st.builds(
    LogRecord,
    texts,
    *[st.none() | texts] * 3,
    st.none() | st.floats(0, 1),
    st.none() | st.booleans(),
)
seeded = settings(max_examples=80, derandomize=True, deadline=None, database=None)


def written(folder, write, rows, to):
    path = folder.getbasetemp() / f"converted{SUFFIXES[to]}"
    with path.open("w", encoding="utf-8", newline="") as file:
        write(file, rows, to)
    return path


@pytest.mark.parametrize("to", SUFFIXES)
@seeded
@given(rows=st.lists(examples, min_size=1, max_size=5))
@example(rows=[Example("'=1", "-"), Example('a, "b"', "yes"), Example("- [a](b)", "007")])
def test_examples_read_back_the_same(tmp_path_factory, to, rows):
    path = written(tmp_path_factory, write_examples, rows, to)
    assert Counter(read_examples(path)) == Counter(rows)


@pytest.mark.parametrize("to", ["jsonl", "csv"])
@seeded
@given(rows=st.lists(records, max_size=5))
def test_logs_read_back_the_same(tmp_path_factory, to, rows):
    assert list(read_logs(written(tmp_path_factory, write_logs, rows, to))) == rows


def test_formulas_and_scripts_stay_text():
    hostile = ["=1+1", "+1", "-1", "@SUM(A1)", "<script>alert(1)</script>"]
    outputs = {to: io.StringIO() for to in SUFFIXES}
    for to, output in outputs.items():
        write_examples(output, [Example(text, "=label") for text in hostile], to)
    cells = [cell for row in csv.reader(outputs["csv"].getvalue().splitlines()) for cell in row]
    assert "'=1+1" in cells
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)
    assert [
        json.loads(line)["text"] for line in outputs["jsonl"].getvalue().splitlines()
    ] == hostile
    [intent] = yaml.safe_load(outputs["rasa"].getvalue())["nlu"]
    assert intent["examples"].splitlines() == [f"- {text}" for text in hostile]


def test_command_reads_a_pipe_and_says_what_it_read():
    done = subprocess.run(
        [INTENTRY, "convert", "-", "--to", "jsonl"],
        input="text,intent\ncafé,order\nhm,\nlentils,out_of_scope\n".encode(),
        capture_output=True,
        env={"PYTHONIOENCODING": "ascii"},
        check=True,
    )
    assert list(map(json.loads, done.stdout.splitlines())) == [
        {"text": "café", "intent": "order"},
        {"text": "lentils", "intent": None},
    ]
    assert b"1 example of 1 intent and 1 out of scope. Skipped 1 with no intent" in done.stderr


names = st.sampled_from(["part", "a:b", "a)b", "{x}", '"q"', "é"])
details = st.none() | names


@st.composite
def annotated_examples(draw):
    words = draw(
        st.lists(st.sampled_from(["chain", "🚲", '26"', "=1", "a,b"]), min_size=1, max_size=4)
    )
    annotations, start = [], 0
    for word in words:
        for entity in draw(st.lists(names, max_size=2, unique=True)):
            value, role, group = (draw(details) for _ in range(3))
            role = None if role == entity else role
            annotations.append(Annotation(start, start + len(word), entity, value, role, group))
        start += len(word) + 1
    return Example(" ".join(words), "repair", annotations=tuple(annotations))


@pytest.mark.parametrize("to", SUFFIXES)
@seeded
@given(rows=st.lists(annotated_examples(), min_size=1, max_size=3))
def test_annotations_read_back_the_same(tmp_path_factory, to, rows):
    read = read_examples(written(tmp_path_factory, write_examples, rows, to))
    assert [(one.text, one.annotations) for one in read] == [
        (one.text, one.annotations) for one in rows
    ]

import doctest
import re
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

import intentry
from intentry.data.inputs import as_examples, as_records, as_texts

PAGE = Path(__file__).parents[2] / "docs" / "python.md"


def test_the_examples_in_the_docs_run(tmp_path, monkeypatch):
    shutil.copytree(str(files("intentry_cli") / "demo_data"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    source = "\n".join(re.findall(r"```pycon\n(.*?)```", PAGE.read_text(), re.DOTALL))
    examples = doctest.DocTestParser().get_doctest(source, {}, PAGE.name, str(PAGE), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert attempted > 10
    assert failed == 0


def test_classify(bundle_path):
    model = intentry.load(bundle_path)
    [answer] = model.classify(["will it rain tomorrow"], ["book a flight", "weather forecast"])
    assert answer.intent == "weather forecast"


def modules_after(code):
    script = f"import sys; {code}; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    return set(done.stdout.decode().split())


def test_starting_the_command_loads_nothing_heavy():
    heavy = {"numpy", "pydantic", "torch", "bentoml", "onnxruntime", "rich", "yaml", "jinja2"}
    assert not heavy & modules_after("import intentry_cli.main")


def test_every_public_name_loads_and_none_needs_torch():
    loaded = modules_after("from intentry import *")
    assert "intentry.api" in loaded
    assert "torch" not in loaded


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: as_texts("hello"), "Put it in a list"),
        (lambda: list(as_records(["hi", float("nan")])), "message 2, but got nan"),
        (lambda: as_examples([("hi", "greet"), "ok"]), "example 2, but got 'ok'"),
        (lambda: as_examples([("hi", 3)]), "example 1"),
    ],
)
def test_wrong_arguments_name_the_cause(call, cause):
    with pytest.raises(intentry.IntentryError, match=cause):
        call()

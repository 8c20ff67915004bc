"""`intentry train` and `intentry detect` as a user runs them."""

import json
import shutil
import subprocess
import sys

import pytest


def intentry(*arguments):
    command = [sys.executable, "-m", "intentry_cli", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def refusal(*arguments):
    run = intentry(*arguments)
    assert (run.returncode, run.stdout) == (1, "")
    assert "Traceback" not in run.stderr
    return run.stderr


@pytest.fixture
def messages(tmp_path):
    path = tmp_path / "messages.txt"
    path.write_text("where is my parcel\nqzxv wkrt\n€20 off?\n", "utf-8")
    return path


def test_train_then_detect(tmp_path, messages):
    rows = ["where is my order,track", "track my parcel,track", "cancel it,cancel", "stop,cancel"]
    (tmp_path / "bot.csv").write_text("\n".join(["text,intent", *rows]))
    (tmp_path / "log.txt").touch()
    model = tmp_path / "model"
    trained = intentry(
        "train",
        tmp_path / "bot.csv",
        "--logs",
        tmp_path / "log.txt",
        "--out",
        model,
        "--namer",
        "none",
        "--calibration-folds=1",
    )
    assert trained.returncode == 0, trained.stderr
    assert "too little data" in trained.stderr
    results = [json.loads(line) for line in intentry("detect", model, messages).stdout.splitlines()]
    assert [result["text"] for result in results] == messages.read_text("utf-8").splitlines()
    assert [result["intent"] for result in results[:2]] == ["track", None]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("missing.csv", None, "missing.csv"),
        ("empty.csv", "", "empty"),
        ("ids.csv", "id,intent,score\n1,greet,0.5\n2,bye,0.4\n", "--text-column"),
        ("broken.jsonl", '{"text": "hi", "intent": "greet"}\n{"text": \n', "line 2"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_text(content)
    assert cause in refusal("train", tmp_path / name, "--out", tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_a_missing_log_is_refused_before_training(tmp_path):
    message = refusal("train", "--logs", tmp_path / "gone.csv", "--out", tmp_path / "model")
    assert "gone.csv" in message
    assert "Loading" not in message


def newer(path):
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 99}))


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        (
            "encoder.int8.onnx",
            lambda p: p.write_bytes(p.read_bytes()[:999]),
            "encoder.int8.onnx does not match",
        ),
        ("vectors.npz", lambda p: p.unlink(), "vectors.npz is missing"),
        ("manifest.json", lambda p: p.write_text("{"), "not valid JSON"),
        ("manifest.json", lambda p: p.write_text("[]"), "manifest.json is wrong"),
        ("manifest.json", lambda p: p.unlink(), "not a model bundle"),
        ("manifest.json", newer, "format version 99"),
    ],
)
def test_a_damaged_bundle_is_named_with_its_cause(
    small_bundle_path, tmp_path, messages, name, damage, cause
):
    model = shutil.copytree(small_bundle_path, tmp_path / "model")
    damage(model / name)
    assert cause in refusal("detect", model, messages, "--device", "cpu")


def test_detect_refuses_an_empty_file(small_bundle_path, tmp_path):
    (tmp_path / "empty.txt").touch()
    assert "empty" in refusal("detect", small_bundle_path, tmp_path / "empty.txt")

import json

from typer.testing import CliRunner

from intentry_cli.main import app


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_name(bundle_path, tmp_path):
    messages = tmp_path / "messages.txt"
    messages.write_text("do you sell gift cards\ncan I buy a gift card\nI want a gift card\n")
    (name,) = run("name", bundle_path, messages)
    assert name.keys() == {"name", "alternatives", "weak"}
    assert "gift" in name["name"]


def test_classify_takes_options_and_examples(bundle_path, tmp_path):
    messages, examples = tmp_path / "messages.txt", tmp_path / "examples.csv"
    messages.write_text("will it rain today\nmy dog is ill\n")
    examples.write_text("text,intent\nmy cat is sick,vet\n")
    rows = run("classify", bundle_path, messages, "--option", "weather", "--examples", examples)
    assert [(row["text"], row["intent"]) for row in rows] == [
        ("will it rain today", "weather"),
        ("my dog is ill", "vet"),
    ]

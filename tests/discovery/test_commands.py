import csv
import json

import pytest
from typer.testing import CliRunner

from intentry.errors import InputError
from intentry_cli.commands.demo import DEMO_DATA
from intentry_cli.main import app


@pytest.fixture
def discover(small_bundle_path):
    def run(log, out, *options):
        arguments = ["discover", small_bundle_path, log, "--out", out, *options]
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result, json.loads((out / "clusters.json").read_bytes())

    return run


def read_rows(folder):
    with (folder / "assignments.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_writes_a_run(discover, demo_log, tmp_path):
    result, findings = discover(DEMO_DATA / "logs.csv", tmp_path)
    rows, best = read_rows(tmp_path), findings["clusters"][0]
    assert list(rows[0])[:4] == ["text", "status", "intent", "cluster"]
    changed = [r.text for r, row in zip(demo_log, rows, strict=True) if r.text != row["text"]]
    assert changed == ["remove jo.baker@example.com from your mailing list"]
    assert sum(row["cluster"] == best["id"] for row in rows) == best["size"]
    assert result.stdout.startswith(best["id"])
    assert best["id"] in (tmp_path / "report.html").read_text("utf-8")
    assert not any(b"jo.baker" in path.read_bytes() for path in tmp_path.iterdir())
    assert not any(path.stat().st_mode & 0o77 for path in tmp_path.iterdir())


def test_a_rejection_is_passed_from_run_to_run(discover, tmp_path):
    log = DEMO_DATA / "logs.csv"
    first, *others = (one["id"] for one in discover(log, tmp_path)[1]["clusters"])
    discover(log, tmp_path, "--previous", tmp_path, "--reject", first)
    _, findings = discover(log, tmp_path / "next", "--previous", tmp_path)
    assert [one["id"] for one in findings["clusters"]] == others
    assert findings["coverage"]["reasons"]["rejected"] > 0


def test_bad_history_is_named(discover, tmp_path):
    log, out = DEMO_DATA / "logs.csv", tmp_path / "out"
    with pytest.raises(InputError, match="no candidate abc"):
        discover(log, out, "--reject", "abc")
    with pytest.raises(InputError, match="not a discovery run"):
        discover(log, out, "--previous", tmp_path)
    (tmp_path / "history.json").write_text("[{")
    with pytest.raises(InputError, match="damaged"):
        discover(log, out, "--previous", tmp_path)


@pytest.mark.parametrize("lines", [[], ["=SUM(A1)", "<script>alert(1)</script>", "hello"]])
def test_a_tiny_log_succeeds_and_text_stays_text(discover, tmp_path, lines):
    log = tmp_path / "log.txt"
    log.write_text("".join(f"{line}\n" for line in lines))
    result, _ = discover(log, tmp_path)
    assert "too little data" in result.stderr
    texts = [row["text"] for row in read_rows(tmp_path)]
    assert len(texts) == len(lines) and not any(text.startswith("=") for text in texts)

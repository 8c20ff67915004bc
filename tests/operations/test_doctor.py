import os
import subprocess
import sys
from pathlib import Path

import pytest

from intentry.devices import has_gpu
from intentry.errors import SetupError
from intentry_cli.commands.doctor import _run_apart
from intentry_service import doctor
from intentry_service.settings import Settings
from support.server import free_port


def findings(folder, *arguments, **variables):
    command = [Path(sys.executable).with_name("intentry"), "doctor", *arguments]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | variables, capture_output=True, text=True
    )
    assert "Traceback" not in done.stderr
    lines = done.stdout.splitlines()
    return done.returncode, {
        line[9:21].strip(): f"{line[:8].strip()} {line[22:]}" for line in lines
    }


def test_each_part_runs_and_nothing_is_left_behind(bundle_path, tmp_path):
    status, found = findings(tmp_path, bundle_path, "--device", "cpu")
    assert status == 0, found
    for part in ("Detection", "Search", "Naming", "Training"):
        assert found[part].startswith("ok ") and found[part].endswith("on the CPU.")
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(has_gpu(), reason="there is a GPU")
def test_every_fault_is_named_with_its_fix(s3, tmp_path):
    (tmp_path / "intentry-data").touch()
    options = ["--device", "cuda", "--role", "detect"]
    status, found = findings(tmp_path, "typo", *options, INTENTRY_STORAGE_URL="s3://typo/intentry")
    assert status == 1
    assert all(finding.startswith("failed") for finding in found.values()), found
    assert "Check `nvidia-smi`" in found["GPU"]
    assert "Change --data-dir" in found["Data folder"]
    assert "there is no such bucket" in found["Storage"]
    assert "Install the `gpu` extra" in found["Detection"]


def test_a_database_that_is_down_or_damaged_is_named(tmp_path):
    with pytest.raises(SetupError, match=r"does not answer.*Start it"):
        doctor.database(Settings(database_url=f"postgresql://127.0.0.1:{free_port()}/intentry"))
    (tmp_path / "database").mkdir()
    (tmp_path / "database" / "intentry.sqlite").write_text("something else " * 100)
    with pytest.raises(SetupError, match="is damaged"):
        doctor.database(Settings(data_dir=tmp_path))


def test_a_part_that_crashes_does_not_end_the_doctor():
    assert "crashed" in _run_apart(os._exit, 134).text

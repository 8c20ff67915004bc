"""What `intentry serve` says when it cannot start."""

import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from intentry.devices import has_gpu


def refusal(*arguments):
    command = [Path(sys.executable).with_name("intentry"), "serve", *map(str, arguments)]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert ended.returncode == 1
    (line,) = ended.stderr.splitlines()
    return line


def test_a_missing_model(tmp_path):
    assert "There is no model at" in refusal(tmp_path / "nothing")


def test_a_damaged_model(small_bundle_path, tmp_path):
    model = shutil.copytree(small_bundle_path, tmp_path / "model")
    (model / "vectors.npz").write_bytes(b"")
    assert "vectors.npz does not match its checksum" in refusal(model)


def test_a_port_that_is_taken(small_bundle_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in refusal(small_bundle_path, "--port", taken.getsockname()[1])


def test_a_database_url_that_is_none(small_bundle_path, monkeypatch):
    monkeypatch.setenv("INTENTRY_DATABASE_URL", "mysql://127.0.0.1/intentry")
    assert "postgresql://" in refusal(small_bundle_path)


@pytest.mark.skipif(has_gpu(), reason="there is a GPU")
def test_cuda_that_is_not_there(small_bundle_path):
    assert "CUDA was asked for" in refusal(small_bundle_path, "--device", "cuda")

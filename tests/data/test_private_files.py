import os
import stat
import subprocess
import sys

import pytest

from intentry.data.private_files import create_private_folder, make_private, write_private_text


@pytest.fixture(autouse=True)
def open_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_new_folder_is_private_and_one_that_was_there_keeps_its_mode(tmp_path):
    (tmp_path / "shared").mkdir(0o755)
    create_private_folder(tmp_path / "shared")
    create_private_folder(tmp_path / "shared/run")
    assert (mode(tmp_path / "shared"), mode(tmp_path / "shared/run")) == (0o755, 0o700)


def test_a_file_is_private_whether_or_not_it_was_there(tmp_path):
    (tmp_path / "old").write_text("a longer text")
    for name in "old", "new":
        write_private_text(tmp_path / name, "café")
        assert (mode(tmp_path / name), (tmp_path / name).read_text("utf-8")) == (0o600, "café")


def test_a_tree_is_made_private_but_not_what_it_links_to(tmp_path):
    tree, outside = tmp_path / "tree", tmp_path / "weights"
    (tree / "inner").mkdir(parents=True)
    (tree / "inner/examples").touch()
    outside.touch()
    (tree / "soft").symlink_to(outside)
    (tree / "hard").hardlink_to(outside)
    make_private(tree)
    assert [mode(tree / name) for name in ("", "inner", "inner/examples")] == [0o700, 0o700, 0o600]
    assert mode(outside) == 0o666


def test_the_file_that_a_command_is_redirected_to_is_private(tmp_path):
    (tmp_path / "log.txt").write_text("where is my parcel\n")
    with (tmp_path / "out.jsonl").open("w") as out:
        command = [sys.executable, "-m", "intentry_cli", "convert", "--logs", tmp_path / "log.txt"]
        subprocess.run(command, stdout=out, check=True)
    assert mode(tmp_path / "out.jsonl") == 0o600
    assert "parcel" in (tmp_path / "out.jsonl").read_text()

import os
import shutil

import pytest


def program(name, source):
    """The path of a program that a test needs. Without it the test is skipped, but never in CI."""
    path = shutil.which(name)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name}, from {source}")
    return path

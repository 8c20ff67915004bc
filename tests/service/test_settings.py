import re
from pathlib import Path

from intentry_service.settings import Settings


def test_the_manual_lists_exactly_the_settings():
    manual = (Path(__file__).parents[2] / "docs" / "configuration.md").read_text()
    listed = set(re.findall(r"^\| `INTENTRY_(\w+)`", manual, re.MULTILINE))
    assert listed == {name.upper() for name in Settings.model_fields}

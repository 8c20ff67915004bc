"""Keeps spreadsheets from running a CSV cell as a formula, in a way that can be undone."""

import re

# Text that already has apostrophes before the sign gets one more, so that reading is exact.
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


def defuse(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def restore(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell

"""What masking finds, and what it leaves in its place."""

import re
from typing import NamedTuple

KINDS = ("email", "phone", "card", "account", "secret", "id", "birthdate")
OWN_PREFIX = "masked:"  # tells a bot's own placeholders from what users put in brackets
OWN_NAME = r"[a-z][a-z0-9_]{0,31}"

PLACEHOLDER = re.compile(rf"\[(?:{'|'.join(KINDS)}|{OWN_PREFIX}{OWN_NAME})\]")


class PersonalSpan(NamedTuple):
    """`text[start:end]` is personal data, and `[kind]` is its placeholder."""

    start: int
    end: int
    kind: str

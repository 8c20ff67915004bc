"""Chooses the encoder that can read a bot's text.

With examples in a language of the Latin script, the English encoder is as accurate as the
multilingual one, and twice as fast. It cannot read other scripts.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from intentry.data.records import Example
from intentry.data.scripts import LATIN, script_of
from intentry_training.settings import AUTO, DEFAULT_ENCODER, MULTILINGUAL_ENCODER

# The share in other scripts from which they are a language of the bot's, and no stray messages.
_OF_EXAMPLES, _OF_LOG = 0.05, 0.15


class EncoderChoice(NamedTuple):
    name: str
    reason: str | None = None  # None if the user chose it


def choose_encoder(
    asked: str, examples: Sequence[Example], log: Sequence[str] = (), earlier: str | None = None
) -> EncoderChoice:
    """earlier: the encoder of the model before, whose log this training may not have."""
    if asked != AUTO:
        return EncoderChoice(asked)
    in_scope = [one.text for one in examples if one.intent]
    for part, texts, least in (("examples", in_scope, _OF_EXAMPLES), ("log", log, _OF_LOG)):
        scripts = Counter(filter(None, map(script_of, texts)))
        total, _ = scripts.total(), scripts.pop(LATIN, 0)
        if scripts and (share := scripts.total() / total) >= least:
            names = " or ".join(name for name, _ in scripts.most_common(3))
            reason = f"{share:.0%} of the messages in the {part} are in {names} script"
            return EncoderChoice(MULTILINGUAL_ENCODER, reason)
    if earlier == MULTILINGUAL_ENCODER:
        return EncoderChoice(earlier, "the model before this one has it")
    return EncoderChoice(DEFAULT_ENCODER, "nearly all of the text is in Latin script")

"""Gen-PINT's instructions (Zhang et al. 2024, section 3.1 and appendix D), for tuning and serving.

Tuning draws one paraphrase of a task's definition for each sample; serving uses the first.
They are short because FlanT5's time grows with every token.
"""

from collections.abc import Sequence

from intentry.data.records import Example

CHOOSE = (
    "Which intent fits the message?",
    "Pick the intent of the last message.",
    "Choose the option that the message is about.",
    "What does the writer want? Answer with one option.",
    "Label the message with its topic or purpose.",
    "Sort the message into one of these categories.",
)
NAME_ONE = (
    "Name the intent of this message.",
    "Give this message a short, specific label.",
    "In a few words, what is this message about?",
)
NAME_SET = (
    "Name the intent that these messages share.",
    "Give these messages one short, specific label.",
    "In a few words, what are all these messages about?",
)

_QUERY_CHARACTERS = 400
_EXAMPLE_CHARACTERS = 160


def choice_prompt(
    text: str, options: Sequence[str], demonstrations: Sequence[Example] = (), paraphrase: int = 0
) -> str:
    """Task definition, output space, demonstrations and query. The answer is one of `options`."""
    return " ".join(
        [
            CHOOSE[paraphrase % len(CHOOSE)],
            f"Options: {', '.join(options)}.",
            *(
                f"Message: {_clip(shown.text, _EXAMPLE_CHARACTERS)} Intent: {shown.intent}."
                for shown in demonstrations
            ),
            f"Message: {_clip(text, _QUERY_CHARACTERS)} Intent:",
        ]
    )


def naming_prompt(texts: Sequence[str], paraphrase: int = 0) -> str:
    """The instance-level instruction for one message, and the set-level one for several."""
    definitions = NAME_SET if len(texts) > 1 else NAME_ONE
    length = _EXAMPLE_CHARACTERS if len(texts) > 1 else _QUERY_CHARACTERS
    messages = " | ".join(_clip(text, length) for text in texts)
    return f"{definitions[paraphrase % len(definitions)]} {messages} Intent:"


def _clip(text: str, characters: int) -> str:
    return " ".join(text[:characters].split())

"""Writes Rasa's NLU training data in YAML."""

from collections.abc import Iterable
from typing import TextIO

import yaml

from intentry.data.definitions import Definitions
from intentry.data.importers.exports.rasa import LITERAL
from intentry.data.importers.exports.rasa_markup import MARKUP, read_markup, write_markup
from intentry.data.records import OUT_OF_SCOPE, Example


def write_rasa(file: TextIO, examples: Iterable[Example], definitions: Definitions) -> None:
    blocks: dict[tuple[str, str], list[tuple[str, bool]]] = {}

    def add(kind: str, name: str, text: str, literal: bool = False) -> None:
        blocks.setdefault((kind, name), []).append((text, literal))

    for example in examples:
        add("intent", example.intent or OUT_OF_SCOPE, *_line(example))
    synonyms = {
        words: value
        for lookup in definitions.lookups.values()
        for words, value in lookup.items()
        if words != value
    }
    for words, value in (synonyms | definitions.synonyms).items():
        add("synonym", value, words)
    for entity, lookup in definitions.lookups.items():
        for words in lookup:
            add("lookup", entity, words)
    for entity, patterns in definitions.patterns.items():
        for pattern in patterns:
            add("regex", entity, pattern)

    file.write('version: "3.1"\n\nnlu:\n' if blocks else 'version: "3.1"\n\nnlu: []\n')
    for (kind, name), texts in blocks.items():
        file.write(f"- {kind}: {_quoted(name)}\n")
        if all(text.isprintable() and not literal for text, literal in texts):
            file.write("  examples: |\n")
            file.writelines(f"    - {text}\n" for text, _ in texts)
        elif kind != "intent":  # Rasa takes these only as one text
            lines = "".join(f"- {' '.join(text.splitlines())}\n" for text, _ in texts)
            file.write(f"  examples: {_quoted(lines)}\n")
        else:
            file.write("  examples:\n")
            for text, literal in texts:
                file.write(f"  - text: {_quoted(text)}\n")
                file.write(f"    metadata:\n      {LITERAL}: true\n" if literal else "")
    if definitions.responses:
        responses = {f"utter_{name}": one for name, one in definitions.responses.items()}
        file.write("\n")
        yaml.safe_dump({"responses": responses}, file, allow_unicode=True, sort_keys=False)


def _line(example: Example) -> tuple[str, bool]:
    """The example as written, and whether it has to be taken literally."""
    if example.annotations and read_markup(line := write_markup(example)).text == example.text:
        return line, False
    return example.text, bool(MARKUP.search(example.text))


def _quoted(text: str) -> str:
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=float("inf")).strip()

"""Rasa's NLU training data in YAML, read and written."""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

import yaml

from intentry.data import limits
from intentry.data.files.sources import Source
from intentry.data.records import OUT_OF_SCOPE, Example
from intentry.data.tables.table import Table
from intentry.errors import InputError, LimitError

NLU_KEY = re.compile(r"""^["']?nlu["']?[ \t]*:""", re.MULTILINE)

_ENTITY = re.compile(
    r"""\[ ([^\[\]]++) \]
    (?: \( [^():]++ (?: :[^()]++ )? \)              # (entity) or (entity:value)
      | \{ [^{}]++ \}                               # {"entity": ...}
      | \[ \s*+ (?: \{ [^{}]++ \} [\s,]*+ )++ \]    # [{"entity": ...}, ...]
    )""",
    re.VERBOSE,
)
# Rasa has no way to escape its markup, so text that looks like it is written with this metadata.
_LITERAL = "literal_text"


def rasa_table(source: Source, text: str) -> Table:
    rows = (row for document in _parse(text, source.name) for row in _rows(document, source.name))
    return Table("Rasa YAML", source.name, "line", rows)


def write_rasa(file: TextIO, examples: Iterable[Example]) -> None:
    by_intent: dict[str, list[str]] = {}
    for example in examples:
        by_intent.setdefault(example.intent or OUT_OF_SCOPE, []).append(example.text)
    file.write('version: "3.1"\n\nnlu:\n' if by_intent else 'version: "3.1"\n\nnlu: []\n')
    for intent, texts in by_intent.items():
        file.write(f"- intent: {_quoted(intent)}\n")
        if all(text.isprintable() and not _ENTITY.search(text) for text in texts):
            file.write("  examples: |\n")
            file.writelines(f"    - {text}\n" for text in texts)
            continue
        file.write("  examples:\n")
        for text in texts:
            file.write(f"  - text: {_quoted(text)}\n")
            if _ENTITY.search(text):
                file.write(f"    metadata:\n      {_LITERAL}: true\n")


def _quoted(text: str) -> str:
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=float("inf")).strip()


def _parse(text: str, file: str) -> list[yaml.Node]:
    """Nodes rather than values: they know their line, and `yes` and `007` stay text."""
    try:
        depth = 0  # checked first, because building the nodes recurses in C
        for event in yaml.parse(text, yaml.CBaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > limits.MAX_YAML_DEPTH:
                raise LimitError(
                    f"{file} is nested past the limit of {limits.MAX_YAML_DEPTH} levels."
                )
        return [node for node in yaml.compose_all(text, yaml.CBaseLoader) if node.value]
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{file}{line} is not valid YAML: {error.problem}.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{file} is not valid YAML: {str(error).splitlines()[0]}.") from None


def _rows(document: yaml.Node, file: str) -> Iterator[tuple[int, tuple[str, str]]]:
    top = _fields(document, file)
    if "nlu" not in top:
        raise InputError(f"{file} has no `nlu` key, so it is not Rasa NLU training data.")
    for item in _items(top["nlu"], file, "a list of intents"):
        fields = _fields(item, file)
        if fields.keys() & {"synonym", "regex", "lookup"}:
            continue
        if not {"intent", "examples"} <= fields.keys():
            raise _unexpected(item, file, "`intent` and `examples`")
        intent = _text(fields["intent"], file)
        for line, text in _examples(fields["examples"], file):
            yield line, (text, intent)


def _examples(node: yaml.Node, file: str) -> Iterator[tuple[int, str]]:
    if isinstance(node, yaml.ScalarNode):
        if node.style == ">":
            raise _unexpected(node, file, "`examples: |`, since `>` joins the lines")
        first = _line(node) + (node.style == "|")
        for line, text in enumerate(node.value.split("\n"), first):
            if (text := text.strip()) and not text.startswith("#"):
                yield line, _ENTITY.sub(r"\1", text.removeprefix("-"))
        return
    for item in _items(node, file, "a list of examples"):
        fields = _fields(item, file)
        text = _text(fields.get("text", item), file)
        literal = _LITERAL in _fields(fields.get("metadata"), file)
        yield _line(item), text if literal else _ENTITY.sub(r"\1", text)


def _fields(node: yaml.Node | None, file: str) -> dict[str, yaml.Node]:
    fields: dict[str, yaml.Node] = {}
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        if _text(key, file) in fields:
            raise InputError(f"{file}, line {_line(key)} repeats the key `{key.value}`.")
        fields[key.value] = value
    return fields


def _items(node: yaml.Node, file: str, expected: str) -> list[yaml.Node]:
    if not isinstance(node, yaml.SequenceNode) and node.value:
        raise _unexpected(node, file, expected)
    return node.value or []


def _text(node: yaml.Node, file: str) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise _unexpected(node, file, "text; put quotes around text that holds a colon or brackets")
    return node.value


def _line(node: yaml.Node) -> int:
    return node.start_mark.line + 1


def _unexpected(node: yaml.Node, file: str, expected: str) -> InputError:
    return InputError(f"{file}, line {_line(node)} should have {expected}.")

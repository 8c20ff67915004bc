"""Rasa's NLU training data: YAML, and the Markdown and JSON of its older versions."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from intentry.data.annotations import with_spans
from intentry.data.definitions import Definitions
from intentry.data.files.documents import Document
from intentry.data.files.yaml_nodes import YamlFile, line_of
from intentry.data.importers.exports.rasa_markup import read_markup
from intentry.data.importers.interface import Importer, examples_table, list_at, objects, text_at
from intentry.data.tables.table import Table
from intentry.errors import InputError

# Rasa has no way to escape its markup, so text that looks like it is written with this metadata.
LITERAL = "literal_text"

_YAML_SUFFIXES = (".yml", ".yaml")
# In endpoints.yml, `nlu` holds a server's address: it is followed by a key, not by a list.
_NLU_KEY = re.compile(r"""^["']?nlu["']?[ \t]*:(?!(?:\s|#.*+)*+\w+[ \t]*:)""", re.MULTILINE)
_RESPONSES_KEY = re.compile(r"""^["']?responses["']?[ \t]*:""", re.MULTILINE)
_HEADING = re.compile(r"^[ \t]*##[ \t]*(intent|synonym|regex|lookup)[ \t]*:(.+)", re.I | re.M)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_DEFINING = ("synonym", "regex", "lookup")

Rows = Iterator[tuple[int, tuple[Any, str | None]]]


def _is_yaml(file: Document) -> bool:
    if file.suffix in _YAML_SUFFIXES:
        return bool(_NLU_KEY.search(file.whole_text()))
    return file.may_be() and bool(_NLU_KEY.search(file.start))


def _is_markdown(file: Document) -> bool:
    is_readme = file.path.stem.lower() == "readme"  # which often quotes the training data
    return file.may_be(".md") and not is_readme and bool(_HEADING.search(file.start))


def _is_json(file: Document) -> bool:
    return file.is_json and '"rasa_nlu_data"' in file.start and file.has("rasa_nlu_data")


def _recognises(file: Document) -> bool:
    return _is_yaml(file) or _is_markdown(file) or _is_json(file)


def _read(files: list[Document], definitions: Definitions) -> Iterator[Table]:
    """As Rasa does, train on data/ if there is one: tests/ may hold NLU examples too."""
    nlu = list(filter(_recognises, files))
    for file in [file for file in nlu if "data" in file.path.parts[:2]] or nlu:
        if _is_json(file):
            yield examples_table("Rasa JSON", file, _json_rows(file, definitions))
        elif _is_yaml(file):
            yield Table("Rasa YAML", file.name, "line", _yaml_rows(YamlFile(file), definitions))
        else:
            yield Table("Rasa Markdown", file.name, "line", _markdown_rows(file, definitions))
    for file in files:
        is_yaml = file.suffix in _YAML_SUFFIXES or _is_yaml(file)
        if is_yaml and "tests" not in file.path.parts and _RESPONSES_KEY.search(file.whole_text()):
            _add_responses(YamlFile(file), definitions)


def _define(kind: str, name: str, line: str, definitions: Definitions) -> None:
    if kind == "synonym":
        definitions.add_synonym(line, name)
    elif kind == "regex":
        definitions.add_pattern(name, line)
    else:
        definitions.add_value(name, line)


def _yaml_rows(file: YamlFile, definitions: Definitions) -> Rows:
    for document in file.documents:
        for item in file.items(file.fields(document).get("nlu"), "a list of intents"):
            fields = file.fields(item)
            if kind := next((kind for kind in _DEFINING if kind in fields), None):
                for _, text, _ in _examples(file, fields.get("examples")):
                    _define(kind, file.text(fields[kind]), text, definitions)
                continue
            is_empty = fields.keys() <= {"intent", "metadata"}
            if "intent" not in fields or not ("examples" in fields or is_empty):
                raise file.unexpected(item, "`intent` and `examples`")
            intent = file.text(fields["intent"])
            for line, text, literal in _examples(file, fields.get("examples")):
                yield line, (text if literal else read_markup(text), intent)


def _examples(file: YamlFile, node: yaml.Node | None) -> Iterator[tuple[int, str, bool]]:
    """Each example's line and text, and whether the text is to be taken as it stands."""
    if isinstance(node, yaml.ScalarNode):
        if node.style == ">":
            raise file.unexpected(node, "`examples: |`, since `>` joins the lines")
        for line, text in enumerate(
            file.text(node).split("\n"), line_of(node) + (node.style == "|")
        ):
            if (text := text.strip()) and not text.startswith("#"):
                yield line, text.removeprefix("-"), False
        return
    for item in file.items(node, "a list of examples"):
        fields = file.fields(item)
        literal = LITERAL in file.fields(fields.get("metadata"))
        yield line_of(item), file.text(fields.get("text", item)), literal


def _add_responses(file: YamlFile, definitions: Definitions) -> None:
    """The response `utter_faq/hours` belongs to the retrieval intent `faq/hours`."""
    for document in file.documents:
        for name, node in file.fields(file.fields(document).get("responses")).items():
            if "/" in name:
                variations = file.items(node, "a list of responses")
                definitions.responses[name.removeprefix("utter_")] = list(
                    map(file.value, variations)
                )


def _markdown_rows(file: Document, definitions: Definitions) -> Rows:
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), file.whole_text())
    kind = name = ""
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.startswith("##"):
            heading = _HEADING.match(line)
            kind, name = (heading[1].lower(), heading[2].strip()) if heading else ("", "")
        elif line.startswith(("-", "*", "+")) and kind == "intent":
            yield number, (read_markup(line[1:]), name)
        elif line.startswith(("-", "*", "+")) and kind:
            _define(kind, name, line[1:], definitions)


def _json_rows(file: Document, definitions: Definitions) -> Iterator[tuple[Any, str | None]]:
    data = file.object().get("rasa_nlu_data")
    for key in ("common_examples", "intent_examples", "entity_examples"):
        for one in objects(data, key, file):
            yield with_spans(one.get("text"), one.get("entities")), text_at(one, "intent")
    for one in list_at(data, "entity_synonyms"):
        for words in list_at(one, "synonyms"):
            definitions.add_synonym(words, text_at(one, "value"))
    for one in list_at(data, "regex_features"):
        definitions.add_pattern(text_at(one, "name"), text_at(one, "pattern"))
    for one in list_at(data, "lookup_tables"):
        for words in list_at(one, "elements"):
            definitions.add_value(text_at(one, "name"), words)


def not_training_data(file: Document) -> InputError:
    """The error for a YAML file that no importer knows."""
    YamlFile(file)  # whose own error says more
    return InputError(
        f"{file.name} has no `nlu` key with a list of intents, so it is not Rasa NLU training "
        "data. Give the project's folder, or its data/nlu.yml."
    )


IMPORTER = Importer(_recognises, _read, project=True)

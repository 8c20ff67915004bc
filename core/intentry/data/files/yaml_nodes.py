"""YAML as nodes rather than values: they know their line, and `yes` and `007` stay text."""

import json
import re
from typing import Any

import yaml

from intentry.data import limits
from intentry.data.files.sources import Source
from intentry.errors import InputError, LimitError

_JSON_LITERAL = re.compile(r"true|false|null|-?(?:0|[1-9]\d{0,14})(?:\.\d+)?", re.ASCII)


class YamlFile:
    def __init__(self, source: Source) -> None:
        self.name = source.name
        text = source.whole_text()
        self._values_left = 100 * len(text)  # aliases can stand for far more than the file holds
        try:
            depth = 0  # checked first, because building the nodes recurses in C
            for event in yaml.parse(text, yaml.CBaseLoader):
                depth += isinstance(event, yaml.CollectionStartEvent)
                depth -= isinstance(event, yaml.CollectionEndEvent)
                self._check_depth(depth)
            nodes = yaml.compose_all(text, yaml.CBaseLoader)
            self.documents: list[yaml.Node] = [node for node in nodes if node.value]
        except yaml.MarkedYAMLError as error:
            line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
            raise InputError(f"{self.name}{line} is not valid YAML: {error.problem}.") from None
        except (yaml.YAMLError, ValueError) as error:
            cause = str(error).splitlines()[0]
            raise InputError(f"{self.name} is not valid YAML: {cause}.") from None

    def fields(self, node: yaml.Node | None) -> dict[str, yaml.Node]:
        """The entries of a mapping; anything else has none."""
        fields: dict[str, yaml.Node] = {}
        for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
            if self.text(key) in fields:
                raise InputError(f"{self.name}, line {line_of(key)} repeats the key `{key.value}`.")
            fields[key.value] = value
        return fields

    def items(self, node: yaml.Node | None, expected: str) -> list[yaml.Node]:
        if node is None or not node.value:
            return []
        if not isinstance(node, yaml.SequenceNode):
            raise self.unexpected(node, expected)
        return node.value

    def text(self, node: yaml.Node) -> str:
        if not isinstance(node, yaml.ScalarNode):
            raise self.unexpected(
                node, "text; put quotes around text that holds a colon or brackets"
            )
        self._count(len(node.value))
        return node.value

    def value(self, node: yaml.Node, depth: int = 0) -> Any:
        """The node as JSON would hold it."""
        self._check_depth(depth)
        self._count(1)
        if isinstance(node, yaml.MappingNode):
            return {key: self.value(one, depth + 1) for key, one in self.fields(node).items()}
        if isinstance(node, yaml.ScalarNode):
            text = self.text(node)
            return json.loads(text) if not node.style and _JSON_LITERAL.fullmatch(text) else text
        return [self.value(one, depth + 1) for one in node.value]

    def unexpected(self, node: yaml.Node, expected: str) -> InputError:
        return InputError(f"{self.name}, line {line_of(node)} should have {expected}.")

    def _count(self, size: int) -> None:
        self._values_left -= size
        if self._values_left < 0:
            raise LimitError(f"{self.name} has aliases past the limit of 100 times its size.")

    def _check_depth(self, depth: int) -> None:
        if depth > limits.MAX_YAML_DEPTH:
            raise LimitError(
                f"{self.name} is nested past the limit of {limits.MAX_YAML_DEPTH} levels."
            )


def line_of(node: yaml.Node) -> int:
    return node.start_mark.line + 1

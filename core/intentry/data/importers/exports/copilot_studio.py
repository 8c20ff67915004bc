"""Copilot Studio's topics in YAML, whose trigger phrases are the examples."""

import re
from collections.abc import Iterator

from intentry.data.definitions import Definitions
from intentry.data.files.documents import Document
from intentry.data.files.yaml_nodes import YamlFile, line_of
from intentry.data.importers.interface import Importer
from intentry.data.tables.table import Table

_KIND = re.compile(r"^kind:[ \t]*AdaptiveDialog\b", re.MULTILINE)


def _recognises(file: Document) -> bool:
    in_solution = file.path.name == "data"
    return (file.may_be(".yml", ".yaml") or in_solution) and bool(_KIND.search(file.start))


def _read(files: list[Document], _: Definitions) -> Iterator[Table]:
    for file in filter(_recognises, files):
        topic = YamlFile(file)
        # Without a display name, the name is in the path: Hours.mcs.yml, or bot.topic.Hours/data.
        name = file.path.name.partition(".")[0]
        name = file.path.parent.name.rpartition(".")[2] or name if name == "data" else name
        for document in topic.documents:
            trigger = topic.fields(topic.fields(document).get("beginDialog"))
            intent = topic.fields(trigger.get("intent"))
            label = topic.text(intent["displayName"]) if "displayName" in intent else name
            phrases = topic.items(intent.get("triggerQueries"), "a list of phrases")
            rows = [(line_of(phrase), (topic.text(phrase), label)) for phrase in phrases]
            yield Table("Copilot Studio", file.name, "line", rows)


IMPORTER = Importer(_recognises, _read, project=True)

"""A corpus of NLP.js."""

from collections.abc import Iterator

from intentry.data.definitions import Definitions
from intentry.data.files.documents import Document
from intentry.data.importers.interface import Importer, examples_table, list_at, objects, text_at
from intentry.data.tables.table import Table


def _read(files: list[Document], _: Definitions) -> Iterator[Table]:
    for file in files:
        rows = [
            (text, None if (name := text_at(intent, "intent")) == "None" else name)
            for intent in objects(file.object(), "data", file)
            for text in list_at(intent, "utterances")
        ]
        yield examples_table("NLP.js", file, rows)


IMPORTER = Importer(lambda file: file.has("locale", "data.intent", "data.utterances"), _read)

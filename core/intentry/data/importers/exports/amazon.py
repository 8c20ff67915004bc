"""Amazon Lex, versions 1 and 2, QnABot, and Alexa's interaction models."""

import re
from collections.abc import Iterator
from typing import Any

from intentry.data.annotations import AnnotatedText, marked, unmarked
from intentry.data.definitions import Definitions
from intentry.data.files.documents import Document
from intentry.data.importers.interface import (
    Importer,
    at,
    examples_table,
    list_at,
    objects,
    text_at,
)
from intentry.data.importers.templates import SlotFiller
from intentry.data.tables.table import Table

_SLOT = re.compile(r"\{(?:(?P<words>[^{}|]*+)\|)?(?P<slot>[^{}|]++)\}")
_FROM_CONTEXT = re.compile(r"\[[\w-]++\.([\w-]++)\]")
_FALLBACK = "AMAZON.FallbackIntent"
_ALEXA_MODELS = ("interactionModel.languageModel", "languageModel")

Rows = Iterator[tuple[AnnotatedText, str | None]]


def template_rows(intent: dict[str, Any], slots: list[Any], filler: SlotFiller) -> Rows:
    kinds = {
        text_at(one, "name"): text_at(one, "slotTypeName", "slotType", "type") for one in slots
    }

    def fill(found: re.Match[str]) -> AnnotatedText:
        slot = found["slot"].strip()
        if found["words"]:
            return marked(found["words"].strip(), slot)
        return filler.fill(slot, kinds.get(slot, slot))

    name = text_at(intent, "name", "intentName")
    is_fallback = _FALLBACK in (name, intent.get("parentIntentSignature"))
    for sample in list_at(intent, "sampleUtterances") or list_at(intent, "samples"):
        text = sample if isinstance(sample, str) else text_at(sample, "utterance")
        yield unmarked(_FROM_CONTEXT.sub(r"{\1}", text), _SLOT, fill), None if is_fallback else name


def _table(format: str, file: Document, intents: list[Any], definitions: Definitions) -> Table:
    filler = SlotFiller(definitions)
    rows = (row for one in intents for row in template_rows(one, list_at(one, "slots"), filler))
    return examples_table(format, file, rows)


def _read_lex_1(files: list[Document], definitions: Definitions) -> Iterator[Table]:
    for file in files:
        document = file.object()
        resource = document.get("resource", document)
        intents = objects(resource, "intents", file) or [resource]
        for owner in [resource, *intents]:
            for kind in list_at(owner, "slotTypes"):
                name = at(kind, "name")
                for one in list_at(kind, "enumerationValues"):
                    definitions.add_value(name, at(one, "value"), list_at(one, "synonyms"))
                for one in list_at(kind, "slotTypeConfigurations"):
                    definitions.add_pattern(name, at(one, "regexConfiguration.pattern"))
        yield _table("Amazon Lex", file, intents, definitions)


def _read_lex_2(files: list[Document], definitions: Definitions) -> Iterator[Table]:
    """Each locale has its own slot types, so its templates are filled in its own language."""
    locales: dict[str, Definitions] = {}
    slots: dict[str, list[Any]] = {}
    for file in files:
        if file.path.name == "SlotType.json":
            locale = locales.setdefault(file.name.rpartition("SlotTypes/")[0], Definitions())
            _add_slot_type(kind := file.object(), locale)
            _add_slot_type(kind, definitions)
        elif file.path.name == "Slot.json":
            slots.setdefault(file.name.rpartition("Slots/")[0], []).append(file.object())
    fillers = {name: SlotFiller(locale) for name, locale in locales.items()}
    for file in files:
        if file.path.name == "Intent.json":
            filler = fillers.get(file.name.rpartition("Intents/")[0]) or SlotFiller(Definitions())
            own_slots = slots.get(file.name.removesuffix("Intent.json"), [])
            yield examples_table(
                "Amazon Lex", file, template_rows(file.object(), own_slots, filler)
            )


def _add_slot_type(kind: dict[str, Any], definitions: Definitions) -> None:
    name = kind.get("name")
    for one in list_at(kind, "slotTypeValues"):
        synonyms = (at(synonym, "value") for synonym in list_at(one, "synonyms"))
        definitions.add_value(name, at(one, "sampleValue.value"), synonyms)
    definitions.add_pattern(name, at(kind, "valueSelectionSetting.regexFilter.pattern"))


def _is_alexa(file: Document) -> bool:
    return file.has_any(*(f"{model}.intents" for model in _ALEXA_MODELS)) or file.has(
        "intents.name", "intents.samples"
    )


def _read_alexa(files: list[Document], definitions: Definitions) -> Iterator[Table]:
    for file in filter(_is_alexa, files):
        document = file.object()
        model = next(filter(None, (at(document, path) for path in _ALEXA_MODELS)), document)
        locale = Definitions()
        for kind in list_at(model, "types"):
            for one in list_at(kind, "values"):
                for into in locale, definitions:
                    into.add_value(
                        at(kind, "name"), at(one, "name.value"), list_at(one, "name.synonyms")
                    )
        yield _table("Alexa", file, objects(model, "intents", file), locale)


def _read_qna_bot(files: list[Document], _: Definitions) -> Iterator[Table]:
    for file in files:
        items = objects(file.object(), "qna", file)
        rows = ((text, text_at(item, "qid")) for item in items for text in list_at(item, "q"))
        yield examples_table("QnABot", file, rows)


QNA_BOT = Importer(lambda file: file.has("qna.qid"), _read_qna_bot)
LEX_1 = Importer(
    lambda file: (
        file.has("metadata.importType", "resource")
        or file.has_any("sampleUtterances", "intents.sampleUtterances", "resource.intents")
    ),
    _read_lex_1,
)
LEX_2 = Importer(
    lambda file: file.path.name == "Intent.json" and file.has("sampleUtterances"),
    _read_lex_2,
    project=True,
)
ALEXA = Importer(_is_alexa, _read_alexa, project=True)

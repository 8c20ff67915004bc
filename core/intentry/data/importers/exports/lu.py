"""The .lu files of LUIS and the Bot Framework."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from intentry.data.annotations import AnnotatedText, Piece, joined, marked
from intentry.data.definitions import Definitions
from intentry.data.files.documents import Document
from intentry.data.importers.interface import Importer
from intentry.data.importers.templates import SlotFiller
from intentry.data.tables.table import Skipped, Table

_LOOKS_LIKE = re.compile(r"(?:\s*+[>@$\[-].*+)*+\s*+#++.++(?:\s*+[>#].*+)*+\s++[-*+]\s*+\S")
_ITEM = re.compile(r"([ \t]*)[-*+](.*)")
_LINK = re.compile(r"\[[^\]]*+\]\((?=[^)]*?(?:\.lu|\.qna|\*))[^)]*+\)")
_ENTITY = re.compile(
    r"""@ \s*+ (?: (?P<kind> ml | list | regex | prebuilt | composite | phraselist | patternany
                           | intent ) \s++ )?
    (?P<name> "[^"]*+" | '[^']*+' | [^\s=]++ ) (?P<roles> [^=]*+ )
    (?: = (?P<definition> .*+ ) )?""",
    re.VERBOSE | re.IGNORECASE,
)
_OLD_ENTITY = re.compile(r"\$([^:]++):(.*)")
_TOKEN = re.compile(r"\\.|\{[^{}=]*+(?:=\s*+|\})|[^\\{}]++|.")
_SLOT = re.compile(r"(?<!\\)\{([^{}=\\]++)\}")
_CHOICE = re.compile(r"\(([^()|]*+)\|[^()]*+\)")
_OPTIONAL = re.compile(r"(?<!\\)\[[^\[\]]*+\]")
_DEEPEST = 10  # labels inside labels, or optional words inside optional words


@dataclass
class _Section:
    heading: str
    items: list[tuple[int, int, str]] = field(default_factory=list)  # line, indent and text


def _recognises(file: Document) -> bool:
    if file.suffix in (".lu", ".md", ".yml", ".yaml") or not file.may_be():
        return file.suffix == ".lu"
    return bool(_LOOKS_LIKE.match(file.start)) and "- utter_" not in file.start  # Rasa's stories


def _read(files: list[Document], definitions: Definitions) -> Iterator[Table]:
    parsed = [(file, _sections(file)) for file in files if _recognises(file)]
    entities = _Entities(definitions)
    for _, sections in parsed:
        for section in sections:
            entities.add(section)
    for file, sections in parsed:
        rows = (row for section in sections for row in _rows(section, entities))
        yield Table("LUIS .lu", file.name, "line", rows)


def _sections(file: Document) -> list[_Section]:
    sections, in_answer = [_Section("")], False
    for number, line in enumerate(file.whole_text().split("\n"), 1):
        in_answer ^= line.count("```") % 2 == 1
        if in_answer:
            continue
        if line.lstrip().startswith(("#", "@", "$")):
            sections.append(_Section(line.strip()))
        elif item := _ITEM.match(line):
            sections[-1].items.append((number, len(item[1].expandtabs(4)), item[2].strip()))
    return sections


class _Entities:
    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._kinds: dict[str, str] = {}
        self._of_role: dict[str, str] = {}
        self.filler = SlotFiller(definitions)

    def add(self, section: _Section) -> None:
        if found := _ENTITY.match(section.heading):
            name = found["name"].strip("\"'")
            kind = self._kinds.setdefault(name, (found["kind"] or "").lower())
            roles = re.split(r"(?i)usesFeature", found["roles"])[0]
            self._of_role |= dict.fromkeys(re.findall(r"[^\s,\"']+", roles), name)
            if kind == "list":
                self._add_list(name, section)
            elif kind == "regex":
                self._add_pattern(name, found["definition"] or "", section)
        elif found := _OLD_ENTITY.match(section.heading):
            name, definition = found[1].strip(), found[2].strip()
            if definition.startswith("/"):
                self._add_pattern(name, definition, section)
            elif definition.endswith("="):
                self._definitions.add_value(
                    name, definition[:-1], (one[2] for one in section.items)
                )

    def named(self, label: str) -> tuple[str, str]:
        """The entity and the role in a label such as `@city`, `@origin` or `city:origin`."""
        name, _, role = (part.strip() for part in label.strip().removeprefix("@").partition(":"))
        if name not in self._kinds and name in self._of_role:
            return self._of_role[name], name
        return name, role

    def has_values(self, label: str) -> bool:
        return self.named(label)[0] in self._definitions.lookups

    def _add_list(self, name: str, section: _Section) -> None:
        value = ""
        for _, indent, text in section.items:
            if text.endswith(":") or indent <= section.items[0][1]:
                self._definitions.add_value(name, value := text.removesuffix(":"))
            else:
                self._definitions.add_value(name, value, re.split("[,;]", text))

    def _add_pattern(self, name: str, definition: str, section: _Section) -> None:
        for pattern in [definition.strip(), *(text for _, _, text in section.items)]:
            self._definitions.add_pattern(name, pattern.removeprefix("/").removesuffix("/"))


def _rows(
    section: _Section, entities: _Entities
) -> Iterator[tuple[int, tuple[Piece | Skipped, str | None]]]:
    intent = section.heading.lstrip("#").strip()
    if not section.heading.startswith("#") or intent.startswith("?"):  # a question and its answer
        return
    rows: list[tuple[int, int, AnnotatedText]] = []
    for number, indent, line in section.items:
        if _LINK.fullmatch(line):
            continue
        if not all(map(entities.has_values, _SLOT.findall(line))):
            yield number, (Skipped("written as a pattern with an open slot"), intent)
            continue
        text = _utterance(line, entities)
        # Indented copies of an utterance only label more of it.
        if rows and indent > rows[-1][1] and text.text == (last := rows[-1][2]).text:
            both = last._replace(annotations=last.annotations + text.annotations)
            rows[-1] = (rows[-1][0], rows[-1][1], both)
        else:
            rows.append((number, indent, text))
    yield from ((number, (text, None if intent == "None" else intent)) for number, _, text in rows)


def _utterance(line: str, entities: _Entities) -> AnnotatedText:
    if "=" not in line and re.search(r"[{\[|]", line):
        line = _shortest_sentence(line)
    labels: list[str] = []
    levels: list[list[Piece]] = [[]]
    for token in _TOKEN.findall(line):
        if token == "}" and labels:
            words = joined(levels.pop())
            entity, role = entities.named(labels.pop())
            levels[-1].append(marked(words._replace(text=words.text.rstrip()), entity, role=role))
        elif token[0] == "{" and token[-1] == "}":
            entity, role = entities.named(token[1:-1])
            levels[-1].append(entities.filler.fill(role or entity, entity))
        elif token[0] == "{" and "=" in token and len(labels) < _DEEPEST:
            labels.append(token[1:].partition("=")[0])
            levels.append([])
        else:
            levels[-1].append(token.removeprefix("\\") or token)
    return joined(piece for level in levels for piece in level)


def _shortest_sentence(pattern: str) -> str:
    """A pattern without its [optional words], and with the first of each (choice|of words)."""
    sentence = pattern
    for _ in range(_DEEPEST):
        sentence = _CHOICE.sub(r"\1", _OPTIONAL.sub("", sentence))
    return " ".join(sentence.strip("^$").split()) or pattern.strip("[]")


IMPORTER = Importer(_recognises, _read, project=True)

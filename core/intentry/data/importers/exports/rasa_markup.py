"""How Rasa marks entities in an example: [words](entity), or [words]{"entity": ...}."""

import json
import re
from contextlib import suppress
from itertools import groupby

from intentry.data.annotations import AnnotatedText, marked, unmarked
from intentry.data.records import Annotation, Example

MARKUP = re.compile(
    r"""\[ (?P<words> [^\[\]]++ ) \]
    (?: \( (?P<entity> [^():]++ ) (?: : (?P<value> [^()]++ ) )? \)
      | (?P<one> \{ [^{}]++ \} )
      | (?P<several> \[ \s*+ (?: \{ [^{}]++ \} [\s,]*+ )++ \] )
    )""",
    re.VERBOSE,
)
_OBJECT = re.compile(r"\{[^{}]++\}")
_PLAIN_NAME = re.compile(r"[\w.-]+")
_DETAILS = ("entity", "value", "role", "group")


def read_markup(text: str) -> AnnotatedText:
    return unmarked(text, MARKUP, _mention)


def write_markup(example: Example) -> str:
    """The text with its annotations, but for one inside another, which Rasa cannot write."""
    text, pieces, position = example.text, [], 0
    in_order = sorted(example.annotations, key=lambda one: (one.start, -one.end))
    for (start, end), annotations in groupby(in_order, lambda one: (one.start, one.end)):
        if start >= position and not {"[", "]"} & set(text[start:end]):
            pieces += [text[position:start], f"[{text[start:end]}]", _labels(list(annotations))]
            position = end
    return "".join(pieces) + text[position:]


def _mention(match: re.Match[str]) -> AnnotatedText:
    mention = marked(match["words"], match["entity"], match["value"])
    for details in _OBJECT.findall(match["one"] or match["several"] or ""):
        with suppress(ValueError, RecursionError):  # the words are still an example
            mention = marked(mention, *map(json.loads(details).get, _DETAILS))
    return mention


def _labels(annotations: list[Annotation]) -> str:
    labels = [
        {key: value for key in _DETAILS if (value := getattr(one, key))} for one in annotations
    ]
    if labels == [{"entity": (entity := annotations[0].entity)}] and _PLAIN_NAME.fullmatch(entity):
        return f"({entity})"
    written = [
        f"{{{_without_brackets(json.dumps(one, ensure_ascii=False)[1:-1])}}}" for one in labels
    ]
    return written[0] if len(written) == 1 else f"[{', '.join(written)}]"


def _without_brackets(fields: str) -> str:
    return re.sub(r"[{}\[\]]", lambda bracket: f"\\u{ord(bracket[0]):04x}", fields)

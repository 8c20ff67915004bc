"""Reduces a message that a help desk stored as HTML to the words that its writer saw."""

import html
import re
from html.parser import HTMLParser

_BLOCKS = {"p", "div", "br", "li", "tr", "td", "ul", "ol", "table", "pre", "hr", "h1", "h2", "h3"}
_HIDDEN = {"script", "style", "head", "blockquote"}  # a quotation is what the other side wrote
_IS_HTML = re.compile(
    r"^<(?:p|div|span|html|body|table|[uo]l|h[1-6]|!doctype|meta)(?:\s[^<>]*+)?>|<br\s*+/?>|</(?:p|div)>$"
    r"|<a\s++href=|<img\s[^<>]*?src=\"",
    re.IGNORECASE,
)
_CLOSES_A_STYLE = re.compile(r"</(?:b|i|u|em|strong|span|font|code|p|div)>", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z][a-z\d]{1,9});", re.IGNORECASE)


def visible_text(text: str, from_help_desk: bool) -> str:
    """People type "a < b", "<name>" and even "<b>this</b>", so not every bracket is a tag."""
    if "<" in text and (_IS_HTML.search(text) or (from_help_desk and _CLOSES_A_STYLE.search(text))):
        parser = _TextParser()
        parser.feed(text)
        parser.close()
        lines = (" ".join(line.split()) for line in "".join(parser.pieces).split("\n"))
        return "\n".join(filter(None, lines))
    return _ENTITY.sub(_character, text).strip() if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    character = html.unescape(entity[0]).replace("\N{NO-BREAK SPACE}", " ")
    return character if len(character) <= 2 else entity[0]  # "&notes;" is not "¬es;"


class _TextParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._hidden = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._hidden += tag in _HIDDEN
        self.handle_data("\n" if tag in _BLOCKS else "")

    def handle_endtag(self, tag: str) -> None:
        self._hidden = max(0, self._hidden - (tag in _HIDDEN))
        self.handle_data("\n" if tag in _BLOCKS else "")

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.pieces.append(data)

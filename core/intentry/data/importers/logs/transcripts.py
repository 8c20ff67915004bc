"""Chats written out as text, in which each turn starts with its sender: WhatsApp's and others."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from intentry.data import limits
from intentry.data.columns import Wanted
from intentry.data.definitions import Definitions
from intentry.data.files.documents import Document
from intentry.data.files.sources import row_too_long
from intentry.data.importers.interface import Importer
from intentry.data.importers.logs.turns import Turn, log_table
from intentry.data.sides import side_of
from intentry.data.tables.table import Table, peek

_DATE = (
    r"(?:\d{1,4}[./-]\s?\d\d?[./-]\s?\d{1,4}\.?"
    r"|(?:[A-Z][a-z]{2,8},\s)?(?:[A-Z][a-z]{2,8}\s\d\d?,?|\d\d?[\s-][A-Z][a-z]{2,8})[\s-]\d{2,4})"
)
_CLOCK = r"\d\d?[:.]\d\d(?:[:.]\d\d)?(?:[.,]\d+)?Z?(?:\s?[AaPp]\.?\s?[Mm]\.?)?"
_TIME = rf"(?:{_DATE}(?:,?\s|\sat\s|T){_CLOCK}|{_CLOCK},\s{_DATE}|(?=\d\d?:){_CLOCK})"
_ELAPSED = r"\s?(?:\d\d?[hms]\s?){1,3}"  # as Salesforce counts from a chat's start
_STAMP = re.compile(
    rf"[\u200e\u200f]*+(?:[\[(]({_TIME}|{_ELAPSED})[\])]|({_TIME})(?:\s[-–|])?(?=\s))\s*+"
)
_WHATSAPP = re.compile(rf"\u200e?(?:\[{_DATE},?\s{_CLOCK}\]|{_DATE},?\s{_CLOCK}\s[-–])\s")
_SENDER = re.compile(rf"([^:\t,\"]{{1,40}}?)(?:\s?[\[(]({_TIME})[\])])?:(?:\s++|$)")
_NOTICE = re.compile(
    r"\u200e.*|<[^<>]*>|null|This message was deleted\.?|You deleted this message\.?"
    r"|Missed (?:voice|video) call|(?:image|video|audio|sticker|GIF|document) omitted"
    r"|\S+ \(file attached\)",
    re.DOTALL,
)
_DAY_HEADING = re.compile(rf"[-\s]*+(?:[A-Z][a-z]{{2,8}},\s)?{_DATE}[-\s]*+")
_EDITED = re.compile(r"\u200e?<This message was edited>$")
_MARKS = "\u200e\u200f\u202a\u202c~ \u202f*"  # around a name or a phone number
_LINES_SNIFFED = 200
_NAME = r"(?P<sender>[^\t<>\[\]]{1,40}?)"
_WHEN = rf"(?P<time>{_TIME})"
# Ways to start a turn other than with "sender:". The last ones put its text on the next line.
_LAYOUTS = [
    re.compile(layout)
    for layout in (
        rf"\[?{_WHEN}?\]?\s?<[@+ ]?{_NAME}>\s",  # IRC
        rf"\[{_NAME}\]\s\[{_WHEN}\]\s",  # KakaoTalk
        rf"{_WHEN}\t{_NAME}\t",  # LINE
        rf"{_WHEN}\s++From\s++{_NAME}(?:\s++[Tt]o\s[^:]{{1,60}}+)?\s*+:\s*+",  # Zoom
        rf"{_NAME}(?:,?\s\[|\s[-–—]\s|\s\s){_WHEN}\]?:?$",  # copied from Telegram or Slack
        rf"\[{_WHEN}\]\s(?P<sender>[^\s:]{{1,40}}+)$",  # Discord
    )
]
_ONLY_TIME = re.compile(rf"(?=\[?{_DATE})\[?{_WHEN}\]?(?P<sender>)(?:\s[-–|]|:)?\s++")

Start = tuple[str, str, str]  # the time and the sender that a line starts with, and the rest


def is_transcript(lines: Iterable[str]) -> bool:
    """Whether lines start with senders, rather than just now and then with a word and a colon."""
    head = _head(lines)
    if _layout(head):
        return True
    starts = list(map(_start, head))
    senders = [sender for _, sender, _ in starts if sender]
    timed = sum(bool(time and sender) for time, sender, _ in starts)
    sides = [side for sender in senders if (side := side_of(sender))]
    return bool(senders) and (
        (timed * 4 >= len(starts) and (timed > 1 or len(starts) == 1 or bool(starts[0][0])))
        or ({"customer", "staff"} <= set(sides) and len(sides) * 4 >= len(starts))
        or (len(senders) * 5 >= len(starts) * 4 and len(sides) * 2 > len(senders))
        or (len(senders) * 5 >= len(starts) * 4 and 2 <= len(set(senders)) <= len(senders) / 2)
    )


def transcript_turns(lines: Iterable[str], file: str) -> Iterator[tuple[int, Turn]]:
    """A line with no sender goes on with the turn above it. Titles and notices are left out."""
    opening: tuple[int, str, str] | None = None
    said: list[str] = []
    size, timed = 0, False
    first, lines = peek(lines, _LINES_SNIFFED)
    layout = _layout(_head(first))

    def finished() -> Iterator[tuple[int, Turn]]:
        text = _EDITED.sub("", "\n".join(said).rstrip()).strip()
        if opening and text and not _NOTICE.fullmatch(text):
            yield opening[0], Turn(text, opening[2], opening[1])

    for number, line in enumerate(lines, 1):
        time, sender, text = _start_as(layout, line.strip()) if layout else _start(line.strip())
        timed |= bool(time and sender)
        if time or (sender and not timed):
            yield from finished()
            opening, said, size = (number, time, sender) if sender else None, [text], len(text)
        elif opening:
            said.append(line.strip())
            if (size := size + len(line)) > limits.MAX_ROW_CHARACTERS:
                raise row_too_long(f"{file}, line {opening[0]}")
    yield from finished()


def _head(lines: Iterable[str]) -> list[str]:
    return list(islice(filter(None, map(str.strip, lines)), _LINES_SNIFFED))


def _layout(head: list[str]) -> re.Pattern[str] | None:
    """The layout that a good part of the lines have, with senders who come back."""
    for layout in _LAYOUTS:
        senders = [found["sender"] for found in map(layout.match, head) if found]
        is_repeated = len(set(senders)) < len(senders) or len(head) <= 4
        if len(senders) > 1 and len(senders) * 4 >= len(head) and is_repeated:
            return layout
    is_timed = sum(bool(_ONLY_TIME.match(line)) for line in head) * 10 >= max(len(head), 2) * 9
    has_senders = sum(bool(_start(line)[1]) for line in head) * 4 >= len(head)
    return _ONLY_TIME if is_timed and not has_senders else None


def _start_as(layout: re.Pattern[str], line: str) -> Start:
    if found := layout.match(line):
        return found["time"] or "", found["sender"].strip(_MARKS) or "user", line[found.end() :]
    is_notice = _DAY_HEADING.fullmatch(line) or (_STAMP.match(line) and layout.pattern[-1] != "$")
    return (line, "", "") if is_notice else ("", "", line)


def _start(line: str) -> Start:
    time = ""
    if stamp := _STAMP.match(line):
        time, line = stamp[1] or stamp[2], line[stamp.end() :]
    if (sender := _SENDER.match(line)) and (time or len(sender[1].split()) <= 3):
        return time or sender[2] or "", sender[1].strip(_MARKS), line[sender.end() :]
    return time, "", line


def _recognises(file: Document) -> bool:
    lines = file.start.splitlines() if file.may_be(".txt") and not file.is_json else []
    # A table may have a transcript in each of its cells.
    is_header = lines and any(map(Wanted(False).is_text, re.split(r"[,;\t|]", lines[0])))
    is_table = is_header and ('"' in file.start or "\t" in lines[0]) and not _start(lines[0])[1]
    return not is_table and is_transcript(lines)


def _read(files: list[Document], _: Definitions) -> Iterator[Table]:
    for file in files:
        format = "WhatsApp chat" if _WHATSAPP.match(file.start.lstrip()) else "chat transcript"
        yield log_table(format, file.name, "line", transcript_turns(file.lines(), file.name))


IMPORTER = Importer(_recognises, _read)

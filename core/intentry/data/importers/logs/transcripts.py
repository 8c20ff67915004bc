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
from intentry.data.tables.table import Table

_DATE = r"\d{1,4}[./-]\s?\d\d?[./-]\s?\d{1,4}\.?"
_CLOCK = r"\d\d?[:.]\d\d(?:[:.]\d\d)?(?:[.,]\d+)?Z?(?:\s?[AaPp]\.?\s?[Mm]\.?)?"
_TIME = rf"(?:{_DATE}(?:,?\s|T){_CLOCK}|{_CLOCK},\s{_DATE}|(?=\d\d?:){_CLOCK})"
_STAMP = re.compile(rf"[\u200e\u200f]*+(?:[\[(]({_TIME})[\])]|({_TIME})(?:\s[-–])?(?=\s))\s*+")
_WHATSAPP = re.compile(rf"\u200e?(?:\[{_DATE},?\s{_CLOCK}\]|{_DATE},?\s{_CLOCK}\s[-–])\s")
_SENDER = re.compile(rf"([^:\t,\"]{{1,40}}?)(?:\s?[\[(]({_TIME})[\])])?:(?:\s++|$)")
_NOTICE = re.compile(
    r"\u200e.*|<[^<>]*>|null|This message was deleted\.?|You deleted this message\.?"
    r"|Missed (?:voice|video) call|(?:image|video|audio|sticker|GIF|document) omitted"
    r"|\S+ \(file attached\)",
    re.DOTALL,
)
_EDITED = re.compile(r"\u200e?<This message was edited>$")
_MARKS = "\u200e\u200f\u202a\u202c~ \u202f*"  # around a name or a phone number
_LINES_SNIFFED = 200


def is_transcript(lines: Iterable[str]) -> bool:
    """Whether lines start with senders, rather than just now and then with a word and a colon."""
    starts = [_start(line.strip()) for line in islice(filter(str.strip, lines), _LINES_SNIFFED)]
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

    def finished() -> Iterator[tuple[int, Turn]]:
        text = _EDITED.sub("", "\n".join(said).rstrip()).strip()
        if opening and text and not _NOTICE.fullmatch(text):
            yield opening[0], Turn(text, opening[2], opening[1])

    for number, line in enumerate(lines, 1):
        time, sender, text = _start(line.strip())
        timed |= bool(time and sender)
        if time or (sender and not timed):
            yield from finished()
            opening, said, size = (number, time, sender) if sender else None, [text], len(text)
        elif opening:
            said.append(line.strip())
            if (size := size + len(line)) > limits.MAX_ROW_CHARACTERS:
                raise row_too_long(f"{file}, line {opening[0]}")
    yield from finished()


def _start(line: str) -> tuple[str, str, str]:
    """The time and the sender that a line starts with, if any, and the rest of it."""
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
    return is_transcript(lines) and not (
        is_header and '"' in file.start and not _start(lines[0])[1]
    )


def _read(files: list[Document], _: Definitions) -> Iterator[Table]:
    for file in files:
        format = "WhatsApp chat" if _WHATSAPP.match(file.start.lstrip()) else "chat transcript"
        yield log_table(format, file.name, "line", transcript_turns(file.lines(), file.name))


IMPORTER = Importer(_recognises, _read)

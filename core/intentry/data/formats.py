"""Tells formats apart, by content first, since an upload has no file name."""

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from intentry.data.columns import Wanted
from intentry.data.definitions import Definitions
from intentry.data.files.archives import folder_files, gunzipped, tar_files, zip_files
from intentry.data.files.documents import DATA_SUFFIXES, START_CHARACTERS, TABLE_SUFFIXES, Document
from intentry.data.files.sources import Source
from intentry.data.importers.exports.rasa import not_training_data
from intentry.data.importers.registry import IMPORTERS
from intentry.data.tables.delimited import delimited_table
from intentry.data.tables.json_tables import json_tables
from intentry.data.tables.table import Table
from intentry.errors import InputError

_GZIP = b"\x1f\x8b"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_BINARY_SUFFIXES = {".zip", ".xlsx", ".parquet"}
_DEEPEST_PACKING = 2
_MAIL = "an e-mail or a mailbox. Export the messages as CSV or JSON"
_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as .xlsx or CSV",
    b"%PDF-": "a PDF. Give the messages as CSV, JSON Lines or plain text",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"WEBVTT": "subtitles. Give the turns as CSV, with a column for the speaker",
    **dict.fromkeys(
        (b"Return-Path:", b"Received: ", b"Delivered-To:", b"MIME-Version:", b"From MAILER-DAEMON"),
        _MAIL,
    ),
    b"SQLite format": "a database. Export the messages as CSV or JSON Lines",
    **dict.fromkeys(
        (b"<?xml", b"<!DOCTYPE", b"<!doctype", b"<html"),
        "XML or a web page. Export the messages as CSV or JSON",
    ),
    **dict.fromkeys(
        (b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"Rar!\x1a"),
        "packed with something other than gzip or zip. Unpack it",
    ),
}


@dataclass
class TableFinder:
    """Finds the tables in a file or folder, and notes what else it comes across."""

    wanted: Wanted
    encoding: str | None
    ignored: list[str]
    definitions: Definitions = field(default_factory=Definitions)

    def tables_at(self, path: Path, name: str) -> Iterator[Table]:
        """Use up each table before the next."""
        if path.is_dir():
            yield from self._folder(name, folder_files(path, self.encoding), 0)
        elif path.is_file():
            yield from self._file(Document.of(Source.of_file(path, name, self.encoding), True), 0)
        else:  # a pipe, which can be read only once
            with tempfile.NamedTemporaryFile() as copy, path.open("rb") as pipe:
                shutil.copyfileobj(pipe, copy)
                copy.flush()
                yield from self.tables_at(Path(copy.name), name)

    def _file(self, file: Document, packed: int) -> Iterator[Table]:
        with file.binary() as binary:
            start = binary.read(262)
        is_tar = start[257:] == b"ustar"
        if (is_tar or start.startswith((_GZIP, *_ZIP))) and packed >= _DEEPEST_PACKING:
            raise InputError(f"{file.name} is an archive inside archives. Unpack it.")
        if start.startswith(_GZIP):
            yield from self._file(Document.of(gunzipped(file), file.alone), packed + 1)
        elif start.startswith(_ZIP):
            yield from self._zip(file, packed + 1)
        elif is_tar:
            with tar_files(file) as files:
                yield from self._folder(file.name, files, packed + 1)
        elif start.startswith(b"PAR1"):
            from intentry.data.tables.parquet import parquet_tables

            yield from parquet_tables(file, self.wanted)
        elif kind := next(
            (kind for sign, kind in _UNSUPPORTED.items() if start.startswith(sign)), ""
        ):
            raise InputError(f"{file.name} is {kind}.")
        elif file.suffix in (".eml", ".mbox"):
            raise InputError(f"{file.name} is {_MAIL}.")
        elif file.suffix in _BINARY_SUFFIXES and b"\0" in start:
            raise file.damaged(f"it does not start as a {file.suffix} file does")
        else:
            yield from self._text(file)

    def _text(self, file: Document) -> Iterator[Table]:
        if len(start := file.start) < START_CHARACTERS and not start.strip():
            return
        # A key with an unusual name was chosen for this file, and not for another of the command's.
        chosen = filter(None, (self.wanted.text_column, self.wanted.intent_column))
        is_table = any(
            (file.has(key) and not Wanted(False).knows(key))
            or (key.isdecimal() and "\t" in start and file.alone and not file.is_json)
            for key in chosen
        )
        importers = [] if is_table else IMPORTERS
        if importer := next((one for one in importers if one.recognises(file)), None):
            yield from importer.read([file], self.definitions)
        elif file.suffix in (".yml", ".yaml"):
            raise not_training_data(file)
        elif file.is_json:
            yield from json_tables(file, self.wanted)
        else:
            yield delimited_table(file, self.wanted)

    def _zip(self, source: Source, packed: int) -> Iterator[Table]:
        with zip_files(source) as files:
            if any(member.name == "xl/workbook.xml" for member in files):
                from intentry.data.tables.workbooks import workbook_tables

                with source.binary() as file:
                    yield from workbook_tables(source.name, file, self.wanted, self.ignored)
            else:
                yield from self._folder(source.name, files, packed)

    def _folder(self, name: str, sources: list[Source], packed: int) -> Iterator[Table]:
        files = [Document.of(source, alone=False) for source in sources]
        for importer in IMPORTERS:
            if importer.project and any(map(importer.recognises, files)):
                self.ignored += (file.name for file in files if file.suffix in TABLE_SUFFIXES)
                yield from importer.read(files, self.definitions)
                return
        if not (data := [file for file in files if file.suffix in DATA_SUFFIXES]):
            raise InputError(
                f"{name} holds no export of a bot, and no {', '.join(sorted(DATA_SUFFIXES))} file."
            )
        for file in data:
            yield from self._file(file, packed)

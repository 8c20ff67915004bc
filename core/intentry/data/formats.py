"""Tells formats apart, by content first, since an upload has no file name."""

import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from intentry.data.columns import Wanted
from intentry.data.files.sources import Source, folder_files, zip_files
from intentry.data.importers.exports.dialogflow import dialogflow_tables, is_dialogflow
from intentry.data.importers.exports.rasa import NLU_KEY, rasa_table
from intentry.data.tables.delimited import delimited_table
from intentry.data.tables.json_tables import json_tables
from intentry.data.tables.table import Table
from intentry.errors import InputError

_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_YAML_SUFFIXES = {".yml", ".yaml"}
_DATA_SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx", ".parquet", *_JSON_SUFFIXES}
_JSON_RECORD = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"]*"\s*:')
_JSON_LIST = re.compile(r'\s*\[\s*(?:\[\s*)?(?:"|\]\s*$)')
_START_CHARACTERS = 4096
_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as .xlsx or CSV",
    b"%PDF-": "a PDF. Give the messages as CSV, JSON Lines or plain text",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"SQLite format": "a database. Export the messages as CSV or JSON Lines",
    **dict.fromkeys(
        (b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"Rar!\x1a"),
        "packed with something other than gzip or zip. Unpack it",
    ),
}


def tables_at(path: Path, name: str, wanted: Wanted, ignored: list[str]) -> Iterator[Table]:
    """The tables in a file or folder; use up each before the next. Adds to `ignored`."""
    if path.is_dir():
        yield from _collection(name, folder_files(path), wanted, ignored)
    elif path.is_file():
        yield from _file(Source.of_file(path, name), wanted, ignored)
    else:  # a pipe, which can be read only once
        with tempfile.NamedTemporaryFile() as copy, path.open("rb") as pipe:
            shutil.copyfileobj(pipe, copy)
            copy.flush()
            yield from tables_at(Path(copy.name), name, wanted, ignored)


def _file(source: Source, wanted: Wanted, ignored: list[str], packed: int = 0) -> Iterator[Table]:
    with source.binary() as file:
        start = file.read(262)
    if start.startswith((b"\x1f\x8b", b"PK\x03\x04", b"PK\x05\x06")) and packed > 1:
        raise InputError(f"{source.name} is an archive inside archives. Unpack it.")
    if start.startswith(b"\x1f\x8b"):
        yield from _file(source.gunzipped(), wanted, ignored, packed + 1)
    elif start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        yield from _zip(source, wanted, ignored, packed + 1)
    elif start.startswith(b"PAR1"):
        from intentry.data.tables.parquet import parquet_tables

        yield from parquet_tables(source, wanted)
    elif start[257:] == b"ustar":
        raise InputError(f"{source.name} is a tar archive. Unpack it, and give the folder.")
    elif kind := next((kind for sign, kind in _UNSUPPORTED.items() if start.startswith(sign)), ""):
        raise InputError(f"{source.name} is {kind}.")
    else:
        yield from _text(source, wanted)


def _text(source: Source, wanted: Wanted) -> Iterator[Table]:
    with source.text() as file:
        start = file.read(_START_CHARACTERS)
    unnamed = source.suffix not in _DATA_SUFFIXES
    if len(start) < _START_CHARACTERS and not start.strip():
        return
    if source.suffix in _YAML_SUFFIXES or (unnamed and NLU_KEY.search(start)):
        yield rasa_table(source, source.whole_text())
    elif (
        source.suffix in _JSON_SUFFIXES
        or _JSON_RECORD.match(start)
        or (unnamed and _JSON_LIST.match(start))
    ):
        yield from json_tables(source, wanted)
    else:
        yield delimited_table(source, wanted)


def _zip(source: Source, wanted: Wanted, ignored: list[str], packed: int) -> Iterator[Table]:
    with source.binary() as file, zipfile.ZipFile(file) as archive:
        files = zip_files(source, archive)
        if any(member.name == "xl/workbook.xml" for member in files):
            from intentry.data.tables.workbooks import workbook_tables

            yield from workbook_tables(source.name, file, wanted, ignored)
        else:
            yield from _collection(source.name, files, wanted, ignored, packed)


def _collection(
    name: str, files: list[Source], wanted: Wanted, ignored: list[str], packed: int = 0
) -> Iterator[Table]:
    if is_dialogflow(files):
        yield from dialogflow_tables(files)
    elif rasa := _rasa_project(files):
        yield from rasa
    elif data := [file for file in files if file.suffix in _DATA_SUFFIXES]:
        for file in data:
            yield from _file(file, wanted, ignored, packed)
    else:
        raise InputError(
            f"{name} holds no Dialogflow export, no Rasa YAML with an `nlu` key, and no "
            f"{', '.join(sorted(_DATA_SUFFIXES))} file."
        )


def _rasa_project(files: list[Source]) -> list[Table]:
    """As Rasa does, train on data/ if there is one: tests/ may hold NLU examples too."""
    yaml_files = [file for file in files if file.suffix in _YAML_SUFFIXES]
    in_data = [file for file in yaml_files if "data" in file.name.split("/")[:2]]
    texts = ((file, file.whole_text()) for file in in_data or yaml_files)
    return [rasa_table(file, text) for file, text in texts if NLU_KEY.search(text)]

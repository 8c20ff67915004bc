"""Parquet files, streamed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow
import pyarrow.parquet

from intentry.data.columns import Wanted
from intentry.data.files.sources import Source
from intentry.data.tables.table import Table
from intentry.errors import InputError

_BATCH_ROWS = 2048
_BUFFER_BYTES = 1 << 20


def parquet_tables(source: Source, wanted: Wanted) -> Iterator[Table]:
    with source.binary() as file:
        with _parsing(source):
            parquet = pyarrow.parquet.ParquetFile(
                file, buffer_size=_BUFFER_BYTES, pre_buffer=False, page_checksum_verification=True
            )
            groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
            size = sum(group.total_byte_size for group in groups)
            names = parquet.schema_arrow.names
        source.check_unpacked(size)
        text, intent = wanted.find(names, source.name)
        used = [name for at, name in enumerate(names) if at in (text, intent) or wanted.reads(name)]
        rows = enumerate(_rows(parquet, used, source), 1)
        label = None if intent is None else used.index(names[intent])
        yield Table("Parquet", source.name, "row", rows, used, used.index(names[text]), label)


def _rows(parquet: Any, columns: list[str], source: Source) -> Iterator[tuple[Any, ...]]:
    with _parsing(source):
        for batch in parquet.iter_batches(_BATCH_ROWS, columns=columns, use_threads=False):
            yield from zip(*(_texts(batch[name]) for name in columns), strict=True)


def _texts(column: Any) -> list[Any]:
    if pyarrow.types.is_nested(column.type):
        return [value or "" for value in column.to_pylist()]
    return column.cast(pyarrow.string()).fill_null("").to_pylist()


@contextmanager
def _parsing(source: Source) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # pyarrow reports damage as any of a dozen built-in errors
        raise InputError(f"{source.name} is not a readable Parquet file ({error}).") from None

"""Writing any number of records in bounded memory."""

import codecs
import csv
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from io import BytesIO, StringIO
from itertools import chain
from typing import Any, Generic, TypeVar

from pydantic_core import to_json

from workers.batching import batched
from workers.exports.formats import Format

Record = TypeVar("Record")
Row = Mapping[str, Any]
Columns = Mapping[str, type]  # `list` is a list of texts

ROW_GROUP = 10_000
_RECORDS_A_PIECE, _ROWS_A_PIECE = 20, 500


@dataclass(frozen=True)
class Layout(Generic[Record]):
    """How records look as a table."""

    columns: Columns
    rows_of: Callable[[Record], Iterable[Row]]


def write(records: Iterable[Record], layout: Layout[Record], format: Format) -> Iterator[bytes]:
    if format is Format.JSONL:
        return map(b"".join, batched((to_json(r) + b"\n" for r in records), _RECORDS_A_PIECE))
    if format is Format.JSON:
        return _json(records)
    rows = chain.from_iterable(map(layout.rows_of, records))
    return {Format.CSV: _csv, Format.PARQUET: _parquet}[format](layout.columns, rows)


def _json(records: Iterable[Record]) -> Iterator[bytes]:
    yield b"["
    for position, batch in enumerate(batched(records, _RECORDS_A_PIECE)):
        yield (b",\n" if position else b"\n") + b",\n".join(map(to_json, batch))
    yield b"\n]\n"


def _csv(columns: Columns, rows: Iterable[Row]) -> Iterator[bytes]:
    yield codecs.BOM_UTF8  # or Excel takes the file for the local encoding
    lines = ([_cell(row[name]) for name in columns] for row in rows)
    for batch in batched(chain([list[object](columns)], lines), _ROWS_A_PIECE):
        piece = StringIO()
        csv.writer(piece).writerows(batch)
        yield piece.getvalue().encode()


def _cell(value: object) -> object:
    """A spreadsheet must not run it as a formula."""
    cell = "|".join(value) if isinstance(value, list) else value
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def _parquet(columns: Columns, rows: Iterable[Row]) -> Iterator[bytes]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    types = {
        int: pa.int64(),
        float: pa.float64(),
        str: pa.string(),
        date: pa.date32(),
        list: pa.list_(pa.string()),
    }
    schema = pa.schema({name: types[kind] for name, kind in columns.items()})
    written = BytesIO()
    with ParquetWriter(written, schema) as writer:
        for batch in batched(rows, ROW_GROUP):
            writer.write_table(pa.Table.from_pylist(batch, schema))
            yield written.getvalue()
            written.seek(0)  # the writer keeps its own count of the bytes
            written.truncate()
    yield written.getvalue()

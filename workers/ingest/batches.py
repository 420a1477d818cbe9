"""A table's rows as columns of text, some thousands at a time."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from schemas.records import storable
from workers.ingest import delimited, plain_blocks
from workers.ingest.sheets import Rows
from workers.ingest.tables import Table

_ROWS_AT_ONCE = 10_000


class Batch(NamedTuple):
    numbers: NDArray[np.int32]  # of the rows, as the user sees them
    columns: list[pa.Array]
    faults: pa.Array  # why a row cannot be read, or null


def of(table: Table, places: Sequence[int]) -> Iterator[Batch]:
    sheet = table.sheet
    if not sheet.delimiter:
        yield from _gathered(table, sheet.rows(), places)
        return
    reader = delimited.Reader(sheet.text, sheet.delimiter)
    for block in reader.blocks:
        is_body = reader.number >= table.header_number
        if is_body and (columns := plain_blocks.split(block, sheet.delimiter, table.header)):
            numbers = reader.skip(len(columns[0]))
            yield Batch(
                np.arange(numbers.start, numbers.stop, dtype=np.int32),
                [columns[place].combine_chunks() for place in places],
                pa.nulls(len(numbers), pa.string()),
            )
        else:
            yield from _gathered(table, reader.rows(block), places)


def _gathered(table: Table, rows: Rows, places: Sequence[int]) -> Iterator[Batch]:
    body = table.body(rows)
    while some := list(islice(body, _ROWS_AT_ONCE)):
        cells = [row if isinstance(row, list) else [] for _, row in some]
        yield Batch(
            np.array([number for number, _ in some], np.int32),
            [_texts([row[place] if place < len(row) else "" for row in cells]) for place in places],
            pa.array([table.fault(row) for _, row in some], pa.string()),
        )


def _texts(cells: list[str]) -> pa.Array:
    try:
        return pa.array(cells, pa.string())
    except UnicodeEncodeError:  # JSON can spell half of a character
        return pa.array(map(storable, cells), pa.string())

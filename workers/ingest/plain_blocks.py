"""Splitting lines with Arrow, which is many times as quick, where they hold nothing awkward."""

import csv
import re

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from workers.ingest.sheets import Row

_WIDEST = 200  # columns, since the pattern of a row grows with them
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))  # all that `str.strip` takes
_BYTE_ORDER_MARK = "\ufeff"  # which Arrow would drop


def split(block: str, delimiter: str, header: Row) -> list[pa.ChunkedArray] | None:
    """Its columns, if each line is one filled row of the header's width, and not the header."""
    is_huge = len(header) > _WIDEST or len(block) > csv.field_size_limit()
    if is_huge or block.startswith(_BYTE_ORDER_MARK):
        return None
    data = block.encode()
    if not pc.match_substring_regex(data, _whole_rows(delimiter, len(header))).as_py():
        return None
    names = [str(place) for place in range(len(header))]
    table = arrow_csv.read_csv(
        pa.BufferReader(data),
        arrow_csv.ReadOptions(column_names=names, use_threads=False),
        arrow_csv.ParseOptions(delimiter=delimiter),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    columns = [pc.utf8_trim(column, _SPACES) for column in table.columns]
    return None if _holds(columns, header) or _holds(columns, [""] * len(header)) else columns


def _whole_rows(delimiter: str, width: int) -> str:
    between = re.escape(delimiter)
    cell = rf'([^"{between}\r\n\0]*|"([^"\r\n\0]|"")*")'
    return rf"^({between.join([cell] * width)}(\r\n?|\n|$))*$"


def _holds(columns: list[pa.ChunkedArray], row: Row) -> bool:
    is_same = pa.scalar(True)
    for column, cell in zip(columns, row, strict=True):
        if not pc.any(is_same := pc.and_(is_same, pc.equal(column, cell))).as_py():
            return False
    return True

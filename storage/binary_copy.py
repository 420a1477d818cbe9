"""Rows of bytes to and from Postgres. In a statement, they would travel as hexadecimal text."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO

from sqlalchemy import Connection, Select

from storage.database import copy

_HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
_WIDTH, _LENGTH = struct.Struct(">h"), struct.Struct(">i")
_NULL = _END = -1


def read(db: Connection, query: Select[*tuple[bytes, ...]]) -> Iterator[list[memoryview]]:
    """A null comes as no bytes."""
    compiled = query.compile(db)
    statement = db.connection.cursor().mogrify(str(compiled), compiled.params).decode()
    copy(db, f"COPY ({statement}) TO STDOUT (FORMAT binary)", file := BytesIO())
    data, position = file.getbuffer(), len(_HEADER)
    while (width := _WIDTH.unpack_from(data, position)[0]) != _END:
        row, position = [], position + _WIDTH.size
        for _ in range(width):
            start = position + _LENGTH.size
            position = start + max(_LENGTH.unpack_from(data, position)[0], 0)
            row.append(data[start:position])
        yield row


def write(db: Connection, table: str, rows: Iterable[Sequence[bytes | None]]) -> None:
    """Each cell is in the binary form of its column's type."""
    parts = [_HEADER]
    for row in rows:
        parts.append(_WIDTH.pack(len(row)))
        for cell in row:
            parts += _LENGTH.pack(_NULL if cell is None else len(cell)), cell or b""
    copy(db, f"COPY {table} FROM STDIN (FORMAT binary)", BytesIO(b"".join(parts)))

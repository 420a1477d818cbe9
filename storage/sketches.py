"""Each trailer's sketches, in a row that is never changed, only replaced."""

import secrets
from collections.abc import Collection, Iterator, Sequence

import numpy as np
from sqlalchemy import Connection, delete, func, insert, select

from storage import binary_copy, sketching
from storage.database import among
from storage.sketching import Array
from storage.tables.search import moments, sketches

Row = tuple[int, int, memoryview]  # a stamp, its trailer and their packed shots

_STAMP_BITS = 63  # a bigint's, without the sign


def add(
    db: Connection,
    trailer_id: int,
    version: str,
    places: Sequence[tuple[int, int, bool]],
    vectors: Sequence[Sequence[float]],
) -> None:
    row = {"stamp": secrets.randbits(_STAMP_BITS), "shots": sketching.pack(places, vectors)}
    db.execute(insert(sketches).values(trailer_id=trailer_id, version=version, **row))


def erase(db: Connection, trailer_id: int) -> None:
    db.execute(delete(sketches).where(sketches.c.trailer_id == trailer_id))


def digest(db: Connection, version: str, least_shots: int) -> int | None:
    """It changes whenever a row comes or goes, in whatever order they are committed.

    None unless the version has more than `least_shots`.
    """
    is_large = select(1).where(moments.c.version == version).offset(least_shots).exists()
    query = select(func.bit_xor(sketches.c.stamp)).where(sketches.c.version == version, is_large)
    found: int | None = db.scalar(query)
    return found


def stamps(db: Connection, version: str) -> Array:
    """In order."""
    joined = func.string_agg(func.int8send(sketches.c.stamp), "")  # far quicker to read than rows
    [[packed]] = binary_copy.read(db, select(joined).where(sketches.c.version == version))
    return np.sort(np.frombuffer(packed, ">i8").astype(np.int64))


def read(db: Connection, version: str, wanted: Collection[int]) -> Iterator[Row]:
    """Those with these stamps."""
    query = select(*sketches.c["stamp", "trailer_id", "shots"]).where(
        sketches.c.version == version, among(sketches.c.stamp, wanted)
    )
    for stamp, trailer_id, shots in binary_copy.read(db, query):
        yield int.from_bytes(stamp, signed=True), int.from_bytes(trailer_id), shots

"""Trailers' fingerprints, and the index that says which are worth comparing."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass

from sqlalchemy import (
    ARRAY,
    BigInteger,
    Connection,
    cast,
    delete,
    func,
    insert,
    literal,
    select,
    true,
)
from sqlalchemy.dialects.postgresql import BIT

from storage.database import among, bulk
from storage.tables.footage import fingerprints, landmarks

_MOST_PER_KEY = 100  # bounds the work for a picture that thousands of trailers have


@dataclass(frozen=True)
class Stored:
    revision: int
    duration: float
    gist: bytes
    counted: bytes
    vectors: bytes


def save(db: Connection, trailer_id: int, stored: Stored, checks: Mapping[int, int]) -> None:
    """Replace the trailer's fingerprint and its landmarks, which are checks by key."""
    for table in (fingerprints, landmarks):
        db.execute(delete(table).where(table.c.trailer_id == trailer_id))
    db.execute(insert(fingerprints).values(trailer_id=trailer_id, **asdict(stored)))
    if rows := [{"trailer_id": trailer_id, "key": k, "check_bits": c} for k, c in checks.items()]:
        db.execute(bulk(landmarks, rows))


def load(db: Connection, trailer_ids: Collection[int]) -> dict[int, Stored]:
    rows = db.execute(select(fingerprints).where(among(fingerprints.c.trailer_id, trailer_ids)))
    return {trailer_id: Stored(*fields) for trailer_id, *fields in rows}


def gists(db: Connection, trailer_ids: Collection[int]) -> dict[int, bytes]:
    query = select(fingerprints.c.trailer_id, fingerprints.c.gist)
    return dict(db.execute(query.where(among(fingerprints.c.trailer_id, trailer_ids))).all())


def candidates(
    db: Connection, probes: Mapping[int, int], most_differing: int, count: int
) -> Sequence[int]:
    """The trailers with the most landmarks that have a probe's key and nearly its check."""
    keys, checks = (literal(list(each), ARRAY(BigInteger)) for each in (probes, probes.values()))
    asked = func.unnest(keys, checks).table_valued("key", "check_bits").render_derived()
    found = select(landmarks).where(landmarks.c.key == asked.c.key).limit(_MOST_PER_KEY).lateral()
    differing = func.bit_count(cast(found.c.check_bits.bitwise_xor(asked.c.check_bits), BIT(64)))
    return db.scalars(
        select(found.c.trailer_id)
        .join_from(asked, found, true())
        .where(differing <= most_differing)
        .group_by(found.c.trailer_id)
        .order_by(func.count().desc(), func.min(differing), found.c.trailer_id)
        .limit(count)
    ).all()

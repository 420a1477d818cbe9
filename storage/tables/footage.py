"""Fingerprints, by which shared footage is found."""

from sqlalchemy import BigInteger, Column, Double, Index, Integer, LargeBinary, SmallInteger, Table

from storage.tables.common import metadata, owning_trailer

fingerprints = Table(
    "fingerprints",
    metadata,
    owning_trailer(),
    Column("revision", SmallInteger, nullable=False),  # of the analyser
    Column("duration", Double, nullable=False),
    Column("gist", LargeBinary, nullable=False),
    Column("counted", LargeBinary, nullable=False),
    Column("vectors", LargeBinary, nullable=False),
)

# Hashes of a few pictures a second. A like picture has the same key, and nearly the same check.
landmarks = Table(
    "landmarks",
    metadata,
    owning_trailer(),
    Column("key", Integer, primary_key=True),
    Column("check_bits", BigInteger, nullable=False),
    Index("landmarks_by_key", "key", postgresql_include=["trailer_id", "check_bits"]),
)

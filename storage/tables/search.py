"""A vector for each shot, and a sketch of it."""

from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, Table, Text

from storage.tables.common import metadata, owning_trailer

# Black shots have no row.
moments = Table(
    "moments",
    metadata,
    owning_trailer(),
    Column("shot", Integer, primary_key=True, autoincrement=False),
    Column("starts_at", Double, nullable=False),
    Column("ends_at", Double, nullable=False),
    Column("take", Integer, nullable=False),  # shared by a trailer's near-identical shots
    Column("is_card", Boolean, nullable=False),
    Column("version", Text, nullable=False, index=True),  # of the analyser that gave the vector
    Column("vector", HALFVEC, nullable=False),
)

# A trailer's moments in an eighth of the space, for the web app to keep in memory.
sketches = Table(
    "sketches",
    metadata,
    owning_trailer(),
    Column("version", Text, nullable=False),
    Column("stamp", BigInteger, nullable=False),  # random, so a row that is replaced has a new one
    Column("shots", LargeBinary, nullable=False),  # from `sketching.pack`
    Index("sketches_by_stamp", "version", "stamp"),
)

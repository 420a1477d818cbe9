"""A vector for each shot."""

from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import Boolean, Column, Double, Integer, Table, Text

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
    Column("version", Text, nullable=False),  # of the analyser that gave the vector
    Column("vector", HALFVEC, nullable=False),
)

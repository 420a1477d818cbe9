"""Playable copies, maps and surveys."""

from sqlalchemy import (
    REAL,
    BigInteger,
    CheckConstraint,
    Column,
    ForeignKey,
    Integer,
    SmallInteger,
    Table,
    Text,
    UniqueConstraint,
    func,
)
from sqlalchemy.dialects.postgresql import ARRAY

from storage.tables.common import Moment, errand_columns, metadata, owning_trailer

playbacks = Table(
    "playbacks",
    metadata,
    owning_trailer(),
    Column("source_token", BigInteger, nullable=False),  # of the download that it shows
    Column("key", Text),
    Column("media_type", Text),
    Column("size", BigInteger),
    *errand_columns(),
)

maps = Table(
    "maps",
    metadata,
    Column("projection", Text, primary_key=True),
    Column("version", Integer),  # that its points come from, which may since have been pruned
    Column("stamp", Text),  # of the vectors that they come from
    Column("rests_until", Moment, nullable=False, server_default=func.now()),
    *errand_columns(),
)

map_points = Table(
    "map_points",
    metadata,
    owning_trailer(),
    Column("projection", ForeignKey("maps.projection"), primary_key=True),
    Column("x", REAL, nullable=False),
    Column("y", REAL, nullable=False),
    Column("clusters", ARRAY(SmallInteger), nullable=False),  # in the order of CLUSTERINGS
    Column("predicted_genre", Text),
)

# Versions are plain numbers here, and a takedown only blanks the trailer, so tallies outlive both.
survey_questions = Table(
    "survey_questions",
    metadata,
    Column("id", BigInteger, primary_key=True),
    Column("first", Integer, nullable=False),
    Column("second", Integer, nullable=False),
    Column("judge", Text, nullable=False),
    Column("trailer_id", ForeignKey("trailers.id", ondelete="SET NULL"), index=True),
    Column("left_version", Integer, nullable=False),
    Column("choice", Text),
    CheckConstraint("first < second AND left_version IN (first, second)", name="sides_are_pair"),
    CheckConstraint("choice IN ('left', 'right', 'tie')", name="known_choice"),
    UniqueConstraint("first", "second", "judge", "trailer_id", name="asked_once"),
)

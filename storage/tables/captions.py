"""The team's captions, and those that the captioner wrote."""

from sqlalchemy import (
    BigInteger,
    CheckConstraint,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    Table,
    Text,
)
from sqlalchemy.dialects.postgresql import ARRAY

from storage.tables.common import metadata, owning_trailer

# An image by the digest of its file, or a shot by a time within it, which outlasts a reanalysis.
taught_pictures = Table(
    "taught_pictures",
    metadata,
    Column("id", BigInteger, primary_key=True),
    Column("digest", Text, unique=True),
    Column("trailer_id", ForeignKey("trailers.id", ondelete="CASCADE"), index=True),
    Column("time", Double),
    Column("source", Text, nullable=False),
    Column("jpeg", LargeBinary, nullable=False),
    Column("captions", ARRAY(Text), nullable=False),
    # Kept, so that a name stays out of later models when its person has been removed.
    Column("slotted", ARRAY(Text), nullable=False),
    CheckConstraint(
        "(digest IS NULL) = (trailer_id IS NOT NULL) AND (time IS NULL) = (trailer_id IS NULL)",
        name="image_or_shot",
    ),
)

# With slots, so that names follow the people list. A shot has one for each case.
written_captions = Table(
    "written_captions",
    metadata,
    owning_trailer(),
    Column("keyframe", Text, primary_key=True),
    Column("people", Integer, primary_key=True),  # how many are recognised, up to 2
    Column("captioner", Text, nullable=False),
    Column("words", ARRAY(Text), nullable=False),
    Column("attention", LargeBinary, nullable=False),  # for each word, a square of bytes
)

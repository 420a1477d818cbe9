"""People, and the faces that are theirs."""

from sqlalchemy import (
    BigInteger,
    Boolean,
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

from storage.tables.common import metadata

people = Table(
    "people",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("key", Text, nullable=False, unique=True),  # the name without case
    Column("description", Text),
    Column("aliases", ARRAY(Text), nullable=False, server_default="{}"),
)

# It has a row while anybody has a photo. Every stored vector is this model's.
face_model = Table(
    "face_model",
    metadata,
    Column("id", Boolean, primary_key=True, server_default="true"),
    Column("name", Text, nullable=False),
    Column("folder", Text),
    CheckConstraint("id", name="one_row"),
)

headshots = Table(
    "headshots",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("person_id", ForeignKey("people.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("jpeg", LargeBinary, nullable=False),
    Column("vector", LargeBinary),  # NULL if a later model finds no single face in it
)

faces = Table(
    "faces",
    metadata,
    Column("id", BigInteger, primary_key=True),
    Column("trailer_id", ForeignKey("trailers.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("shot", Integer, nullable=False),
    Column("starts_at", Double, nullable=False),  # the shot
    Column("ends_at", Double, nullable=False),
    Column("time", Double, nullable=False),
    Column("box", ARRAY(Double), nullable=False),
    Column("is_small", Boolean, nullable=False),
    Column("vector", LargeBinary),  # NULL for a small one, and once it is erased or out of date
    Column("person_id", ForeignKey("people.id"), index=True),
    Column("score", Double),
    Column("is_confirmed", Boolean, nullable=False, server_default="false"),
    CheckConstraint("(person_id IS NULL) = (score IS NULL)", name="match_has_score"),
    CheckConstraint("person_id IS NOT NULL OR NOT is_confirmed", name="confirmed_has_name"),
)

# Whom an editor said that a face is not.
rejections = Table(
    "rejections",
    metadata,
    Column("face_id", ForeignKey("faces.id", ondelete="CASCADE"), primary_key=True),
    Column("person_id", ForeignKey("people.id", ondelete="CASCADE"), primary_key=True),
)

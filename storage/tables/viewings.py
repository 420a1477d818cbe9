"""Viewers and what they watched. Whoever writes to these holds `Lock.VIEWINGS`."""

from sqlalchemy import (
    REAL,
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    ForeignKey,
    Integer,
    LargeBinary,
    Table,
    Text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from storage.tables.common import metadata

# A row for each viewer, since ten million rows are slow to write, and too slow to read for a model.
viewers = Table(
    "viewers",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text(collation="C"), nullable=False, unique=True),  # the team's id
    Column("history", LargeBinary, nullable=False, server_default=""),  # of `packing.SEEN`
    Column("last_day", REAL),  # of the history
    Column("attributes", JSONB, nullable=False, server_default="{}"),  # text, by name
    CheckConstraint("length(history) % 9 = 0", name="whole_records"),
)

# All that was imported. It stands apart, since it would make reading the histories twice as slow.
packed_viewings = Table(
    "packed_viewings",
    metadata,
    Column("viewer_id", ForeignKey("viewers.id", ondelete="CASCADE"), primary_key=True),
    Column("viewings", LargeBinary, nullable=False),  # of `packing.VIEWING`
    CheckConstraint("length(viewings) % 20 = 0", name="whole_records"),
)

watched_films = Table(
    "watched_films",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("external_id", Text, nullable=False, unique=True),  # the film may not be here yet
    Column("viewers", Integer, nullable=False, server_default="0"),
    Column("fans", Integer, nullable=False, server_default="0"),
    CheckConstraint("fans BETWEEN 0 AND viewers", name="fans_are_viewers"),
)

forgotten_viewers = Table(
    "forgotten_viewers",
    metadata,
    Column("digest", LargeBinary, primary_key=True),  # the SHA-256 of the name
)

# It has no row until there is a viewer.
viewing_totals = Table(
    "viewing_totals",
    metadata,
    Column("id", Boolean, primary_key=True, server_default="true"),
    Column("generation", BigInteger, nullable=False),
    Column("viewers", Integer, nullable=False),
    Column("seen", BigInteger, nullable=False),
    Column("today", REAL),
    # The last generation that changed attributes or forgot somebody.
    Column("viewers_stamp", BigInteger, nullable=False, server_default="0"),
    Column("attribute_names", ARRAY(Text), nullable=False, server_default="{}"),
    CheckConstraint("id", name="only_one"),
)

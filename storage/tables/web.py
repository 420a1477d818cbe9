"""Who may use the web app, and what its library shows of each trailer."""

from sqlalchemy import REAL, Boolean, Column, Integer, Table, Text, func
from sqlalchemy.dialects.postgresql import ARRAY

from schemas.access import Credential
from storage.tables.common import Moment, metadata, one_of, owning_trailer

credentials = Table(
    "credentials",
    metadata,
    Column("digest", Text, primary_key=True),  # the secret itself is never stored
    Column("kind", Text, nullable=False),
    Column("name", Text, nullable=False, index=True),
    Column("can_write", Boolean, nullable=False),
    Column("created_at", Moment, nullable=False, server_default=func.now()),
    Column("expires_at", Moment),
    one_of("kind", Credential),
)

# The little of an analysis that a grid needs, since a whole report is slow to read.
cards = Table(
    "cards",
    metadata,
    owning_trailer(),
    Column("poster", Integer, nullable=False),  # a shot
    Column("duration", REAL, nullable=False),
    Column("shot_length", REAL),
    Column("guesses", ARRAY(Text), nullable=False),  # of its genres, by text prompts
    Column("objects", ARRAY(Text), nullable=False),
    Column("actions", ARRAY(Text), nullable=False),
    Column("palette", ARRAY(Text), nullable=False),
)

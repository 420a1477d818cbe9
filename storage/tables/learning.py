"""Analyses, models, and what they learn from."""

from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import (
    REAL,
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    func,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from schemas.pipeline import State
from storage.tables.common import Moment, metadata, one_of, only_running_is_leased, owning_trailer

# An edition is one version of each analyser. Only features of one edition are ever compared.
editions = Table(
    "editions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("versions", JSONB, nullable=False, unique=True),
)

analyses = Table(
    "analyses",
    metadata,
    owning_trailer(),
    Column("edition_id", ForeignKey("editions.id"), primary_key=True),
    Column("tokens", JSONB, nullable=False),  # by stage: the folders that hold its features
    Column("predicted_genres", JSONB, nullable=False),
    Column("report", JSONB, nullable=False),
    Column("blocks", LargeBinary, nullable=False),  # the pooled features, as an .npz
    Column("extras", LargeBinary),  # what only trained models use, likewise
    Column("published_at", Moment, nullable=False, server_default=func.now()),
)

models = Table(
    "models",
    metadata,
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("edition_id", ForeignKey("editions.id"), nullable=False),
    Column("created_at", Moment, nullable=False, server_default=func.now()),
    Column("folder", Text),  # of its weights and report; NULL if it is untrained
    Column("score_map", ARRAY(REAL)),  # the slope and offset of a logistic curve
    Column("genres", JSONB(none_as_null=True)),  # pairs of a name and its threshold
    Column("captioner", Text),  # a digest of its weights, which a later version may carry forward
)

vectors = Table(
    "vectors",
    metadata,
    owning_trailer(),
    Column("version", ForeignKey("models.version"), primary_key=True),
    Column("query", HALFVEC, nullable=False),
    Column("item", HALFVEC, nullable=False),
    Column("genre_scores", ARRAY(REAL)),
    Column("stamp", BigInteger, nullable=False),  # of what they were computed from
    Column("audience", HALFVEC),
    # To see what has changed without reading the vectors themselves.
    Index("vectors_stamps", "version", postgresql_include=["trailer_id", "stamp"]),
    postgresql_partition_by="LIST (version)",
)

installation = Table(
    "installation",
    metadata,
    Column("id", Boolean, primary_key=True, server_default="true"),
    Column("detector", JSONB(none_as_null=True)),
    Column("served_version", ForeignKey("models.version")),
    Column("wanted_version", ForeignKey("models.version")),  # untrained, of the newest edition
    Column("previous_version", ForeignKey("models.version")),
    Column("is_pinned", Boolean, nullable=False, server_default="false"),
    CheckConstraint("id", name="only_one"),
)

marks = Table(
    "marks",
    metadata,
    Column("film_id", ForeignKey("films.id", ondelete="CASCADE"), primary_key=True),
    Column("other_id", ForeignKey("films.id", ondelete="CASCADE"), primary_key=True, index=True),
    Column("is_good", Boolean, nullable=False),
    CheckConstraint("film_id < other_id", name="pair_is_ordered"),
)

trainings = Table(
    "trainings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("must_compare", Boolean, nullable=False),
    Column("seed", BigInteger, nullable=False),
    Column("edition_id", ForeignKey("editions.id"), nullable=False),  # wanted when it was asked for
    Column("state", Text, nullable=False, server_default=State.QUEUED),
    Column("token", BigInteger),
    Column("lease_until", Moment),
    Column("step", Text),
    Column("progress", REAL, nullable=False, server_default="0"),
    Column("labels", ARRAY(BigInteger)),  # digests of those that it saw; kept for the last one only
    Column("version", Integer),  # that it built, which may since have been pruned
    Column("promoted", Boolean, nullable=False, server_default="false"),
    Column("reason", Text),
    Column("requested_at", Moment, nullable=False, server_default=func.now()),
    one_of("state", State),
    only_running_is_leased(),
    Index("one_training_runs", "state", unique=True, postgresql_where=text("state = 'running'")),
)

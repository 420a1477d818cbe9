"""The schema. Migrations build it, and a test fails when the two drift apart."""

from enum import StrEnum

from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import (
    REAL,
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    DateTime,
    ForeignKey,
    Index,
    Integer,
    Interval,
    LargeBinary,
    MetaData,
    Sequence,
    SmallInteger,
    Table,
    Text,
    UniqueConstraint,
    func,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from schemas.findings import Kind
from schemas.learning import Split
from schemas.pipeline import StageState, State

metadata = MetaData()
Moment = DateTime(timezone=True)

trailer_ids = Sequence("trailer_ids", metadata=metadata)
tokens = Sequence("tokens", metadata=metadata)


def _one_of(column: str, values: type[StrEnum]) -> CheckConstraint:
    listed = ", ".join(f"'{value}'" for value in values)
    return CheckConstraint(f"{column} IN ({listed})", name=f"known_{column}")


def _only_running_is_leased() -> CheckConstraint:
    return CheckConstraint(
        "(state = 'running') = (token IS NOT NULL) AND (token IS NULL) = (lease_until IS NULL)",
        name="only_running_is_leased",
    )


def _owning_trailer() -> Column[int]:
    """A takedown deletes the trailer's row, and with it every row that names it here."""
    return Column("trailer_id", ForeignKey("trailers.id", ondelete="CASCADE"), primary_key=True)


films = Table(
    "films",
    metadata,
    Column("id", BigInteger, primary_key=True),
    Column("external_id", Text, unique=True),
    Column("year", SmallInteger),
    Column("genres", ARRAY(Text)),
    Column("synopsis", Text),
    Column("split", Text),  # given by the first training that sees the film
    _one_of("split", Split),
)

trailers = Table(
    "trailers",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("film_id", ForeignKey("films.id"), nullable=False, index=True),
    Column("source", Text, nullable=False),  # safe to show
    Column("link", Text),  # may hold secrets; NULL for a file
    Column("allow_hosts", ARRAY(Text), nullable=False, server_default="{}"),
    Column("forced", Boolean, nullable=False, server_default="false"),
    Column("title", Text),
    Column("kind", Text),
    Column("state", Text, nullable=False, server_default=State.QUEUED, index=True),
    Column("error", Text),
    Column("added_at", Moment, nullable=False, server_default=func.now()),
    Column("wanted", JSONB(none_as_null=True)),  # filters; only if a playlist or watch added it
    Column("retry_at", Moment),
    Column("revivals", SmallInteger, nullable=False, server_default="0"),
    _one_of("kind", Kind),
    _one_of("state", State),
    CheckConstraint("(state = 'failed') = (error IS NOT NULL)", name="failure_has_reason"),
    CheckConstraint("retry_at IS NULL OR state = 'failed'", name="only_failed_is_revived"),
    Index("trailers_to_revive", "retry_at", postgresql_where=text("retry_at IS NOT NULL")),
)

# What became of a link that turned out to be a copy, or a playlist.
successors = Table(
    "successors",
    metadata,
    Column("former_id", BigInteger, primary_key=True, autoincrement=False),
    Column("trailer_ids", ARRAY(BigInteger), nullable=False),
)

# Digests of the links, site ids and bytes by which a trailer is known.
# One whose trailer is NULL records a takedown.
identities = Table(
    "identities",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("trailer_id", ForeignKey("trailers.id", ondelete="SET NULL"), index=True),
)

stages = Table(
    "stages",
    metadata,
    _owning_trailer(),
    Column("name", Text, primary_key=True),
    Column("step", SmallInteger, nullable=False),
    Column("queue", Text, nullable=False),
    Column("priority", SmallInteger, nullable=False),
    Column("state", Text, nullable=False),
    Column("attempts", SmallInteger, nullable=False, server_default="0"),
    Column("next_attempt_at", Moment, nullable=False, server_default=func.now()),
    Column("sent_at", Moment),
    Column("resends", SmallInteger, nullable=False, server_default="0"),
    Column("token", BigInteger),
    Column("lease_until", Moment),
    Column("started_at", Moment),
    Column("finished_at", Moment),
    Column("error", Text),
    Column("output_token", BigInteger),  # of the last committed attempt; outlives a reopening
    Column("version", Text),
    Column("host", Text),  # that a fetch asks
    Column("task", Text),  # the Celery task that claimed it last
    Column("lapses", SmallInteger, nullable=False, server_default="0"),
    _one_of("state", StageState),
    _only_running_is_leased(),
    CheckConstraint("state <> 'sent' OR sent_at IS NOT NULL", name="sent_has_time"),
    CheckConstraint("state <> 'done' OR output_token IS NOT NULL", name="done_has_output"),
    Index("stages_backlog", "priority", "trailer_id", postgresql_where=text("state = 'ready'")),
    Index("stages_in_flight", "trailer_id", postgresql_where=text("state IN ('sent', 'running')")),
    Index("stages_claimed", "name", "sent_at", postgresql_where=text("started_at >= sent_at")),
    Index(
        "stages_waiting",
        "queue",
        "next_attempt_at",
        postgresql_where=text("state IN ('ready', 'sent')"),
    ),
)

hosts = Table(
    "hosts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("next_turn_at", Moment, nullable=False),
    Column("gap", Interval, nullable=False),  # between turns
)

watches = Table(
    "watches",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("location", Text, nullable=False),  # a folder, or a link that may hold secrets
    Column("allow_hosts", ARRAY(Text), nullable=False),
    Column("wanted", JSONB, nullable=False),
    Column("every", Integer, nullable=False),
    Column("skips_present", Boolean, nullable=False),  # until its first success
    Column("next_check_at", Moment, nullable=False, server_default=func.now()),
    Column("sent_at", Moment),
    Column("checked_at", Moment),
    Column("last_success", Moment),
    Column("error", Text),
    Column("added", Integer, nullable=False, server_default="0"),
    Column("waiting", ARRAY(Text), nullable=False, server_default="{}"),
)

sightings = Table(
    "sightings",
    metadata,
    Column("watch_id", ForeignKey("watches.id", ondelete="CASCADE"), primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("first_seen_at", Moment, nullable=False, server_default=func.now()),
    Column("opened", SmallInteger, nullable=False, server_default="0"),  # by checks that died
    Column("is_handled", Boolean, nullable=False, server_default="false"),
)

# Trailers whose prefix in the bucket may hold objects that no row names.
cleanups = Table(
    "cleanups",
    metadata,
    Column("trailer_id", BigInteger, primary_key=True, autoincrement=False),
    Column("due_at", Moment, primary_key=True, index=True),
)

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
    _owning_trailer(),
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
)

vectors = Table(
    "vectors",
    metadata,
    _owning_trailer(),
    Column("version", ForeignKey("models.version"), primary_key=True),
    Column("query", HALFVEC, nullable=False),
    Column("item", HALFVEC, nullable=False),
    Column("genre_scores", ARRAY(REAL)),
    Column("stamp", BigInteger, nullable=False),  # of what they were computed from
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

viewings = Table(
    "viewings",
    metadata,
    Column("film", Text, nullable=False),  # the team's id, of a film that may not be here yet
    Column("viewer", Text, nullable=False),
    Column("watched_at", Moment),
    Column("rating", REAL),
    Column("fraction", REAL),
    CheckConstraint("rating BETWEEN 0 AND 1", name="rating_is_share"),
    CheckConstraint("fraction BETWEEN 0 AND 1", name="fraction_is_share"),
    UniqueConstraint(
        "film", "viewer", "watched_at", name="one_viewing", postgresql_nulls_not_distinct=True
    ),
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
    _one_of("state", State),
    _only_running_is_leased(),
    Index("one_training_runs", "state", unique=True, postgresql_where=text("state = 'running'")),
)

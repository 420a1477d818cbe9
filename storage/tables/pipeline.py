"""Films, trailers, and their way through the pipeline."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    Date,
    ForeignKey,
    Index,
    Integer,
    Interval,
    Sequence,
    SmallInteger,
    Table,
    Text,
    func,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from schemas.findings import Kind
from schemas.learning import Split
from schemas.pipeline import StageState, State
from storage.tables.common import Moment, metadata, one_of, only_running_is_leased, owning_trailer

trailer_ids = Sequence("trailer_ids", metadata=metadata)
tokens = Sequence("tokens", metadata=metadata)

films = Table(
    "films",
    metadata,
    Column("id", BigInteger, primary_key=True),
    Column("external_id", Text, unique=True),
    Column("year", SmallInteger),
    Column("genres", ARRAY(Text)),
    Column("synopsis", Text),
    Column("tags", ARRAY(Text)),
    Column("tag_keys", ARRAY(Text)),  # without case, which not every server's locale can drop
    Column("available_from", Date),
    Column("available_until", Date),
    Column("split", Text),  # given by the first training that sees the film
    one_of("split", Split),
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
    one_of("kind", Kind),
    one_of("state", State),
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
    owning_trailer(),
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
    one_of("state", StageState),
    only_running_is_leased(),
    CheckConstraint("state <> 'sent' OR sent_at IS NOT NULL", name="sent_has_time"),
    CheckConstraint("state <> 'done' OR output_token IS NOT NULL", name="done_has_output"),
    Index("stages_backlog", "priority", "trailer_id", postgresql_where=text("state = 'ready'")),
    Index("stages_in_flight", "trailer_id", postgresql_where=text("state IN ('sent', 'running')")),
    Index("stages_claimed", "name", "sent_at", postgresql_where=text("started_at >= sent_at")),
    Index("stages_finished", "finished_at", postgresql_where=text("finished_at IS NOT NULL")),
    Index(
        "stages_last",
        "started_at",
        postgresql_where=text("state = 'failed' OR step = 3 AND state = 'done'"),
    ),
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

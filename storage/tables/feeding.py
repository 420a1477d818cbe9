"""Webhooks, and the events that wait to be sent to them."""

from sqlalchemy import (
    Column,
    ForeignKey,
    Index,
    Integer,
    SmallInteger,
    Table,
    Text,
    func,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from storage.tables.common import Moment, metadata

webhooks = Table(
    "webhooks",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("url", Text, nullable=False),  # may hold secrets
    Column("secret", Text, nullable=False),
    Column("events", ARRAY(Text), nullable=False),
    Column("allow_hosts", ARRAY(Text), nullable=False),
    Column("free_at", Moment, nullable=False, server_default=func.now()),  # from a lease or a rest
    Column("asked_at", Moment),  # when the sweeper last asked for a sender
    Column("failing_since", Moment),
    Column("error", Text),
    Column("last_success", Moment),
    Column("dropped", Integer, nullable=False, server_default="0"),
)

# The outbox. Only triggers can add to it, in the transaction of the event: see the migration.
deliveries = Table(
    "deliveries",
    metadata,
    Column("id", Text, primary_key=True, server_default=text("'msg_' || gen_random_uuid()")),
    Column("webhook_id", ForeignKey("webhooks.id", ondelete="CASCADE"), nullable=False),
    # What has yet to be said about a trailer goes with it.
    Column("trailer_id", ForeignKey("trailers.id", ondelete="CASCADE"), index=True),
    Column("type", Text, nullable=False),
    Column("data", JSONB, nullable=False),
    Column("happened_at", Moment, nullable=False, server_default=func.clock_timestamp()),
    Column("attempts", SmallInteger, nullable=False, server_default="0"),
    Column("due_at", Moment, nullable=False, server_default=func.clock_timestamp()),
    Index("deliveries_due", "webhook_id", "due_at"),
)

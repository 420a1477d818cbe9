"""What the tables share."""

from enum import StrEnum

from sqlalchemy import (
    BigInteger,
    CheckConstraint,
    Column,
    DateTime,
    ForeignKey,
    Integer,
    MetaData,
    SmallInteger,
    Text,
    func,
)
from sqlalchemy.schema import SchemaItem

from schemas.pipeline import State

metadata = MetaData()
Moment = DateTime(timezone=True)


def one_of(column: str, values: type[StrEnum]) -> CheckConstraint:
    listed = ", ".join(f"'{value}'" for value in values)
    return CheckConstraint(f"{column} IN ({listed})", name=f"known_{column}")


def only_running_is_leased() -> CheckConstraint:
    return CheckConstraint(
        "(state = 'running') = (token IS NOT NULL) AND (token IS NULL) = (lease_until IS NULL)",
        name="only_running_is_leased",
    )


def owning_trailer() -> Column[int]:
    """A takedown deletes the trailer's row, and with it every row that names it here."""
    return Column("trailer_id", ForeignKey("trailers.id", ondelete="CASCADE"), primary_key=True)


def errand_columns() -> list[SchemaItem]:
    """What a row needs to stand for work that is done on request."""
    return [
        Column("state", Text, nullable=False, server_default=State.QUEUED),
        Column("attempts", SmallInteger, nullable=False, server_default="0"),
        Column("sends", Integer, nullable=False, server_default="0"),
        Column("send_at", Moment, nullable=False, server_default=func.now()),
        Column("token", BigInteger),
        Column("lease_until", Moment),
        Column("error", Text),
        one_of("state", State),
        only_running_is_leased(),
    ]

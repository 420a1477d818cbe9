"""What the tables share."""

from enum import StrEnum

from sqlalchemy import (
    CheckConstraint,
    Column,
    DateTime,
    ForeignKey,
    MetaData,
)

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

"""A worker's hold on a row: a token that fences others off, and a lease in database time."""

from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, Update, func

from storage.tables import tokens

LEASE = timedelta(seconds=30)
MAX_ATTEMPTS = 3

RENEWED: dict[str, Any] = {"lease_until": func.now() + LEASE}
LEASED: dict[str, Any] = {"token": tokens.next_value(), **RENEWED}
UNLEASED: dict[str, Any] = {"token": None, "lease_until": None}


class ClaimLostError(Exception):
    """The work was called off, or given to someone else."""


def change_held(db: Connection, change: Update) -> None:
    """`change` picks its row by the worker's hold on it, so to find none is to have lost that."""
    if not db.execute(change).rowcount:
        raise ClaimLostError

"""Watched sources, and what has been seen in each.

A check needs no fencing token, since adding a trailer twice changes nothing.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, func, select, update
from sqlalchemy.dialects.postgresql import insert

from schemas.errors import NotFoundError
from schemas.links import is_link, without_secrets
from schemas.listings import Wanted
from schemas.records import storable
from schemas.watches import Watch
from storage import identities
from storage.database import among, bulk
from storage.leases import LEASE, change_held
from storage.tables import sightings, watches

RESEND = timedelta(seconds=30)
_WAITING_SHOWN = 10

_is_due = watches.c.next_check_at <= func.now()


@dataclass(frozen=True)
class Check:
    """One look at a source."""

    id: int
    location: str
    allow_hosts: Sequence[str]
    wanted: Wanted
    every: int
    skips_present: bool


def save(
    db: Connection,
    location: str,
    wanted: Wanted,
    every: int,
    allow_hosts: Sequence[str],
    *,
    only_new: bool,
) -> int:
    """A source that is watched already takes the new terms, and keeps what it has seen."""
    digest = identities.of_link(location) if is_link(location) else identities.of_name(location)
    terms = {
        "location": location,
        "wanted": wanted.model_dump(mode="json"),
        "every": every,
        "allow_hosts": list(allow_hosts),
        "next_check_at": func.now(),
        "sent_at": None,
        "checked_at": None,
    }
    new = insert(watches).values(digest=digest, skips_present=only_new, **terms)
    saved = new.on_conflict_do_update(index_elements=[watches.c.digest], set_=terms)
    return int(db.execute(saved.returning(watches.c.id)).scalar_one())


def listed(db: Connection, ids: Collection[int] = ()) -> list[Watch]:
    """Those named, or all."""
    rows = db.execute(select(watches).order_by(watches.c.id)).all()
    if unknown := set(ids) - {row.id for row in rows}:
        raise NotFoundError(f"There is no watch {min(unknown)}. `matinee watch list` lists them.")
    return [
        Watch(source=_shown(row.location), filters=row.wanted, **row._mapping)
        for row in rows
        if not ids or row.id in ids
    ]


def remove(db: Connection, ids: Collection[int]) -> None:
    db.execute(delete(watches).where(among(watches.c.id, ids)))


def make_due(db: Connection, ids: Collection[int]) -> None:
    chosen = update(watches).where(among(watches.c.id, ids))
    db.execute(chosen.values(next_check_at=func.now(), sent_at=None, checked_at=None))


def unchecked(db: Connection, ids: Collection[int]) -> int:
    """How many have had no whole check since they were added or made due."""
    pending = among(watches.c.id, ids) & watches.c.checked_at.is_(None)
    return db.execute(select(func.count()).where(pending)).scalar_one()


def send_due(db: Connection) -> Sequence[int]:
    is_unsent = watches.c.sent_at.is_(None) | (watches.c.sent_at < func.now() - RESEND)
    due = select(watches.c.id).where(_is_due, is_unsent).with_for_update(skip_locked=True)
    sent = update(watches).where(watches.c.id.in_(due.correlate(None))).values(sent_at=func.now())
    return db.scalars(sent.returning(watches.c.id)).all()


def claim(db: Connection, watch_id: int) -> Check | None:
    """Putting the next check off serves as the lease."""
    row = db.execute(
        update(watches)
        .where(watches.c.id == watch_id, _is_due)
        .values(next_check_at=func.now() + LEASE, sent_at=None)
        .returning(watches)
    ).first()
    if row is None:
        return None
    wanted = Wanted(**row.wanted)
    return Check(row.id, row.location, row.allow_hosts, wanted, row.every, row.skips_present)


def put_off(db: Connection, check: Check, seconds: float, **values: Any) -> None:
    later = func.now() + timedelta(seconds=seconds)
    own = update(watches).where(watches.c.id == check.id)
    change_held(db, own.values(next_check_at=later, **values))


def renew(db: Connection, check: Check) -> None:
    put_off(db, check, LEASE.total_seconds())


def succeed(db: Connection, check: Check, waiting: Sequence[str], again_in: float | None) -> None:
    """`again_in` is given when files need a second look soon, to make the check whole."""
    outcome = {
        "last_success": func.now(),
        "error": None,
        "skips_present": False,
        "waiting": [storable(reason) for reason in waiting[:_WAITING_SHOWN]],
        "checked_at": func.now() if again_in is None else watches.c.checked_at,
    }
    put_off(db, check, check.every if again_in is None else again_in, **outcome)


def fail(db: Connection, check: Check, reason: str, again_in: float) -> None:
    put_off(db, check, again_in, error=storable(reason), checked_at=func.now())


def sight(db: Connection, check: Check, digests: Collection[str]) -> dict[str, float]:
    """Note what is there now. Returns those not yet handled, and for how long each has been."""
    renew(db, check)  # and keep the watch from being removed meanwhile
    pending = _of(check) & ~sightings.c.is_handled
    db.execute(delete(sightings).where(pending, ~among(sightings.c.digest, digests)))
    if digests:
        seen = {"watch_id": check.id, "is_handled": check.skips_present}
        rows = bulk(sightings, [{"digest": digest, **seen} for digest in digests])
        db.execute(rows.on_conflict_do_nothing())
    age = func.extract("epoch", func.now() - sightings.c.first_seen_at)
    return {d: float(s) for d, s in db.execute(select(sightings.c.digest, age).where(pending))}


def count_opening(db: Connection, check: Check, digest: str, change: int) -> int:
    """Raised before a file is opened and lowered afterwards, this counts the checks it killed."""
    counted = update(sightings).where(_of(check), sightings.c.digest == digest)
    counted = counted.values(opened=sightings.c.opened + change)
    return db.scalar(counted.returning(sightings.c.opened)) or 0


def handle(db: Connection, check: Check, digests: Collection[str], added: int) -> None:
    put_off(db, check, LEASE.total_seconds(), added=watches.c.added + added)
    handled = _of(check) & among(sightings.c.digest, digests)
    db.execute(update(sightings).where(handled).values(is_handled=True))


def _of(check: Check) -> ColumnElement[bool]:
    return sightings.c.watch_id == check.id


def _shown(location: str) -> str:
    return without_secrets(location) if is_link(location) else location

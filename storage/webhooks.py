"""Webhooks and their outbox, which triggers fill.

A sender needs no fencing token, since a receiver knows a repeated message by its id.
"""

from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from schemas.errors import NotFoundError
from schemas.records import storable
from schemas.settings import settings
from schemas.webhooks import Endpoint, Event, Message, Webhook, site_only
from storage.database import among
from storage.tables.feeding import deliveries, webhooks

RESEND = timedelta(seconds=30)
LEASE = timedelta(seconds=60)
PATIENCE = timedelta(days=1)
RETRIES = [timedelta(minutes=each) for each in (0.1, 1, 5, 30, 60, 120, 240, 480, 480)]

# A webhook that fails rests for as long as it has been failing, however many events wait for it.
_SHORTEST_REST, _LONGEST_REST = timedelta(seconds=5), timedelta(minutes=5)

_ENDPOINT = webhooks.c["id", "url", "secret", "allow_hosts"]
_is_own = deliveries.c.webhook_id == webhooks.c.id
_is_due = deliveries.c.due_at <= func.now()
_has_work = (webhooks.c.free_at <= func.now()) & select(1).where(_is_own, _is_due).exists()
_WORKING = {"failing_since": None, "error": None, "last_success": func.now()}


def save(
    db: Connection, url: str, secret: str, events: Sequence[Event], allow_hosts: Sequence[str]
) -> int:
    new = insert(webhooks).values(url=url, secret=secret, events=events, allow_hosts=allow_hosts)
    return int(db.execute(new.returning(webhooks.c.id)).scalar_one())


def listed(db: Connection, ids: Collection[int] = ()) -> list[Webhook]:
    """Those named, or all."""
    waiting = select(func.count()).where(_is_own).scalar_subquery().label("waiting")
    shown = select(*webhooks.c["id", "url", "events", "dropped", "last_success", "error"], waiting)
    found = [
        Webhook(**{**row._mapping, "url": site_only(row.url), "events": [*map(Event, row.events)]})
        for row in db.execute(shown.order_by(webhooks.c.id))
    ]
    if unknown := set(ids) - {each.id for each in found}:
        raise NotFoundError(
            f"There is no webhook {min(unknown)}. `matinee webhooks list` lists them."
        )
    return [each for each in found if not ids or each.id in ids]


def warnings(db: Connection) -> list[str]:
    found = []
    for each in listed(db):
        if each.error:
            found.append(f"Webhook {each.id} fails. {each.error} Events waiting: {each.waiting:,}.")
        if each.dropped:
            found.append(
                f"Webhook {each.id} has missed events: {each.dropped:,}. Catch up with "
                f"`matinee export`, and clear this with `matinee webhooks test {each.id}`."
            )
    return found


def endpoint(db: Connection, webhook_id: int) -> Endpoint:
    listed(db, [webhook_id])
    return _endpoint(*db.execute(select(*_ENDPOINT).where(webhooks.c.id == webhook_id)).one())


def remove(db: Connection, ids: Collection[int]) -> None:
    db.execute(delete(webhooks).where(among(webhooks.c.id, ids)))


def revive(db: Connection, webhook_id: int) -> None:
    """It has been shown to work, so what waits for a retry is due now."""
    own = webhooks.c.id == webhook_id
    db.execute(
        update(webhooks).where(own, webhooks.c.error.is_not(None)).values(free_at=func.now())
    )
    _set(db, webhook_id, dropped=0, **_WORKING)
    later = (deliveries.c.webhook_id == webhook_id) & ~_is_due
    db.execute(update(deliveries).where(later).values(due_at=deliveries.c.happened_at))


def needs_sender(db: Connection) -> bool:
    """True only once in a while for the same work, which keeps an unattended queue short."""
    is_unasked = webhooks.c.asked_at.is_(None) | (webhooks.c.asked_at < func.now() - RESEND)
    return bool(_take(db, _has_work & is_unasked, asked_at=func.now()))


def claim(db: Connection) -> list[Endpoint]:
    return _take(db, _has_work, free_at=func.now() + LEASE, asked_at=None)


def next_message(db: Connection, webhook_id: int) -> Message | None:
    row = db.execute(
        select(*deliveries.c["id", "type", "data"], deliveries.c.happened_at.label("timestamp"))
        .where(deliveries.c.webhook_id == webhook_id, _is_due)
        .order_by(deliveries.c.due_at)
        .limit(1)
    ).first()
    return Message(**row._mapping) if row else None


def succeed(db: Connection, webhook_id: int, message: Message) -> None:
    _set(db, webhook_id, **_WORKING)
    db.execute(delete(deliveries).where(deliveries.c.id == message.id))


def release(db: Connection, webhook_id: int) -> None:
    _set(db, webhook_id, free_at=func.now())


def fail(db: Connection, webhook_id: int, message: Message, reason: str) -> None:
    """Put the message off, so that one that is always refused holds up no other."""
    since = func.coalesce(webhooks.c.failing_since, func.now())
    rest = func.least(func.greatest(func.now() - since, _SHORTEST_REST), _LONGEST_REST)
    _set(db, webhook_id, error=storable(reason), failing_since=since, free_at=func.now() + rest)
    tried = deliveries.c.id == message.id
    attempts = db.scalar(select(deliveries.c.attempts).where(tried)) or 0
    due_at = func.now() + RETRIES[min(attempts, len(RETRIES) - 1)]
    db.execute(update(deliveries).where(tried).values(attempts=attempts + 1, due_at=due_at))
    _give_up(db, webhook_id)


def _give_up(db: Connection, webhook_id: int) -> None:
    """On messages whose retries are used up, and on those that a whole day of failing kept back."""
    kept_back = func.greatest(deliveries.c.happened_at, webhooks.c.failing_since)
    hopeless = (
        select(deliveries.c.id)
        .join(webhooks)
        .where(webhooks.c.id == webhook_id)
        .where((deliveries.c.attempts > len(RETRIES)) | (kept_back < func.now() - PATIENCE))
        .with_for_update(of=deliveries, skip_locked=True)
        .correlate(None)
    )
    dropped = db.execute(delete(deliveries).where(deliveries.c.id.in_(hopeless))).rowcount
    _set(db, webhook_id, dropped=webhooks.c.dropped + dropped)


def _take(db: Connection, chosen: ColumnElement[bool], **values: Any) -> list[Endpoint]:
    free = select(webhooks.c.id).where(chosen).with_for_update(key_share=True, skip_locked=True)
    taken = update(webhooks).where(webhooks.c.id.in_(free.correlate(None))).values(**values)
    return [_endpoint(*row) for row in db.execute(taken.returning(*_ENDPOINT))]


def _endpoint(webhook_id: int, url: str, secret: str, allow_hosts: list[str]) -> Endpoint:
    """As for a link, the hosts that were allowed when it was added stay allowed."""
    return Endpoint(webhook_id, url, secret, [*settings().allow_hosts, *allow_hosts])


def _set(db: Connection, webhook_id: int, **values: Any) -> None:
    db.execute(update(webhooks).where(webhooks.c.id == webhook_id).values(**values))

"""Which stages get a message. The backlog waits as rows, so the queues stay short."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, func, select, tuple_, update

from schemas.pipeline import Priority, Queue, Stage, StageState, Step
from storage import hosts, plans
from storage.database import Lock, among, lock
from storage.tables import stages, trailers

GRACE = timedelta(seconds=10)
_MOST_DOUBLINGS = 2

_is_due = (stages.c.state == StageState.READY) & (stages.c.next_attempt_at <= func.now())
_is_host_free = stages.c.host.is_(None) | stages.c.host.not_in(hosts.busy())


class Route(NamedTuple):
    """A trailer's stages to send now, and those that are blocked behind them."""

    names: list[str]
    is_urgent: bool = False


Routes = dict[int, Route]


class Waiting(NamedTuple):
    depth: int
    oldest_seconds: float


def admit(db: Connection, limit: int, pipeline: Sequence[Stage]) -> Routes:
    """Mark stages as sent until `limit` trailers are in flight. Urgent ones may double that."""
    lock(db, Lock.ADMISSION)
    is_in_flight = stages.c.state.in_([StageState.SENT, StageState.RUNNING])
    in_flight = set(db.scalars(select(stages.c.trailer_id).where(is_in_flight)))
    routes = _send(db, _is_due & among(stages.c.trailer_id, in_flight), resends=0)
    # One by one, since each may use up its host's turns. What was passed over stays passed over,
    # so a long backlog of a busy host is read only once.
    place = (min(Priority), 0)
    while len(in_flight) < 2 * limit:
        least = max(Priority) if len(in_flight) < limit else Priority.URGENT
        if place[0] > least or (newcomer := _next(db, place, least, in_flight)) is None:
            break
        trailer_id, priority = newcomer.trailer_id, Priority(newcomer.priority)
        place = priority, trailer_id
        in_flight.add(trailer_id)
        if newcomer.step == Step.FETCH:
            plans.add_missing_stages(db, [trailer_id], pipeline, priority)
        routes |= _send(db, _is_due & (stages.c.trailer_id == trailer_id), resends=0)
    return routes


def resend_lost(db: Connection, empty_queues: Collection[Queue]) -> Routes:
    """Mark stages whose message must have been lost as sent again.

    A message is only waiting as long as its queue holds something and no later one has been
    claimed. A timer alone would flood a queue whose workers are away.
    """
    later = stages.alias()
    overtaken = select(1).where(
        later.c.name == stages.c.name,
        later.c.sent_at > stages.c.sent_at,
        later.c.started_at >= later.c.sent_at,
        (later.c.priority != Priority.URGENT) | (stages.c.priority == Priority.URGENT),
    )
    patience = func.power(2, stages.c.resends) * GRACE.total_seconds()
    lost = (
        (stages.c.state == StageState.SENT)
        & (func.extract("epoch", func.now() - stages.c.sent_at) > patience)
        & (stages.c.queue.in_(empty_queues) | overtaken.exists())
    )
    return _send(db, lost, resends=func.least(stages.c.resends + 1, _MOST_DOUBLINGS))


def waiting(db: Connection) -> dict[str, Waiting]:
    """What waits for each queue, in the backlog or as messages."""
    oldest = func.greatest(
        func.extract("epoch", func.now() - func.min(stages.c.next_attempt_at)), 0
    )
    rows = db.execute(
        select(stages.c.queue, func.count(), oldest)
        .where(stages.c.state.in_([StageState.READY, StageState.SENT]))
        .group_by(stages.c.queue)
    )
    found = {queue: Waiting(count, float(seconds)) for queue, count, seconds in rows}
    return {queue: found.get(queue, Waiting(0, 0)) for queue in Queue}


def _next(
    db: Connection, after: tuple[int, int], least: Priority, in_flight: Collection[int]
) -> Row[*tuple[Any, ...]] | None:
    """The first stage in the backlog that may start now, with its trailer locked."""
    order = stages.c.priority, stages.c.trailer_id
    return db.execute(
        select(*order, stages.c.step)
        .join(trailers)
        .where(_is_due, tuple_(*order) > after, stages.c.priority <= least, _is_host_free)
        .where(~among(stages.c.trailer_id, in_flight))
        .order_by(*order)
        .limit(1)
        .with_for_update(of=trailers, key_share=True, skip_locked=True)
    ).first()


def _send(db: Connection, chosen: ColumnElement[bool], **values: Any) -> Routes:
    key = stages.c.trailer_id, stages.c.name
    keys = select(*key).where(chosen).with_for_update(skip_locked=True).correlate(None)
    sent = db.execute(
        update(stages)
        .where(tuple_(*key).in_(keys))
        .values(state=StageState.SENT, sent_at=func.now(), **values)
        .returning(stages.c.priority, *key)
    )
    routes: Routes = {}
    for priority, trailer_id, name in sorted(sent):
        routes.setdefault(trailer_id, Route([], priority == Priority.URGENT)).names.append(name)
    if routes:
        is_behind = among(stages.c.trailer_id, routes) & (stages.c.state == StageState.BLOCKED)
        for trailer_id, name in db.execute(select(*key).where(is_behind)):
            routes[trailer_id].names.append(name)
    return routes

"""Which stages get a message. The backlog waits as rows, so the queues stay short."""

from collections import defaultdict
from collections.abc import Collection
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, Select, func, select, tuple_, update

from schemas.pipeline import Queue, StageState
from storage.database import Lock, among, lock
from storage.tables import stages

GRACE = timedelta(seconds=10)
_MOST_DOUBLINGS = 5

# By trailer, the stages to send now and those that are blocked behind them.
Routes = dict[int, list[str]]


def admit(db: Connection, limit: int) -> Routes:
    """Mark stages as sent until `limit` trailers are in flight."""
    lock(db, Lock.ADMISSION)
    in_flight = db.scalars(
        select(stages.c.trailer_id)
        .where(stages.c.state.in_([StageState.SENT, StageState.RUNNING]))
        .distinct()
    ).all()
    due = (stages.c.state == StageState.READY) & (stages.c.next_attempt_at <= func.now())
    newcomers = db.scalars(
        select(stages.c.trailer_id)
        .where(due, ~among(stages.c.trailer_id, in_flight))
        .order_by(stages.c.priority, stages.c.trailer_id)
        .limit(max(limit - len(in_flight), 0))
    ).all()
    chosen = _keys().where(due, among(stages.c.trailer_id, [*in_flight, *newcomers]))
    return _send(db, chosen, resends=0)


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
    )
    patience = func.power(2, stages.c.resends) * GRACE.total_seconds()
    lost = _keys().where(
        stages.c.state == StageState.SENT,
        func.extract("epoch", func.now() - stages.c.sent_at) > patience,
        stages.c.queue.in_(empty_queues) | overtaken.exists(),
    )
    return _send(db, lost, resends=func.least(stages.c.resends + 1, _MOST_DOUBLINGS))


def waiting(db: Connection) -> dict[str, int]:
    """How many stages wait for each queue, in the backlog or as messages."""
    counts = db.execute(
        select(stages.c.queue, func.count())
        .where((stages.c.state == StageState.READY) | (stages.c.state == StageState.SENT))
        .group_by(stages.c.queue)
    )
    return {**dict.fromkeys(Queue, 0), **dict(counts.all())}


def _keys() -> Select[int, str]:
    return select(stages.c.trailer_id, stages.c.name).with_for_update(skip_locked=True)


def _send(db: Connection, chosen: Select[int, str], **values: Any) -> Routes:
    sent = db.execute(
        update(stages)
        .where(tuple_(stages.c.trailer_id, stages.c.name).in_(chosen.correlate(None)))
        .values(state=StageState.SENT, sent_at=func.now(), **values)
        .returning(stages.c.priority, stages.c.trailer_id, stages.c.name)
    )
    routes: Routes = defaultdict(list)
    for _, trailer_id, name in sorted(sent):
        routes[trailer_id].append(name)
    if routes:
        blocked = select(stages.c.trailer_id, stages.c.name).where(
            among(stages.c.trailer_id, routes), stages.c.state == StageState.BLOCKED
        )
        for trailer_id, name in db.execute(blocked):
            routes[trailer_id].append(name)
    return routes

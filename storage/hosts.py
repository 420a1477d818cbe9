"""Taking turns at each site, so that all workers together keep to its rate."""

from datetime import timedelta
from typing import Any

from sqlalchemy import CompoundSelect, Connection, delete, func, select, union
from sqlalchemy.dialects.postgresql import insert

from schemas.pipeline import StageState
from storage.tables import hosts, stages

# A turn may be taken this much early, since the backlog is only looked at now and then.
LEEWAY = timedelta(seconds=2)
_FORGOTTEN_AFTER = timedelta(hours=1)

_next_turn = func.greatest(hosts.c.next_turn_at, func.now())


def take_turn(db: Connection, host: str, gap: timedelta) -> bool:
    """False if it is too early."""
    turn = insert(hosts).values(name=host, next_turn_at=func.now() + gap, gap=gap)
    taken = turn.on_conflict_do_update(
        index_elements=[hosts.c.name],
        set_={"next_turn_at": _next_turn + gap, "gap": gap},
        where=hosts.c.next_turn_at <= func.now() + LEEWAY,
    )
    return db.scalar(taken.returning(hosts.c.name)) is not None


def pause(db: Connection, host: str, gap: timedelta, seconds: float) -> None:
    until = func.now() + (timedelta(seconds=seconds) + LEEWAY)
    paused = insert(hosts).values(name=host, next_turn_at=until, gap=gap)
    later = {"next_turn_at": func.greatest(hosts.c.next_turn_at, until)}
    db.execute(paused.on_conflict_do_update(index_elements=[hosts.c.name], set_=later))


def busy() -> CompoundSelect[Any]:
    """The hosts with no turn left for another message. A new one has a single turn at first."""
    horizon = func.now() + LEEWAY
    promised = (
        select(stages.c.host)
        .outerjoin(hosts, hosts.c.name == stages.c.host)
        .where(stages.c.state == StageState.SENT, stages.c.host.is_not(None))
        .group_by(stages.c.host, hosts.c.name)
        .having(hosts.c.name.is_(None) | (_next_turn + func.count() * hosts.c.gap > horizon))
        .correlate(None)
    )
    return union(select(hosts.c.name).where(hosts.c.next_turn_at > horizon), promised)


def forget_idle(db: Connection) -> None:
    db.execute(delete(hosts).where(hosts.c.next_turn_at < func.now() - _FORGOTTEN_AFTER))

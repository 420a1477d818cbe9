"""Work on a trailer that comes after it is done, and that it does not wait for."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, Connection, delete, func, literal, select, true
from sqlalchemy.dialects.postgresql import insert

from schemas.pipeline import FollowUp, StageState, State
from schemas.progress import FollowUpWork
from storage.database import among
from storage.errands import Errand, queued
from storage.leases import ClaimLostError
from storage.tables import analyses, stages, trailers
from storage.tables.follow_ups import follow_ups

_its = follow_ups.c
_is_open = _its.state.in_([State.QUEUED, State.RUNNING])
_is_busy = select(1).where(stages.c.state.in_([StageState.SENT, StageState.RUNNING])).exists()


class _Yielding(Errand):
    def renew(self, db: Connection, token: int) -> None:
        """One that is not prompt gives up its worker when a trailer comes."""
        super().renew(db, token)
        if db.scalar(select(_is_busy & ~_its.is_prompt).where(self.row)):
            raise ClaimLostError


def errand(name: FollowUp, trailer_id: int) -> Errand:
    return _Yielding(follow_ups, (_its.name == name) & (_its.trailer_id == trailer_id))


def request(
    db: Connection, name: FollowUp, ids: Collection[int] | None = None, *, is_prompt: bool = False
) -> None:
    """For these published trailers, or for all. An attempt that is under way is called off.

    Unless it `is_prompt`, it waits until no trailer is in the pipeline.
    """
    is_published = select(1).where(analyses.c.trailer_id == trailers.c.id).exists()
    wanted = (
        select(trailers.c.id, literal(name), literal(is_prompt))
        .where(is_published, true() if ids is None else among(trailers.c.id, ids))
        .order_by(trailers.c.id)
        .with_for_update(read=True, key_share=True)  # or a takedown could come between
    )
    row = insert(follow_ups).from_select(["trailer_id", "name", "is_prompt"], wanted)
    afresh = queued() | {"attempts": 0, "error": None, "is_prompt": is_prompt}
    db.execute(row.on_conflict_do_update(constraint=follow_ups.primary_key, set_=afresh))


def cancel(db: Connection, name: FollowUp) -> None:
    db.execute(delete(follow_ups).where(_its.name == name))


def next_due(db: Connection, name: FollowUp) -> int | None:
    """The newest trailer whose turn it is."""
    Errand(follow_ups, (_its.name == name) & (_its.state == State.RUNNING)).expire_lease(db)
    due = (
        select(_its.trailer_id)
        .where(_its.name == name, _its.state == State.QUEUED, _its.send_at <= func.now())
        .where(_its.is_prompt if db.scalar(select(_is_busy)) else true())
        .order_by(_its.is_prompt.desc(), _its.trailer_id.desc())
    )
    found: int | None = db.scalar(due.limit(1))
    return found


def awaiting(db: Connection, name: FollowUp, ids: Collection[int]) -> Sequence[int]:
    """Those of these trailers for which it is unfinished."""
    return db.scalars(select(_its.trailer_id).where(_of(name, ids), _is_open)).all()


def standing(db: Connection, name: FollowUp, ids: Collection[int] | None = None) -> FollowUpWork:
    errors = func.json_object_agg(_its.trailer_id, _its.error).filter(_its.state == State.FAILED)
    query = select(func.count().filter(_is_open), errors).where(_its.state != State.DONE)
    waiting, failures = db.execute(query.where(_of(name, ids))).one()
    return FollowUpWork(name=name, waiting=waiting, failures=failures or {})


def retry(db: Connection, ids: Collection[int] | None) -> None:
    """Those that failed, of these trailers or of all."""
    for name in FollowUp:
        Errand(follow_ups, _of(name, ids)).reopen(db, _its.state == State.FAILED)


def _of(name: FollowUp, ids: Collection[int] | None) -> ColumnElement[bool]:
    return (_its.name == name) & (true() if ids is None else among(_its.trailer_id, ids))

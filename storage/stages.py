"""The life of a stage: blocked → ready → sent → running → done or failed.

Every change of state locks the trailer's row first. That gives one lock order, and lets the last
of several analysers see that it is the last.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Integer,
    Row,
    Select,
    bindparam,
    cast,
    func,
    select,
    update,
)

from schemas.pipeline import Claim, Folder, Output, Priority, StageState, State, Step
from storage import cleanup
from storage.leases import LEASED, MAX_ATTEMPTS, RENEWED, UNLEASED, ClaimLostError, change_held
from storage.tables import stages, trailers

FIRST_RETRY = timedelta(seconds=3)
# A silent worker, or a server that falters, is an outage, unless it is so for one file each time.
MAX_LAPSES = 10
_LONGEST_FREEZE = timedelta(days=1)

_CRASHED = (
    "This file stopped its worker {} times, which points to a damaged or very unusual file, or "
    "to a machine that is short of memory. Export it again as an H.264 MP4 and add that."
)

# Every stage runs these, and building one takes longer than running it.
_trailer, _token = bindparam("trailer", type_=BigInteger), bindparam("held", type_=BigInteger)
_other = stages.alias()
_first_other_step = select(func.min(_other.c.step)).where(
    _other.c.trailer_id == _trailer, _other.c.token.is_distinct_from(_token)
)
_HOLD = select(trailers.c.state).where(trailers.c.id == _trailer).with_for_update(key_share=True)
_CLAIM = (
    update(stages)
    .where(stages.c.trailer_id == _trailer, stages.c.name == bindparam("stage"))
    .where(stages.c.state == StageState.SENT)
    .values(state=StageState.RUNNING, attempts=stages.c.attempts + 1, **LEASED)
    .values(started_at=func.clock_timestamp(), task=bindparam("claimant"))
    .returning(stages.c.token, stages.c.attempts)
)
_FINISH = (
    update(stages)
    .where(stages.c.trailer_id == _trailer, stages.c.token == _token)
    .values(state=StageState.DONE, finished_at=func.now(), error=None, **UNLEASED)
    .values(output_token=_token, version=bindparam("made_by"))
    .returning(
        _first_other_step.where(_other.c.state != StageState.DONE).label("unfinished"),
        _first_other_step.where(_other.c.state == StageState.BLOCKED).label("blocked"),
    )
)


def hold_trailer(db: Connection, trailer_id: int) -> State | None:
    """Its row comes first among any locks on what belongs to it. None if it has been removed."""
    state = db.scalar(_HOLD, {"trailer": trailer_id})
    return State(state) if state else None


def claim(db: Connection, trailer_id: int, name: str, task: str | None = None) -> Claim | None:
    """Take a stage and count the attempt. None means that the message was stale or doubled."""
    state = hold_trailer(db, trailer_id)
    row = db.execute(_CLAIM, {"trailer": trailer_id, "stage": name, "claimant": task}).first()
    if row is None:
        return None
    if state != State.RUNNING:
        _set_trailer(db, trailer_id, State.RUNNING)
    return Claim(name, Folder(trailer_id, row.token), row.attempts)


def renew(db: Connection, claim: Claim) -> None:
    change_held(db, update(stages).where(_held(claim)).values(RENEWED))


def finish(db: Connection, claim: Claim, version: str | None = None) -> Step | None:
    """Commit a stage's output. Returns the step that this unblocks, for the caller to send."""
    hold_trailer(db, claim.trailer_id)
    own = {"trailer": claim.trailer_id, "held": claim.folder.token, "made_by": version}
    if (first := db.execute(_FINISH, own).first()) is None:
        raise ClaimLostError
    if first.unfinished is None:
        _set_trailer(db, claim.trailer_id, State.DONE)
        cleanup.schedule(db, [claim.trailer_id])
    elif first.unfinished == first.blocked:
        db.execute(
            update(stages)
            .filter_by(trailer_id=claim.trailer_id, step=first.blocked, state=StageState.BLOCKED)
            .values(state=StageState.SENT, resends=0)
            .values(sent_at=func.now(), next_attempt_at=func.now())
        )
        return Step(first.blocked)
    return None


def fail(db: Connection, claim: Claim, reason: str) -> None:
    """End the trailer as failed, and call off its other stages."""
    _end(db, claim, state=StageState.FAILED, error=reason)
    db.execute(
        update(stages)
        .where(stages.c.trailer_id == claim.trailer_id)
        .where(stages.c.state.not_in([StageState.DONE, StageState.FAILED]))
        .values(state=StageState.BLOCKED, **UNLEASED)
    )
    _set_trailer(db, claim.trailer_id, State.FAILED, reason)
    cleanup.schedule(db, [claim.trailer_id])


def retry_later(db: Connection, claim: Claim, reason: str, at_least: float = 0) -> bool:
    """Back off, holding no slot. False: the attempts are used up, and the trailer has failed."""
    if claim.attempt >= MAX_ATTEMPTS:
        fail(db, claim, reason)
        return False
    delay = max(FIRST_RETRY * 4 ** (claim.attempt - 1), timedelta(seconds=at_least))
    _end(db, claim, state=StageState.READY, next_attempt_at=func.now() + delay, error=reason)
    return True


def hand_back(db: Connection, claim: Claim, **values: Any) -> None:
    """Give up a stage through no fault of the trailer's, so the attempt does not count."""
    _end(db, claim, state=StageState.READY, attempts=stages.c.attempts - 1, **values)


def lapse(db: Connection, claim: Claim, reason: str) -> bool:
    """Hand back after a seeming outage. False: it keeps meeting this trailer, which now fails."""
    so_far = db.scalar(select(stages.c.lapses).where(_held(claim))) or 0
    if so_far + 1 >= MAX_LAPSES:
        fail(db, claim, reason)
        return False
    hand_back(db, claim, lapses=so_far + 1, next_attempt_at=func.now() + so_far * FIRST_RETRY)
    return True


def record_crash(db: Connection, trailer_id: int, task: str) -> bool:
    """The process that ran `task` died. If it held a stage, that attempt counts."""
    hold_trailer(db, trailer_id)
    row = db.execute(_running().where(trailers.c.id == trailer_id, stages.c.task == task)).first()
    if row:
        retry_later(db, _claim_of(row), _CRASHED.format(row.attempts))
    return row is not None


def expire_leases(db: Connection) -> Sequence[Claim]:
    """Take stages back from workers that were killed, frozen or cut off."""
    expired = db.execute(
        _running()
        .where(stages.c.lease_until < func.now())
        .with_for_update(of=[trailers, stages], key_share=True, skip_locked=True)
    ).all()
    for row in expired:
        with suppress(ClaimLostError):  # a sibling has just failed the trailer
            lapse(db, _claim_of(row), _CRASHED.format(MAX_LAPSES))
    # One that thaws may write a little more, and die before it has cleared that away.
    cleanup.schedule(db, [row.trailer_id for row in expired], _LONGEST_FREEZE)
    return [_claim_of(row) for row in expired]


def hand_back_all(db: Connection) -> None:
    """For when no worker can be at work, as after a restore."""
    db.execute(
        update(stages)
        .where(stages.c.state.in_([StageState.SENT, StageState.RUNNING]))
        .values(
            state=StageState.READY,
            attempts=stages.c.attempts - cast(stages.c.state == StageState.RUNNING, Integer),
            **UNLEASED,
        )
    )


def outputs(db: Connection, trailer_id: int) -> dict[str, Output]:
    """What each of a trailer's stages last committed."""
    rows = db.execute(
        select(stages.c.name, stages.c.output_token, stages.c.version).where(
            stages.c.trailer_id == trailer_id, stages.c.output_token.is_not(None)
        )
    )
    return {name: Output(Folder(trailer_id, token), version) for name, token, version in rows}


def unfinished(db: Connection, trailer_id: int) -> Sequence[str]:
    query = select(stages.c.name).where(
        stages.c.trailer_id == trailer_id, stages.c.state != StageState.DONE
    )
    return db.scalars(query).all()


def is_reanalysis(db: Connection, claim: Claim) -> bool:
    own = select(stages.c.priority).filter_by(trailer_id=claim.trailer_id, name=claim.stage)
    return bool(db.scalar(own) == Priority.REANALYSIS)


def _running() -> Select[*tuple[Any, ...]]:
    return select(stages).join(trailers).where(stages.c.state == StageState.RUNNING)


def _claim_of(row: Row[*tuple[Any, ...]]) -> Claim:
    return Claim(row.name, Folder(row.trailer_id, row.token), row.attempts)


def _held(claim: Claim) -> ColumnElement[bool]:
    return (stages.c.trailer_id == claim.trailer_id) & (stages.c.token == claim.folder.token)


def _end(db: Connection, claim: Claim, **values: Any) -> None:
    hold_trailer(db, claim.trailer_id)
    change_held(db, update(stages).where(_held(claim)).values(**UNLEASED, **values))


def _set_trailer(db: Connection, trailer_id: int, state: State, error: str | None = None) -> None:
    db.execute(update(trailers).where(trailers.c.id == trailer_id).values(state=state, error=error))

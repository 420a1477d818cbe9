"""The life of a stage: blocked → ready → sent → running → done or failed.

Every change of state locks the trailer's row first. That gives one lock order, and lets the last
of several analysers see that it is the last.
"""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, select, update

from schemas.pipeline import Claim, Folder, Output, StageState, State, Step
from storage import cleanup
from storage.tables import stages, tokens, trailers

LEASE = timedelta(seconds=30)
MAX_ATTEMPTS = 3
FIRST_RETRY = timedelta(seconds=3)

UNLEASED: dict[str, Any] = {"token": None, "lease_until": None}
_CRASHED = (
    "This file stopped its worker {attempts} times, which points to a damaged or very unusual "
    "file. Export it again as an H.264 MP4 and add that."
)


class ClaimLostError(Exception):
    """The work was called off, or given to someone else."""


def claim(db: Connection, trailer_id: int, name: str) -> Claim | None:
    """Take a stage and count the attempt. None means that the message was stale or doubled."""
    _lock_trailer(db, trailer_id)
    row = db.execute(
        update(stages)
        .where(stages.c.trailer_id == trailer_id, stages.c.name == name)
        .where(stages.c.state == StageState.SENT)
        .values(
            state=StageState.RUNNING,
            token=tokens.next_value(),
            lease_until=func.now() + LEASE,
            started_at=func.clock_timestamp(),
            attempts=stages.c.attempts + 1,
        )
        .returning(stages.c.token, stages.c.attempts)
    ).first()
    if row is None:
        return None
    _set_trailer(db, trailer_id, State.RUNNING)
    return Claim(name, Folder(trailer_id, row.token), row.attempts)


def renew(db: Connection, claim: Claim) -> None:
    renewal = update(stages).where(_held(claim)).values(lease_until=func.now() + LEASE)
    if not db.execute(renewal).rowcount:
        raise ClaimLostError


def finish(db: Connection, claim: Claim, version: str | None = None) -> Step | None:
    """Commit a stage's output. Returns the step that this unblocks, for the caller to send."""
    _end(
        db,
        claim,
        state=StageState.DONE,
        output_token=claim.folder.token,
        version=version,
        finished_at=func.now(),
        error=None,
    )
    siblings = stages.c.trailer_id == claim.trailer_id
    unfinished = siblings & (stages.c.state != StageState.DONE)
    step = db.scalar(select(func.min(stages.c.step)).where(unfinished))
    if step is None:
        _set_trailer(db, claim.trailer_id, State.DONE)
        cleanup.schedule(db, [claim.trailer_id])
        return None
    unblocked = db.execute(
        update(stages)
        .where(siblings, stages.c.step == step, stages.c.state == StageState.BLOCKED)
        .values(state=StageState.SENT, sent_at=func.now(), resends=0)
    )
    return Step(step) if unblocked.rowcount else None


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


def retry_later(db: Connection, claim: Claim, reason: str, at_least: float = 0) -> None:
    """Back off, or fail once the attempts are used up. A waiting stage holds no slot."""
    if claim.attempt >= MAX_ATTEMPTS:
        fail(db, claim, reason)
        return
    delay = max(FIRST_RETRY * 4 ** (claim.attempt - 1), timedelta(seconds=at_least))
    _end(db, claim, state=StageState.READY, next_attempt_at=func.now() + delay, error=reason)


def hand_back(db: Connection, claim: Claim) -> None:
    """Give up a stage through no fault of the trailer's, so the attempt does not count."""
    _end(
        db,
        claim,
        state=StageState.READY,
        next_attempt_at=func.now() + FIRST_RETRY,
        attempts=stages.c.attempts - 1,
    )


def expire_leases(db: Connection) -> None:
    """Take stages back from workers that died or froze."""
    expired = db.execute(
        select(stages.c.name, stages.c.trailer_id, stages.c.token, stages.c.attempts)
        .join(trailers)
        .where(stages.c.state == StageState.RUNNING, stages.c.lease_until < func.now())
        .with_for_update(of=[trailers, stages], key_share=True, skip_locked=True)
    )
    failed = set()
    for name, trailer_id, token, attempts in expired.all():
        if trailer_id in failed:
            continue
        lost = Claim(name, Folder(trailer_id, token), attempts)
        retry_later(db, lost, _CRASHED.format(attempts=attempts))
        if attempts >= MAX_ATTEMPTS:
            failed.add(trailer_id)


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


def _held(claim: Claim) -> ColumnElement[bool]:
    return (stages.c.trailer_id == claim.trailer_id) & (stages.c.token == claim.folder.token)


def _end(db: Connection, claim: Claim, **values: Any) -> None:
    _lock_trailer(db, claim.trailer_id)
    if not db.execute(update(stages).where(_held(claim)).values(**UNLEASED, **values)).rowcount:
        raise ClaimLostError


def _lock_trailer(db: Connection, trailer_id: int) -> None:
    db.execute(select(1).where(trailers.c.id == trailer_id).with_for_update(key_share=True))


def _set_trailer(db: Connection, trailer_id: int, state: State, error: str | None = None) -> None:
    db.execute(
        update(trailers)
        .where(trailers.c.id == trailer_id, trailers.c.state != state)
        .values(state=state, error=error)
    )

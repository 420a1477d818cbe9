"""Deleting objects that no row names: packs, abandoned attempts, and all of a removed trailer.

A cleanup is noted in the transaction that makes it necessary, so a crash cannot lose it.
"""

import time
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import Connection, delete, func, select
from sqlalchemy.dialects.postgresql import insert

from schemas.pipeline import Folder, State, trailer_prefix
from storage import bucket
from storage.database import Lock, among, transaction
from storage.tables import analyses, cleanups, stages, trailers

_BATCH = 200
_SECONDS_A_SWEEP = 2


def schedule(db: Connection, trailer_ids: Sequence[int], delay: timedelta = timedelta()) -> None:
    if trailer_ids:
        note = insert(cleanups).values(due_at=func.clock_timestamp() + delay)
        db.execute(note.on_conflict_do_nothing(), [{"trailer_id": each} for each in trailer_ids])


def cancel(db: Connection, trailer_ids: Sequence[int]) -> None:
    db.execute(delete(cleanups).where(among(cleanups.c.trailer_id, trailer_ids)))


def run_due() -> None:
    with transaction() as db:
        due = db.scalars(
            select(cleanups.c.trailer_id).where(cleanups.c.due_at <= func.now()).limit(_BATCH)
        ).all()
    deadline = time.monotonic() + _SECONDS_A_SWEEP
    for trailer_id in dict.fromkeys(due):
        if time.monotonic() < deadline:
            run(trailer_id)


def may_delete(db: Connection) -> bool:
    """Not during a backup, which still needs what the rows named when it began.

    Ask after reading the rows: a backup that starts later sees those rows, or newer ones.
    """
    return bool(db.scalar(select(func.pg_try_advisory_xact_lock_shared(Lock.DELETING))))


def run(trailer_id: int) -> None:
    with transaction() as db:
        began = db.scalar(select(func.now()))
    # List first. An attempt that is not named afterwards is dead for good: tokens never return.
    stored = bucket.keys(trailer_prefix(trailer_id))
    with transaction() as db:
        folders, keep_packs = _in_use(db, trailer_id)
        if not may_delete(db):
            return
    kept = tuple(folder.key("") for folder in folders)
    packs = () if keep_packs else tuple(folder.key(bucket.PACKS) for folder in folders)
    bucket.delete(key for key in stored if not key.startswith(kept) or key.startswith(packs))
    with transaction() as db:
        db.execute(
            delete(cleanups).where(cleanups.c.trailer_id == trailer_id, cleanups.c.due_at <= began)
        )


def _in_use(db: Connection, trailer_id: int) -> tuple[set[Folder], bool]:
    state = db.scalar(
        select(trailers.c.state).where(trailers.c.id == trailer_id).with_for_update(read=True)
    )
    attempts = select(stages.c.token, stages.c.output_token).where(
        stages.c.trailer_id == trailer_id
    )
    published = select(analyses.c.tokens).where(analyses.c.trailer_id == trailer_id)
    tokens = {token for row in db.execute(attempts) for token in row if token is not None}
    tokens.update(token for by_stage in db.scalars(published) for token in by_stage.values())
    in_progress = state is not None and not State(state).is_final
    return {Folder(trailer_id, token) for token in tokens}, in_progress

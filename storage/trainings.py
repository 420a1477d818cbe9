"""The life of a training: queued → running → done or failed. Only one can be running."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, insert, select, update

from schemas.errors import NotFoundError
from schemas.learning import Training
from schemas.pipeline import State
from storage.database import Lock, lock
from storage.leases import LEASED, RENEWED, UNLEASED, change_held
from storage.tables import trainings

_INTERRUPTED = (
    "The training's worker stopped without warning, perhaps for lack of memory. "
    "The served model is unharmed. Run `matinee train` to try again."
)

_AS_QUEUED = {"state": State.QUEUED, "step": None, "progress": 0, "version": None, **UNLEASED}

_is_queued = trainings.c.state == State.QUEUED
_is_running = trainings.c.state == State.RUNNING


@dataclass(frozen=True)
class Run:
    """A worker's right to train, for as long as its token is the current one."""

    id: int
    token: int
    compare: bool
    seed: int


def request(db: Connection, edition_id: int, *, compare: bool = False, seed: int = 0) -> int:
    """Queue a training, unless the same one is waiting already."""
    lock(db, Lock.TRAININGS)
    asked = {"edition_id": edition_id, "must_compare": compare, "seed": seed}
    waiting: int | None = db.scalar(select(trainings.c.id).where(_is_queued).filter_by(**asked))
    return waiting or int(db.scalar(insert(trainings).values(asked).returning(trainings.c.id)))


def waiting(db: Connection) -> tuple[int, float]:
    """How many are queued, and for how many seconds the oldest has been."""
    oldest = func.extract("epoch", func.now() - func.min(trainings.c.requested_at))
    count, seconds = db.execute(select(func.count(), oldest).where(_is_queued)).one()
    return count, float(seconds or 0)


def hand_back_all(db: Connection) -> None:
    db.execute(update(trainings).where(_is_running).values(**_AS_QUEUED))


def can_start(db: Connection) -> bool:
    return bool(db.scalar(select(select(1).where(_is_queued).exists() & ~_any_running())))


def claim(db: Connection) -> Run | None:
    lock(db, Lock.TRAININGS)
    oldest = select(func.min(trainings.c.id)).where(_is_queued, ~_any_running()).correlate(None)
    row = db.execute(
        update(trainings)
        .where(trainings.c.id == oldest.scalar_subquery())
        .values(state=State.RUNNING, **LEASED)
        .returning(*trainings.c["id", "token", "must_compare", "seed"])
    ).first()
    return Run(*row) if row else None


def note(db: Connection, run: Run, **values: Any) -> None:
    """Record progress and renew the lease. What else `db` writes depends on this succeeding."""
    change_held(db, update(trainings).filter_by(token=run.token).values(RENEWED | values))


def finish(db: Connection, run: Run, reason: str, *, promoted: bool, labels: Iterable[int]) -> None:
    outcome = {"reason": reason, "promoted": promoted, "labels": list(labels)}
    note(db, run, state=State.DONE, step=None, progress=1, **outcome, **UNLEASED)
    earlier = (trainings.c.id != run.id) & trainings.c.labels.is_not(None)
    db.execute(update(trainings).where(earlier).values(labels=None))


def fail(db: Connection, run: Run, reason: str) -> None:
    note(db, run, state=State.FAILED, reason=reason, **UNLEASED)


def hand_back(db: Connection, run: Run) -> None:
    note(db, run, **_AS_QUEUED)


def expire_lease(db: Connection) -> None:
    expired = update(trainings).where(_is_running, trainings.c.lease_until < func.now())
    db.execute(expired.values(state=State.FAILED, reason=_INTERRUPTED, **UNLEASED))


def get(db: Connection, training_id: int) -> Training:
    row = db.execute(select(trainings).where(trainings.c.id == training_id)).first()
    if row is None:
        raise NotFoundError(f"There is no training {training_id}.")
    return Training.model_validate(row, from_attributes=True)


def latest(db: Connection, edition_id: int | None = None) -> Training | None:
    """The one that is running, or else the last that was asked for."""
    query = select(trainings.c.id).order_by(_is_running.desc(), trainings.c.id.desc()).limit(1)
    found = db.scalar(query if edition_id is None else query.filter_by(edition_id=edition_id))
    return get(db, found) if found else None


def last_labels(db: Connection) -> set[int]:
    """The digests of the labels that the last finished training saw."""
    return set(db.scalars(select(func.unnest(trainings.c.labels))))


def reasons(db: Connection) -> dict[int, str]:
    """By version, why its training did or did not promote it."""
    query = select(trainings.c.version, trainings.c.reason).where(
        trainings.c.version.is_not(None), trainings.c.reason.is_not(None)
    )
    return dict(db.execute(query).all())


def _any_running() -> ColumnElement[bool]:
    other = trainings.alias()
    return select(1).where(other.c.state == State.RUNNING).exists()

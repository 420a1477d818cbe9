"""Which stages a trailer has to go through: for the first time, after a failure, or once more."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, column, func, literal, select, true, update, values
from sqlalchemy.dialects.postgresql import insert

from schemas.pipeline import Folder, Priority, Stage, StageState, State, Step
from storage.database import among
from storage.stages import UNLEASED
from storage.tables import stages, trailers


def start(
    db: Connection,
    trailer_ids: Sequence[int],
    pipeline: Sequence[Stage],
    priority: Priority,
    uploads: Collection[Folder] = (),
) -> None:
    """Put new trailers in the backlog. Those in `uploads` have their source already."""
    _add_missing_stages(db, trailer_ids, pipeline, priority)
    for folder in uploads:
        db.execute(
            update(stages)
            .where(stages.c.trailer_id == folder.trailer_id, stages.c.step == Step.FETCH)
            .values(state=StageState.DONE, output_token=folder.token)
        )
    _ready_first_step(db, trailer_ids)


def reopen(
    db: Connection,
    trailer_ids: Sequence[int],
    pipeline: Sequence[Stage],
    priority: Priority,
    names: Collection[str] = (),
) -> None:
    """Redo the named stages and any unfinished ones, fencing off whoever is at work on them."""
    chosen = among(trailers.c.id, trailer_ids)
    db.execute(select(1).where(chosen).order_by(trailers.c.id).with_for_update(key_share=True))
    db.execute(update(trailers).where(chosen).values(state=State.QUEUED, error=None))
    _add_missing_stages(db, trailer_ids, pipeline, priority)
    db.execute(
        update(stages)
        .where(among(stages.c.trailer_id, trailer_ids))
        .where(
            stages.c.name.in_(names)
            | (stages.c.state != StageState.DONE)
            # Packs are gone by now, and whatever changes has to be published.
            | stages.c.step.in_([Step.DECODE, Step.PUBLISH])
        )
        .values(
            state=StageState.BLOCKED,
            priority=priority,
            attempts=0,
            next_attempt_at=func.now(),
            error=None,
            **UNLEASED,
        )
    )
    _ready_first_step(db, trailer_ids)


def retry(
    db: Connection, trailer_ids: Sequence[int], pipeline: Sequence[Stage], priority: Priority
) -> None:
    """Start failed trailers over. A link whose file was unreadable is downloaded again too."""
    unreadable = select(trailers.c.id).where(
        among(trailers.c.id, trailer_ids), trailers.c.link.is_not(None), trailers.c.kind.is_(None)
    )
    refetched = db.scalars(unreadable).all()
    for ids, first in ((trailer_ids, Step.DECODE), (refetched, Step.FETCH)):
        if ids:
            reopen(db, ids, pipeline, priority, [s.name for s in pipeline if s.step >= first])


def outdated(
    db: Connection, name: str, version: str, within: Sequence[int] | None = None
) -> Sequence[int]:
    """Trailers, failed ones apart, for which stage `name` has run or is running out of date."""
    settled = select(1).where(
        stages.c.trailer_id == trailers.c.id,
        stages.c.name == name,
        stages.c.state.in_([StageState.BLOCKED, StageState.READY, StageState.SENT])
        | ((stages.c.state == StageState.DONE) & (stages.c.version == version)),
    )
    query = select(trailers.c.id).where(trailers.c.state != State.FAILED, ~settled.exists())
    return db.scalars(query.where(among(trailers.c.id, within)) if within else query).all()


def _add_missing_stages(
    db: Connection, trailer_ids: Sequence[int], pipeline: Sequence[Stage], priority: Priority
) -> None:
    shape = values(column("name"), column("step"), column("queue"), name="shape").data(
        [(stage.name, stage.step, stage.queue) for stage in pipeline]
    )
    rows = (
        select(trailers.c.id, shape, literal(priority.value), literal(StageState.BLOCKED.value))
        .join_from(trailers, shape, true())
        .where(among(trailers.c.id, trailer_ids))
    )
    columns = ["trailer_id", "name", "step", "queue", "priority", "state"]
    db.execute(insert(stages).from_select(columns, rows).on_conflict_do_nothing())


def _ready_first_step(db: Connection, trailer_ids: Sequence[int]) -> None:
    earlier = stages.alias()
    db.execute(
        update(stages)
        .where(among(stages.c.trailer_id, trailer_ids))
        .where(stages.c.state == StageState.BLOCKED)
        .where(
            ~select(1)
            .where(earlier.c.trailer_id == stages.c.trailer_id, earlier.c.step < stages.c.step)
            .where(earlier.c.state != StageState.DONE)
            .exists()
        )
        .values(state=StageState.READY)
    )

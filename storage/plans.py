"""Which stages a trailer has to go through: for the first time, after a failure, or once more."""

from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta

from sqlalchemy import (
    ColumnElement,
    Connection,
    column,
    func,
    literal,
    select,
    true,
    update,
    values,
)
from sqlalchemy.dialects.postgresql import insert

from schemas.pipeline import Folder, Priority, Stage, StageState, State, Step
from storage.database import among, bulk
from storage.leases import UNLEASED
from storage.tables import stages, trailers

# A failure that may pass is reported, so that nobody waits, and then tried again after these.
_REVIVALS = [timedelta(minutes=minutes) for minutes in (10, 60, 6 * 60, 24 * 60)]
_REVIVED_AT_ONCE = 500


def start_links(db: Connection, hosts: Mapping[int, str], fetch: Stage, priority: Priority) -> None:
    """Put new links in the backlog, as one row each. Their other stages come with admission."""
    shared = _columns(fetch, priority, StageState.READY)
    if rows := [{"trailer_id": each, "host": host, **shared} for each, host in hosts.items()]:
        db.execute(bulk(stages, rows))


def start_uploads(
    db: Connection, uploads: Collection[Folder], pipeline: Sequence[Stage], priority: Priority
) -> None:
    """Put new trailers in the backlog that have their source already."""
    states = {Step.FETCH: StageState.DONE, Step.DECODE: StageState.READY}
    rows = [
        {
            "trailer_id": source.trailer_id,
            "output_token": source.token if stage.step == Step.FETCH else None,
            **_columns(stage, priority, states.get(stage.step, StageState.BLOCKED)),
        }
        for source in uploads
        for stage in pipeline
    ]
    if rows:
        db.execute(bulk(stages, rows))


def hurry(db: Connection, trailer_ids: Sequence[int], priority: Priority) -> None:
    """Raise what is left of these trailers to `priority`."""
    behind = (stages.c.priority > priority) & (stages.c.state != StageState.DONE)
    chosen = select(stages.c.trailer_id).where(among(stages.c.trailer_id, trailer_ids), behind)
    raised = _lock(db, db.scalars(chosen).all())
    db.execute(
        update(stages).where(among(stages.c.trailer_id, raised), behind).values(priority=priority)
    )


def reopen(
    db: Connection,
    trailer_ids: Sequence[int],
    pipeline: Sequence[Stage],
    priority: Priority,
    names: Collection[str] = (),
) -> None:
    """Redo the named stages and any unfinished ones, fencing off whoever is at work on them."""
    chosen = among(trailers.c.id, _lock(db, trailer_ids))
    db.execute(update(trailers).where(chosen).values(state=State.QUEUED, error=None, retry_at=None))
    add_missing_stages(db, trailer_ids, pipeline, priority)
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
            lapses=0,
            next_attempt_at=func.now(),
            error=None,
            **UNLEASED,
        )
    )
    _ready_first_step(db, trailer_ids)


def retry(
    db: Connection, trailer_ids: Sequence[int], pipeline: Sequence[Stage], priority: Priority
) -> None:
    """Start failed trailers over, because someone asked."""
    _start_over(db, trailer_ids, pipeline, priority, revivals=0)


def plan_revival(db: Connection, trailer_id: int) -> None:
    own = trailers.c.id == trailer_id
    so_far = db.execute(select(trailers.c.revivals).where(own)).scalar_one()
    if so_far < len(_REVIVALS):
        db.execute(update(trailers).where(own).values(retry_at=func.now() + _REVIVALS[so_far]))


def revive(db: Connection, pipeline: Sequence[Stage]) -> None:
    """Start over those whose failure may have passed by now."""
    due = select(trailers.c.id).where(trailers.c.retry_at <= func.now()).limit(_REVIVED_AT_ONCE)
    trailer_ids = db.scalars(due.with_for_update(key_share=True, skip_locked=True)).all()
    _start_over(db, trailer_ids, pipeline, Priority.BATCH, revivals=trailers.c.revivals + 1)


def _start_over(
    db: Connection,
    trailer_ids: Sequence[int],
    pipeline: Sequence[Stage],
    priority: Priority,
    revivals: int | ColumnElement[int],
) -> None:
    """A link whose file was unreadable is downloaded again too."""
    if not _lock(db, trailer_ids):
        return
    rows = db.execute(
        update(trailers)
        .where(among(trailers.c.id, trailer_ids))
        .values(revivals=revivals)
        .returning(trailers.c.id, trailers.c.link.is_not(None) & trailers.c.kind.is_(None))
    ).all()
    for first in (Step.FETCH, Step.DECODE):
        if ids := [each for each, is_unread in rows if is_unread == (first == Step.FETCH)]:
            reopen(db, ids, pipeline, priority, [s.name for s in pipeline if s.step >= first])


def catch_up(db: Connection, pipeline: Sequence[Stage]) -> None:
    """After an upgrade that adds a stage, trailers that are under way go back for it."""
    under_way = (
        select(stages.c.trailer_id)
        .join(trailers)
        .where(stages.c.step == Step.PUBLISH, stages.c.state != StageState.DONE)
        .where(trailers.c.state != State.FAILED)
    )
    known = func.count().filter(stages.c.name.in_([stage.name for stage in pipeline]))
    lacking = select(stages.c.trailer_id).where(stages.c.trailer_id.in_(under_way.correlate(None)))
    if ids := db.scalars(lacking.group_by(stages.c.trailer_id).having(known < len(pipeline))).all():
        reopen(db, ids, pipeline, Priority.BATCH)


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
    admitted = select(1).where(stages.c.trailer_id == trailers.c.id, stages.c.step == Step.PUBLISH)
    query = select(trailers.c.id).where(
        trailers.c.state != State.FAILED, admitted.exists(), ~settled.exists()
    )
    return db.scalars(query.where(among(trailers.c.id, within)) if within else query).all()


def add_missing_stages(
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


def _columns(stage: Stage, priority: Priority, state: StageState) -> dict[str, object]:
    return {**vars(stage), "priority": priority, "state": state}


def _lock(db: Connection, trailer_ids: Sequence[int]) -> Sequence[int]:
    chosen = select(trailers.c.id).where(among(trailers.c.id, trailer_ids)).order_by(trailers.c.id)
    return db.scalars(chosen.with_for_update(key_share=True)).all()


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

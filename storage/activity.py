"""What the pipeline is doing, and how long that has been taking."""

from collections import defaultdict
from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import Connection, Integer, cast, func, select

from schemas.pipeline import StageState, State, Step
from schemas.records import StageProgress
from storage.database import among
from storage.tables import stages, trailers

MINUTES = 60
_RECENT_TRAILERS = 50

_took = func.extract("epoch", stages.c.finished_at - stages.c.started_at)


def of_interest(db: Connection, count: int) -> list[int]:
    """Trailers at work, then those next in line, then the last that have ended."""
    in_flight = stages.c.state.in_([StageState.SENT, StageState.RUNNING])
    order = stages.c.priority, stages.c.trailer_id
    queries = (
        select(stages.c.trailer_id).where(in_flight).order_by(*order).limit(4 * count),
        select(stages.c.trailer_id)
        .where(stages.c.state == StageState.READY)
        .order_by(*order)
        .limit(count),
    )
    unfinished = list(dict.fromkeys(each for query in queries for each in db.scalars(query)))
    is_last = (stages.c.state == StageState.FAILED) | (stages.c.step == Step.PUBLISH) & (
        stages.c.state == StageState.DONE
    )
    ended = select(stages.c.trailer_id).where(is_last).order_by(stages.c.started_at.desc())
    return list(dict.fromkeys([*unfinished[:count], *db.scalars(ended.limit(count))]))


def typical_seconds(db: Connection) -> dict[str, float]:
    """For each stage, over the newest trailers that are done."""
    done = (
        select(trailers.c.id).where(trailers.c.state == State.DONE).order_by(trailers.c.id.desc())
    )
    recent = among(stages.c.trailer_id, db.scalars(done.limit(_RECENT_TRAILERS)))
    query = select(stages.c.name, func.avg(_took)).where(recent, _took > 0).group_by(stages.c.name)
    return {name: float(seconds) for name, seconds in db.execute(query)}


def running_for(db: Connection) -> dict[tuple[int, str], float]:
    seconds = func.extract("epoch", func.now() - stages.c.started_at)
    query = select(stages.c.trailer_id, stages.c.name, seconds)
    rows = db.execute(query.where(stages.c.state == StageState.RUNNING))
    return {(trailer_id, name): float(so_far) for trailer_id, name, so_far in rows}


def finished_by_minute(db: Connection) -> dict[str, list[int]]:
    """For each queue, over the last hour."""
    age = cast(func.floor(func.extract("epoch", func.now() - stages.c.finished_at) / 60), Integer)
    recent = stages.c.finished_at > func.now() - timedelta(minutes=MINUTES)
    counts: dict[str, list[int]] = defaultdict(lambda: [0] * MINUTES)
    query = select(stages.c.queue, age, func.count()).where(recent).group_by(stages.c.queue, age)
    for queue, minutes_ago, count in db.execute(query):
        counts[queue][-1 - max(minutes_ago, 0)] += count
    return counts


def stages_of(db: Connection, ids: Collection[int]) -> dict[int, list[StageProgress]]:
    found: dict[int, list[StageProgress]] = {trailer_id: [] for trailer_id in ids}
    for stage in db.execute(
        select(stages, func.nullif(func.greatest(_took, 0), 0).label("seconds"))
        .where(among(stages.c.trailer_id, ids))
        .order_by(stages.c.step, stages.c.name)
    ):
        found[stage.trailer_id].append(StageProgress.model_validate(stage, from_attributes=True))
    return found

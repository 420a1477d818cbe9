"""How far the work is, and how long the rest should take."""

from collections import Counter
from collections.abc import Mapping
from itertools import groupby

from matinee.service.status import waiting
from schemas.pipeline import Queue, StageState, State
from schemas.progress import Journey, Progress, QueueLoad
from schemas.records import StageProgress
from storage import activity, catalogue, trainings
from storage.database import transaction
from tasks import presence
from tasks.pipeline import PIPELINE

_SHOWN = 20
_NOT_BEGUN = {"state": StageState.BLOCKED, "attempts": 0} | dict.fromkeys(
    ["error", "version", "seconds"]
)


def progress() -> Progress:
    with transaction() as db:
        ids, counts = activity.of_interest(db, _SHOWN), catalogue.counts(db)
        records = {each.id: each for each in catalogue.records(db, ids)}
        stages = activity.stages_of(db, ids)
        typical, so_far = activity.typical_seconds(db), activity.running_for(db)
    between = _seconds_between_trailers(typical)
    journeys = []
    for place, trailer_id in enumerate(each for each in ids if each in records):
        record, known = records[trailer_id], {each.name: each for each in stages[trailer_id]}
        own = [known.get(s.name) or StageProgress(name=s.name, **_NOT_BEGUN) for s in PIPELINE]
        left = {
            each.name: max(typical.get(each.name, 0) - so_far.get((trailer_id, each.name), 0), 1)
            for each in own
            if each.state is not StageState.DONE
        }
        is_timed = between is not None and not record.state.is_final
        seconds = round(_longest_path(left) + place * (between or 0)) if is_timed else None
        journeys.append(Journey(**dict(record), stages=own, seconds_left=seconds))
    unfinished = counts[State.QUEUED] + counts[State.RUNNING]
    shown = [each.seconds_left for each in journeys if each.seconds_left is not None]
    total = round(max(shown) + (unfinished - len(shown)) * (between or 0)) if shown else None
    return Progress(
        unfinished=unfinished, failed=counts[State.FAILED], seconds_left=total, trailers=journeys
    )


def queues() -> list[QueueLoad]:
    with transaction() as db:
        waits, finished = waiting(db), activity.finished_by_minute(db)
        at_work, training = activity.running_for(db), trainings.latest(db)
    queue_of = {stage.name: stage.queue for stage in PIPELINE}
    running = Counter(queue_of.get(name) for _, name in at_work)
    running[Queue.TRAIN] = int(training is not None and training.state is State.RUNNING)
    workers = presence.read().counts
    return [
        QueueLoad(
            name=queue,
            depth=waits[queue].depth,
            oldest_wait=round(waits[queue].oldest_seconds),
            running=running[queue],
            workers=workers[queue],
            finished=finished[queue],
        )
        for queue in (Queue.INGEST, Queue.CPU, Queue.DETECT, Queue.ACTION, Queue.TRAIN)
    ]


def _seconds_between_trailers(typical: Mapping[str, float]) -> float | None:
    """The slowest queue sets the pace. None if nothing has been timed, or a queue stands still."""
    workers = presence.read().counts
    if not typical or not all(workers[stage.queue] for stage in PIPELINE):
        return None
    return max(
        sum(typical.get(stage.name, 0) for stage in PIPELINE if stage.queue == queue)
        / workers[queue]
        for queue in {stage.queue for stage in PIPELINE}
    )


def _longest_path(left: Mapping[str, float]) -> float:
    steps = groupby(PIPELINE, key=lambda stage: stage.step)
    return sum(max(left.get(stage.name, 0) for stage in together) for _, together in steps)

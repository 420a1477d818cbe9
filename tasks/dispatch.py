"""Sending messages. Each leaves only after the transaction that marked its stage as sent."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import groupby

from celery import Signature, chain, group
from kombu.exceptions import OperationalError

from schemas.pipeline import Queue, Stage, Step
from schemas.settings import settings
from storage import admission, trainings
from storage.database import transaction
from tasks.app import app
from tasks.pipeline import PIPELINE, PUBLISH, TRAIN

log = logging.getLogger(__name__)

# On Redis, 0 comes first. Later steps go first, so that trailers finish before others start.
_PRIORITIES = {Step.PUBLISH: 0, Step.ANALYSE: 3, Step.DECODE: 6, Step.FETCH: 6}


def canvas(trailer_id: int, names: Collection[str]) -> Signature:
    """fetch → decode → (colour ‖ motion ‖ objects ‖ actions), or the part of that in `names`.

    There is no chord. The last analyser to commit sends `publish`.
    """
    stages = [stage for stage in PIPELINE if stage.name in names and stage != PUBLISH] or [PUBLISH]
    steps = [
        [_message(stage, trailer_id) for stage in together]
        for _, together in groupby(stages, key=lambda stage: stage.step)
    ]
    *before, last = [group(step) if len(step) > 1 else step[0] for step in steps]
    return chain(*before, last) if before else last


def send(routes: admission.Routes) -> None:
    with _unless_redis_is_away():
        for trailer_id, names in routes.items():
            canvas(trailer_id, names).apply_async()


def admit() -> None:
    """Fill the free slots from the backlog."""
    with transaction() as db:
        routes = admission.admit(db, settings().in_flight)
    send(routes)


def resend_lost() -> None:
    with app.connection_for_write() as connection:
        declare = connection.default_channel.queue_declare
        empty = [queue for queue in Queue if not declare(queue.value).message_count]
    with transaction() as db:
        routes = admission.resend_lost(db, empty)
        is_training_due = Queue.TRAIN in empty and trainings.can_start(db)
    send(routes)
    if is_training_due:
        start_training()


def start_training() -> None:
    with _unless_redis_is_away():
        app.signature(TRAIN, queue=Queue.TRAIN.value).apply_async()


@contextmanager
def _unless_redis_is_away() -> Iterator[None]:
    try:
        yield
    except OperationalError:
        log.warning("Redis does not answer. The sweeper will send the waiting work later.")


def _message(stage: Stage, trailer_id: int) -> Signature:
    return app.signature(
        stage.name,
        kwargs={"trailer_id": trailer_id},
        immutable=True,
        queue=stage.queue.value,
        priority=_PRIORITIES[stage.step],
    )

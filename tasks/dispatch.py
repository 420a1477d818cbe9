"""Sending messages. Each leaves only after the transaction that marked its stage as sent."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby

from celery import Signature, chain, group
from kombu.exceptions import OperationalError

from schemas.pipeline import Queue, Stage, Step
from schemas.settings import settings
from storage import admission, neighbours, pointer, trainings, watches
from storage.database import transaction
from tasks import broker
from tasks.app import app
from tasks.pipeline import INDEX, PIPELINE, PUBLISH, TRAIN, WATCH

log = logging.getLogger(__name__)

# On Redis, 0 comes first. Later steps go first, so that trailers finish before others start.
_URGENT, _WATCHING = 0, 3
_PRIORITIES = {Step.PUBLISH: 0, Step.ANALYSE: 3, Step.DECODE: 6, Step.FETCH: 6}
_INDEXING_SECONDS = 600  # between tries, should one fail


def canvas(trailer_id: int, route: admission.Route) -> Signature:
    """fetch → decode → the analysers side by side, or the part of that in `route`.

    There is no chord. The last analyser to commit sends `publish`.
    """
    stages = [each for each in PIPELINE if each.name in route.names and each != PUBLISH]
    steps = [
        [_message(stage, trailer_id, is_urgent=route.is_urgent) for stage in together]
        for _, together in groupby(stages or [PUBLISH], key=lambda stage: stage.step)
    ]
    *before, last = [group(step) if len(step) > 1 else step[0] for step in steps]
    return chain(*before, last) if before else last


def send(routes: admission.Routes) -> None:
    with _unless_redis_is_away():
        for trailer_id, route in routes.items():
            canvas(trailer_id, route).apply_async()


def admit() -> None:
    """Fill the free slots from the backlog."""
    with transaction() as db:
        routes = admission.admit(db, settings().in_flight, PIPELINE)
    send(routes)


def is_empty(queue: Queue) -> bool:
    with app.pool.acquire(block=True) as connection:
        connection.ensure_connection(max_retries=0)
        return not connection.default_channel.queue_declare(queue.value).message_count


def resend_lost() -> None:
    empty = list(filter(is_empty, Queue))
    with transaction() as db:
        routes = admission.resend_lost(db, empty)
        is_training_due = Queue.TRAIN in empty and trainings.can_start(db)
    send(routes)
    if is_training_due:
        start_training()


def send_watches() -> None:
    with transaction() as db:
        due = watches.send_due(db)
    with _unless_redis_is_away():
        for watch_id in due:
            app.signature(WATCH, kwargs={"watch_id": watch_id}).apply_async(
                task_id=_task_id(WATCH, watch_id),
                queue=Queue.INGEST.value,
                priority=_WATCHING,
                expires=2 * watches.RESEND.total_seconds(),
            )


def start_indexing() -> None:
    """Once the served version has grown enough, or has come back without its index."""
    with transaction() as db:
        now = pointer.read(db)
        index = now and neighbours.lacking(db, now.served.version)
    if not index or not is_empty(Queue.TRAIN):
        return
    with broker.connected() as client:
        is_due = client.set(f"matinee:indexing:{index.version}", "", ex=_INDEXING_SECONDS, nx=True)
    if is_due:
        with _unless_redis_is_away():
            app.signature(
                INDEX, kwargs={"version": index.version}, queue=Queue.TRAIN.value
            ).apply_async()


def start_training() -> None:
    with _unless_redis_is_away():
        app.signature(TRAIN, queue=Queue.TRAIN.value).apply_async()


@contextmanager
def _unless_redis_is_away() -> Iterator[None]:
    try:
        yield
    except OperationalError:
        log.warning("Redis does not answer. The sweeper will send the waiting work later.")


def _message(stage: Stage, trailer_id: int, *, is_urgent: bool) -> Signature:
    return app.signature(
        stage.name,
        kwargs={"trailer_id": trailer_id},
        immutable=True,
        queue=stage.queue.value,
        priority=_URGENT if is_urgent else _PRIORITIES[stage.step],
        task_id=_task_id("trailer", trailer_id, stage.name),
    )


def _task_id(*subject: object) -> str:
    """Celery puts it in each line that it logs, and Flower shows it."""
    return "-".join(map(str, [*subject, secrets.token_hex(4)]))

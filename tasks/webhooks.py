"""Sending the events that wait in the outbox."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from kombu.exceptions import OperationalError

from schemas.errors import BadInputError, PassingError
from schemas.pipeline import Queue
from schemas.webhooks import Endpoint
from storage import webhooks
from storage.database import transaction
from tasks.app import app
from workers.webhooks import send

log = logging.getLogger(__name__)

_TURN_SECONDS = 10  # then downloads get the worker back, however much still waits
_BEFORE_DOWNLOADS = 3  # on Redis, 0 comes first


def ask_for_delivery() -> None:
    with transaction() as db:
        is_needed = webhooks.needs_sender(db)
    if is_needed:
        with suppress(OperationalError):  # Redis is away, and the sweeper will ask again
            deliver.apply_async(
                queue=Queue.INGEST.value,
                priority=_BEFORE_DOWNLOADS,
                expires=2 * webhooks.RESEND.total_seconds(),
            )


@app.task(name="deliver-webhooks")
def deliver() -> None:
    """A thread for each webhook, so that dead ones hold up no other, and share one worker."""
    with transaction() as db:
        endpoints = webhooks.claim(db)
    with ThreadPoolExecutor(len(endpoints) or 1) as pool:
        list(pool.map(_take_turn, endpoints))


def _take_turn(endpoint: Endpoint) -> None:
    end = time.monotonic() + _TURN_SECONDS
    while True:
        with transaction() as db:
            message = webhooks.next_message(db, endpoint.id)
            if message is None or time.monotonic() >= end:
                return webhooks.release(db, endpoint.id)
        try:
            send(endpoint, message)
        except (BadInputError, PassingError) as error:
            log.warning("Webhook %d did not take %s: %s", endpoint.id, message.type, error)
            with transaction() as db:
                return webhooks.fail(db, endpoint.id, message, str(error))
        with transaction() as db:
            webhooks.succeed(db, endpoint.id, message)

"""Sending and doing work that someone has asked for, and is waiting for."""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial

from kombu.exceptions import OperationalError
from sqlalchemy import Connection

from schemas.errors import MatineeError, OutageError, ServerAwayError
from schemas.pipeline import Queue
from storage.database import transaction
from storage.errands import Errand
from storage.leases import ClaimLostError
from tasks.app import app
from tasks.lease import Lease

log = logging.getLogger(__name__)

_PAUSE_AFTER_OUTAGE = timedelta(seconds=10)


def remind(errand: Errand, task: str, queue: Queue, **ids: object) -> None:
    """Send an errand's message if it is due. Someone is waiting, so it goes first on its queue."""
    with transaction() as db:
        is_due = errand.take_turn_to_send(db)
    if is_due:
        with suppress(OperationalError):  # Redis is away, and the next turn will do
            app.signature(task, kwargs=ids, queue=queue.value, priority=0).apply_async(retry=False)


def carry_out(errand: Errand, work: Callable[[int, Lease], None]) -> None:
    """Claim an errand, and do `work` with its token. The lease that runs out tells of a crash."""
    with transaction() as db:
        token = errand.claim(db)
    if token is None:
        return
    lease = Lease(partial(errand.renew, token=token))
    try:
        with lease.kept():
            work(token, lease)
    except BaseException as error:
        with suppress(ClaimLostError, OutageError), transaction() as db:
            _record(db, errand, token, error)
        if not isinstance(error, Exception):
            raise  # the worker is shutting down


def _record(db: Connection, errand: Errand, token: int, error: BaseException) -> None:
    match error:
        case ClaimLostError() | ServerAwayError() | SystemExit() | KeyboardInterrupt():
            errand.hand_back(db, token, _PAUSE_AFTER_OUTAGE)
            log.warning("Handed back: %r", error)
        case MatineeError():
            errand.fail(db, token, str(error))
        case _:
            errand.fail(db, token, f"Matinee met a fault of its own: {repr(error)[:200]}")
            log.error("Met a fault", exc_info=error)

"""What every stage's task has in common: the claim, the lease, and how each outcome is recorded."""

import logging
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from billiard.exceptions import TimeLimitExceeded, WorkerLostError
from celery import Task, signals
from sqlalchemy import Connection

from schemas.errors import BadInputError, ModelUnavailableError, OutageError, PassingError
from schemas.links import without_secrets
from schemas.pipeline import Claim, Step
from storage import cleanup, plans, stages
from storage.admission import Route
from storage.database import transaction
from storage.leases import ClaimLostError
from tasks import dispatch, outages, tallies
from tasks.app import app
from tasks.lease import Lease
from tasks.pipeline import PUBLISH
from tasks.sites import TooEarlyError
from tasks.tallies import Outcome

log = logging.getLogger(__name__)


class _FalterError(Exception):
    """An outage that was over at once, or that only this trailer meets."""


class Attempt:
    """One try at a stage."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.trailer_id = claim.trailer_id
        self.folder = claim.folder
        self.lease = Lease(lambda db: stages.renew(db, claim))
        self.unblocked: Step | None = None
        self.is_last = claim.stage == PUBLISH.name  # the trailer leaves the pipeline with it

    def finish(self, db: Connection, version: str | None = None) -> None:
        """Mark the stage done. What else `db` writes is committed with that, or not at all."""
        self.unblocked = stages.finish(db, self.claim, version)


Work = Callable[[Attempt], None]


def stage_task(name: str) -> Callable[[Work], Work]:
    """Register `work` as the Celery task of the stage `name`."""

    def register(work: Work) -> Work:
        @app.task(name=name, bind=True)
        def run(task: Task, trailer_id: int) -> None:
            claim = outages.outlast(partial(_claim, trailer_id, name, task.request.id))
            unblocked = _attempt(Attempt(claim), work, task) if claim else None
            if unblocked in (None, Step.PUBLISH):
                task.request.chain = None
            if unblocked == Step.PUBLISH:
                dispatch.send({trailer_id: Route([PUBLISH.name])})

        return work

    return register


@signals.task_failure.connect
def _note_crash(
    sender: Task, task_id: str, exception: BaseException, kwargs: dict[str, Any], **_: object
) -> None:
    """Runs in the worker's main process. If Postgres is away too, the lease sees to it."""
    if isinstance(exception, WorkerLostError | TimeLimitExceeded) and "trailer_id" in kwargs:
        with suppress(OutageError):
            with transaction() as db:
                was_at_work = stages.record_crash(db, kwargs["trailer_id"], task_id)
            if was_at_work:
                tallies.count(sender.name, Outcome.CRASH)


def _claim(trailer_id: int, name: str, task_id: str) -> Claim | None:
    with transaction() as db:
        return stages.claim(db, trailer_id, name, task_id)


def _attempt(attempt: Attempt, work: Work, task: Task) -> Step | None:
    began = time.monotonic()
    try:
        with attempt.lease.kept():
            work(attempt)
    except Exception as error:
        if isinstance(error, OutageError) and not outages.is_plain(error):
            error = _FalterError(error)
        outcome = outages.outlast(partial(_record, attempt.claim, error))
        tallies.count(attempt.claim.stage, outcome, time.monotonic() - began)
        _make_way(attempt)
        _recover(error, outcome, task)
        return None
    except BaseException as error:  # the worker is shutting down
        with suppress(OutageError):
            _record(attempt.claim, error)
        raise
    tallies.count(attempt.claim.stage, Outcome.DONE, time.monotonic() - began)
    if attempt.is_last:
        _make_way(attempt)
        return None
    return attempt.unblocked


def _make_way(attempt: Attempt) -> None:
    """The trailer has left the pipeline, for good or for a while. The sweeper also does this."""
    with suppress(OutageError):
        dispatch.admit()
        cleanup.run(attempt.trailer_id)


def _recover(error: Exception, outcome: Outcome, task: Task) -> None:
    """Keep what went wrong here from happening to the next trailer too."""
    if isinstance(error, OutageError):
        outages.wait_until_over(error)
    elif isinstance(error, ModelUnavailableError):
        # Starting again, the worker takes no work until the model loads.
        app.control.shutdown(destination=[task.request.hostname])
    elif outcome is Outcome.FAULT:
        sys.exit(1)  # some faults, such as CUDA's, spoil a process for good; the pool replaces it


def _record(claim: Claim, error: BaseException) -> Outcome:
    with transaction() as db:
        cleanup.schedule(db, [claim.trailer_id])
    try:
        with transaction() as db:
            return _judge(db, claim, error)
    except ClaimLostError:  # and then the error was only a symptom
        log.info("The work was called off, or has gone to another worker")
        return Outcome.HANDED_BACK


def _judge(db: Connection, claim: Claim, error: BaseException) -> Outcome:
    match error:
        case BadInputError():
            stages.fail(db, claim, str(error))
            log.info("Failed: %s", error)
            return Outcome.BAD_INPUT
        case PassingError():
            if not stages.retry_later(db, claim, str(error), error.retry_after):
                plans.plan_revival(db, claim.trailer_id)
            log.info("Failed for now: %s", error)
            return Outcome.PASSING
        case _FalterError():
            if not stages.lapse(db, claim, str(error)):
                plans.plan_revival(db, claim.trailer_id)
            log.warning("Handed back: %s", error)
            return Outcome.LAPSED
        case TooEarlyError():
            stages.hand_back(db, claim, host=str(error))  # so that admission knows whom it awaits
            return Outcome.HANDED_BACK
        case ClaimLostError() | ModelUnavailableError() | OutageError() | SystemExit():
            stages.hand_back(db, claim)
            log.warning("Handed back: %r", error)
            return Outcome.HANDED_BACK
    fault = without_secrets(repr(error))[:200]
    reason = f"Matinee met a fault of its own in the {claim.stage} stage: {fault}"
    stages.retry_later(db, claim, reason)
    log.error("Met a fault", exc_info=error)
    return Outcome.FAULT

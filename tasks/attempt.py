"""What every stage's task has in common: the claim, the lease, and how each outcome is recorded."""

import logging
from collections.abc import Callable
from contextlib import suppress

from celery import Task
from sqlalchemy import Connection

from schemas.errors import BadInputError, ModelUnavailableError, OutageError, PassingError
from schemas.links import without_secrets
from schemas.pipeline import Claim, Step
from storage import cleanup, stages
from storage.database import transaction
from storage.stages import ClaimLostError
from tasks import dispatch
from tasks.app import app
from tasks.lease import Lease
from tasks.pipeline import PUBLISH

log = logging.getLogger(__name__)


class Attempt:
    """One try at a stage."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.trailer_id = claim.trailer_id
        self.folder = claim.folder
        self.unblocked: Step | None = None
        self.lease = Lease(lambda db: stages.renew(db, claim))

    def finish(self, db: Connection, version: str | None = None) -> None:
        """Mark the stage done. What else `db` writes is committed with that, or not at all."""
        self.unblocked = stages.finish(db, self.claim, version)


Work = Callable[[Attempt], None]


def stage_task(name: str) -> Callable[[Work], Work]:
    """Register `work` as the Celery task of the stage `name`."""

    def register(work: Work) -> Work:
        @app.task(name=name, bind=True)
        def run(task: Task, trailer_id: int) -> None:
            with transaction() as db:
                claim = stages.claim(db, trailer_id, name)
            unblocked = _attempt(Attempt(claim), work, task) if claim else None
            if unblocked in (None, Step.PUBLISH):
                task.request.chain = None
            if unblocked == Step.PUBLISH:
                dispatch.send({trailer_id: [PUBLISH.name]})

        return work

    return register


def _attempt(attempt: Attempt, work: Work, task: Task) -> Step | None:
    try:
        with attempt.lease.kept():
            work(attempt)
    except BaseException as error:
        with suppress(ClaimLostError), transaction() as db:
            _record(db, attempt.claim, error)
        if not isinstance(error, Exception):
            raise  # the worker is shutting down
        if isinstance(error, ModelUnavailableError):
            # It would fail every trailer. Starting again, it takes none until the model loads.
            app.control.shutdown(destination=[task.request.hostname])
    else:
        if attempt.claim.stage != PUBLISH.name:
            return attempt.unblocked
    # The trailer has left the pipeline, for good or for a while.
    dispatch.admit()
    cleanup.run(attempt.trailer_id)
    return None


def _record(db: Connection, claim: Claim, error: BaseException) -> None:
    """Raises ClaimLostError if the claim is gone, in which case the error was only a symptom."""
    where = f"Trailer {claim.trailer_id}, {claim.stage}"
    match error:
        case BadInputError():
            stages.fail(db, claim, str(error))
            log.info("%s failed: %s", where, error)
        case PassingError():
            stages.retry_later(db, claim, str(error), error.retry_after)
            log.info("%s failed for now: %s", where, error)
        case ClaimLostError() | OutageError() | ModelUnavailableError() | SystemExit():
            stages.hand_back(db, claim)
            log.warning("%s was handed back: %r", where, error)
        case _:
            fault = without_secrets(repr(error))[:200]
            reason = f"Matinee met a fault of its own in the {claim.stage} stage: {fault}"
            stages.retry_later(db, claim, reason)
            log.error("%s met a fault", where, exc_info=error)

"""The sweeper: whatever went wrong, the rows say what is still to do."""

import logging

from schemas.errors import OutageError
from storage import cleanup, hosts, plans, stages, trainings
from storage.database import transaction
from tasks import dispatch, follow_ups, serving, tallies, webhooks
from tasks.pipeline import PIPELINE

log = logging.getLogger(__name__)


def sweep() -> None:
    """One chore that fails holds up no other."""
    outages = set()
    for chore in (
        _take_back,
        _revive,
        dispatch.admit,
        serving.follow_edition,
        dispatch.resend_lost,
        dispatch.send_watches,
        dispatch.start_indexing,
        follow_ups.send_due,
        webhooks.ask_for_delivery,
        cleanup.run_due,
    ):
        try:
            chore()
        except OutageError as error:
            outages.add(str(error))
        except Exception:
            log.exception("The sweeper met a fault, and will try again")
    for outage in outages:
        log.warning("The sweeper is held up: %s", outage)


def _take_back() -> None:
    with transaction() as db:
        lapsed = stages.expire_leases(db)
        trainings.expire_lease(db)
    for claim in lapsed:
        log.warning("The worker of trailer-%d-%s fell silent", claim.trailer_id, claim.stage)
        tallies.count(claim.stage, tallies.Outcome.LAPSED)


def _revive() -> None:
    with transaction() as db:
        plans.revive(db, PIPELINE)
        hosts.forget_idle(db)

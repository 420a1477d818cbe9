"""The sweeper: whatever went wrong, the rows say what is still to do."""

from storage import cleanup, stages, trainings
from storage.database import transaction
from tasks import dispatch, serving


def sweep() -> None:
    with transaction() as db:
        stages.expire_leases(db)
        trainings.expire_lease(db)
    dispatch.admit()
    serving.follow_edition()
    dispatch.resend_lost()
    cleanup.run_due()

"""The sweeper: whatever went wrong, the rows say what is still to do."""

from storage import cleanup, models, stages
from storage.database import transaction
from tasks import dispatch


def sweep() -> None:
    with transaction() as db:
        stages.expire_leases(db)
    dispatch.admit()
    dispatch.resend_lost()
    with transaction() as db:
        models.swap_if_complete(db)
    cleanup.run_due()

"""The sweeper: whatever went wrong, the rows say what is still to do."""

from storage import cleanup, models, stages
from storage.database import transaction
from tasks import dispatch
from tasks.app import SWEEP, app


@app.task(name=SWEEP, send_events=False)  # it would bury the trailers in Flower
def sweep() -> None:
    with transaction() as db:
        stages.expire_leases(db)
    dispatch.admit()
    dispatch.resend_lost()
    with transaction() as db:
        models.swap_if_complete(db)
    cleanup.run_due()

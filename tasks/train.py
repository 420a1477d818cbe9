"""The tasks of the train queue."""

import logging
from contextlib import suppress

from sqlalchemy import Connection

from schemas.errors import MatineeError, OutageError, ServerRefusalError
from storage import labels, neighbours, pointer, trainings
from storage.database import transaction
from storage.leases import ClaimLostError
from storage.trainings import Run
from tasks import serving
from tasks.app import app
from tasks.lease import Lease
from tasks.pipeline import INDEX, REFRESH, TRAIN, TRAIN_IF_CHANGED

log = logging.getLogger(__name__)

_PROGRESS_SECONDS = 0.5
# A scheduled training waits until this many labelled films have changed, or this share of them.
_ENOUGH_FILMS, _ENOUGH_SHARE = 500, 0.05


@app.task(name=TRAIN)
def train() -> None:
    with transaction() as db:
        run = trainings.claim(db)
    if run is None:
        return
    state: dict[str, object] = {"step": "Starting"}
    lease = Lease(lambda db: trainings.note(db, run, **state))

    def progress(step: str, share: float) -> None:
        lease.check()
        state.update(step=step, progress=share)

    try:
        with lease.kept(_PROGRESS_SECONDS):
            from tasks.retrain import retrain  # and with it torch, which an idle worker is spared

            retrain(run, progress)
    except BaseException as error:
        with suppress(ClaimLostError), transaction() as db:
            _record(db, run, error)
        if not isinstance(error, Exception):
            raise  # the worker is shutting down


@app.task(name=TRAIN_IF_CHANGED)
def train_if_changed() -> None:
    with transaction() as db:
        now, last = pointer.hold(db), trainings.latest(db)
        if last and not last.state.is_final:
            return
        current, seen = labels.digests(db), trainings.last_labels(db)
        changed = max(len(current - seen), len(seen - current))
        is_enough = changed >= min(_ENOUGH_FILMS, max(_ENOUGH_SHARE * len(seen), 1))
        is_enough |= bool(labels.of_viewers(db) - seen)
        if not is_enough and not (now.is_behind and now.served.folder and not now.is_pinned):
            log.info("Not training: %d of %d labelled films have changed", changed, len(current))
            return
        trainings.request(db, now.wanted.edition_id)
    train()


@app.task(name=REFRESH)
def refresh() -> None:
    """`add` does this itself. It is for a change that came another way, such as by a merge."""
    serving.refresh()


@app.task(name=INDEX)
def index(version: int) -> None:
    neighbours.build(version)


def _record(db: Connection, run: Run, error: BaseException) -> None:
    match error:
        case ServerRefusalError():  # such as a full disk, where training again would not help
            trainings.fail(db, run, str(error))
        case ClaimLostError() | OutageError() | SystemExit():
            trainings.hand_back(db, run)
            log.warning("Training %d was handed back: %r", run.id, error)
        case MatineeError():
            trainings.fail(db, run, str(error))
        case _:
            trainings.fail(db, run, f"Matinee met a fault of its own: {repr(error)[:200]}")
            log.error("Training %d met a fault", run.id, exc_info=error)

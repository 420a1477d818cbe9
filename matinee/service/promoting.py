"""Looking at the model's versions, and choosing by hand which one is served."""

from sqlalchemy import Connection

from schemas.errors import MatineeError
from schemas.learning import ModelVersion
from storage import models, pointer, trainings
from storage.database import transaction
from tasks import serving, versions

_UNTRAINED = "The joined features, untrained."
_UNFINISHED = "Its training has not finished."


def listing() -> list[ModelVersion]:
    with transaction() as db:
        return _listing(db)


def one(version: int) -> ModelVersion:
    with transaction() as db:
        models.get(db, version)
        return next(each for each in _listing(db) if each.version == version)


def promote(version: int) -> None:
    """Serve this version, whatever the gate said, until it is unpinned."""
    with transaction() as db:
        model = models.get(db, version)
    with serving.ready_to_serve(model) as (db, _):
        pointer.move(db, model, pin=True)


def previous() -> int | None:
    with transaction() as db:
        return pointer.hold(db).previous_version


def rollback() -> None:
    if (version := previous()) is None:
        raise MatineeError("No other version has been served yet, so there is none to go back to.")
    promote(version)


def unpin() -> None:
    with transaction() as db:
        pointer.set_pinned(db, is_pinned=False)


def _listing(db: Connection) -> list[ModelVersion]:
    now, reasons = pointer.hold(db), trainings.reasons(db)
    return [
        ModelVersion(
            version=model.version,
            served=model == now.served,
            pinned=model == now.served and now.is_pinned,
            created_at=model.created_at,
            reason=reasons.get(model.version, _UNFINISHED if model.folder else _UNTRAINED),
            metrics=versions.report(model),
        )
        for model in models.every(db)
    ]

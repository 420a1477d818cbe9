"""What is chosen once for a whole installation."""

from sqlalchemy import Connection, select, update

from schemas.records import Detector
from storage.tables import installation


def detector(db: Connection) -> Detector | None:
    recorded = db.scalar(select(installation.c.detector))
    return None if recorded is None else Detector(**recorded)


def record_detector(db: Connection, chosen: Detector, *, replace: bool) -> None:
    change = update(installation).values(detector=chosen.model_dump())
    db.execute(change if replace else change.where(installation.c.detector.is_(None)))

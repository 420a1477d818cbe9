"""Model versions, and the editions that they need."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Select, delete, func, insert, select, text
from sqlalchemy.exc import OperationalError

from schemas.errors import NotFoundError
from storage.database import Lock, lock
from storage.tables import editions, installation, models

KEPT = 5  # trained versions, beside the served one and the one before it

_PAUSE = 0.5
_TRIES_TO_PRUNE = 4
_LOCK_NOT_AVAILABLE = "55P03"


@dataclass(frozen=True)
class Model:
    version: int
    edition_id: int
    analyser_versions: dict[str, str] = field(compare=False)
    folder: str | None  # in the bucket; None if it is untrained
    created_at: datetime
    captioner: str | None


def get(db: Connection, version: int) -> Model:
    if not (row := db.execute(_models().where(models.c.version == version)).first()):
        raise NotFoundError(f"There is no version {version}. `matinee models` lists them.")
    return Model(*row)


def every(db: Connection) -> list[Model]:
    return [Model(*row) for row in db.execute(_models().order_by(models.c.version))]


def untrained(db: Connection, analyser_versions: Mapping[str, str]) -> Model:
    """The model that only joins an edition's features, created on first use."""
    query = _models().where(editions.c.versions == analyser_versions, models.c.folder.is_(None))
    if not (row := db.execute(query).first()):
        lock(db, Lock.SCHEMA)
        if not (row := db.execute(query).first()):
            edition = insert(editions).values(versions=analyser_versions).returning(editions.c.id)
            return create(db, db.execute(edition).scalar_one())
    return Model(*row)


def create(
    db: Connection,
    edition_id: int,
    folder: str | None = None,
    score_map: Sequence[float] | None = None,
    thresholds: Mapping[str, float] | None = None,
    captioner: str | None = None,
) -> Model:
    while not _lock_partitions(db, "EXCLUSIVE"):
        time.sleep(_PAUSE)
    version = db.execute(select(func.coalesce(func.max(models.c.version) + 1, 0))).scalar_one()
    db.execute(
        insert(models).values(
            version=version,
            edition_id=edition_id,
            folder=folder,
            score_map=score_map,
            genres=list(thresholds.items()) if thresholds else None,
            captioner=captioner,
        )
    )
    add_partition(db, version)
    return get(db, version)


def add_partition(db: Connection, version: int) -> None:
    db.execute(
        text(f"CREATE TABLE vectors_{version:d} PARTITION OF vectors FOR VALUES IN ({version:d})")
    )


def prune(db: Connection) -> None:
    """Drop old trained versions, but never the served one or the one before it."""
    trained = select(models.c.version).where(models.c.folder.is_not(None))
    if not db.scalar(select(func.pg_try_advisory_xact_lock(Lock.INDEXING))):
        return  # dropping would wait for the index, and hold up every question meanwhile
    if old := db.scalars(trained.order_by(models.c.version.desc()).offset(KEPT)).all():
        pointers = select(installation.c.served_version, installation.c.previous_version)
        spared = db.execute(pointers.with_for_update()).one()
        for version in set(old) - set(spared):
            if not any(_lock_partitions(db, "ACCESS EXCLUSIVE") for _ in range(_TRIES_TO_PRUNE)):
                return  # something long, such as a backup, is reading; the next training prunes
            db.execute(text(f"DROP TABLE vectors_{version:d}"))
            db.execute(delete(models).where(models.c.version == version))


def _models() -> Select[*tuple[Any, ...]]:
    return select(
        models.c.version,
        editions.c.id,
        editions.c.versions,
        *models.c["folder", "created_at", "captioner"],
    ).join_from(models, editions)


def _lock_partitions(db: Connection, mode_of_referenced: str) -> bool:
    """Try for every lock that adding or dropping a partition needs.

    Giving up before Postgres looks for deadlocks means that no query is ever chosen as a victim.
    """
    try:
        with db.begin_nested():
            db.execute(text("SET LOCAL lock_timeout = '250ms'"))
            db.execute(text(f"LOCK trailers, models IN {mode_of_referenced} MODE"))
            db.execute(text("LOCK ONLY vectors"))
            db.execute(text("SET LOCAL lock_timeout = 0"))
    except OperationalError as error:
        if getattr(error.orig, "pgcode", None) != _LOCK_NOT_AVAILABLE:
            raise
        return False
    return True

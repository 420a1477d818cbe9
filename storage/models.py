"""Model versions, the editions that they need, and the pointer to the one that is served."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, Select, func, insert, select, text, update

from storage.database import Lock, lock
from storage.tables import analyses, editions, installation, models, trailers

_is_changing = installation.c.wanted_version.is_distinct_from(installation.c.served_version)


@dataclass(frozen=True)
class Model:
    version: int
    edition_id: int
    analyser_versions: dict[str, str]


def untrained(db: Connection, analyser_versions: Mapping[str, str]) -> Model:
    """The model that only joins an edition's features, created on first use."""
    query = _models().where(editions.c.versions == analyser_versions).order_by(models.c.version)
    if not (row := db.execute(query).first()):
        lock(db, Lock.SCHEMA)
        if not (row := db.execute(query).first()):
            return _create(db, analyser_versions)
    return Model(*row)


def served(db: Connection, *, hold: bool = False) -> Model | None:
    """The served model. With `hold`, no swap can happen until the transaction ends."""
    pointer = select(installation.c.served_version)
    version = db.scalar(pointer.with_for_update(read=True) if hold else pointer)
    if version is None:
        return None
    return Model(*db.execute(_models().where(models.c.version == version)).one())


def want(db: Connection, model: Model) -> None:
    db.execute(update(installation).values(wanted_version=model.version))


def swap_if_complete(db: Connection) -> None:
    """Serve the wanted model, unless that would drop a trailer from the catalogue."""
    if db.scalar(select(_is_changing)) and not lacking(db):
        db.execute(select(installation).with_for_update())
        if not lacking(db):  # looked at again, now that nothing can be published
            db.execute(update(installation).values(served_version=installation.c.wanted_version))


def lacking(db: Connection) -> int:
    """How many published trailers have yet to be analysed as the wanted model needs."""
    edition = select(models.c.edition_id).where(models.c.version == installation.c.wanted_version)
    published = select(1).where(analyses.c.trailer_id == trailers.c.id)
    up_to_date = published.where(analyses.c.edition_id == edition.scalar_subquery())
    query = select(func.count(trailers.c.id)).where(published.exists(), ~up_to_date.exists())
    return db.execute(query).scalar_one()


def _models() -> Select[int, int, dict[str, str]]:
    return select(models.c.version, editions.c.id, editions.c.versions).join_from(models, editions)


def _create(db: Connection, analyser_versions: Mapping[str, str]) -> Model:
    # A partition's foreign key needs this lock. Taken first, it cannot deadlock with a publish.
    db.execute(text("LOCK trailers IN EXCLUSIVE MODE"))
    edition_id = db.execute(
        insert(editions).values(versions=analyser_versions).returning(editions.c.id)
    ).scalar_one()
    version = db.execute(select(func.coalesce(func.max(models.c.version) + 1, 0))).scalar_one()
    db.execute(insert(models).values(version=version, edition_id=edition_id))
    db.execute(
        text(f"CREATE TABLE vectors_{version:d} PARTITION OF vectors FOR VALUES IN ({version:d})")
    )
    return Model(version, edition_id, dict(analyser_versions))

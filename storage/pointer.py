"""Which version is served, which was served before it, and which edition is aimed for."""

from dataclasses import dataclass

from sqlalchemy import Connection, RowMapping, func, select, update

from schemas.errors import NotSetUpError
from schemas.pipeline import FollowUp
from storage import follow_ups, models
from storage.models import Model
from storage.tables import analyses, installation
from storage.tables import models as model_rows


@dataclass(frozen=True)
class Pointer:
    served: Model
    wanted: Model  # the untrained model of the newest edition
    previous_version: int | None
    is_pinned: bool

    @property
    def is_behind(self) -> bool:
        return self.served.edition_id != self.wanted.edition_id


def read(db: Connection) -> Pointer | None:
    """None until the installation is set up."""
    return _pointer(db, db.execute(select(installation)).mappings().one())


def served(db: Connection) -> Model:
    if (version := db.scalar(select(installation.c.served_version))) is None:
        raise NotSetUpError
    return models.get(db, version)


def hold(db: Connection, *, to_move: bool = False) -> Pointer:
    """Keep the pointer still until the transaction ends. `to_move` also stops all publishing."""
    query = select(installation).with_for_update(read=not to_move)
    if (held := _pointer(db, db.execute(query).mappings().one())) is None:
        raise NotSetUpError
    return held


def wait_for_swap(db: Connection) -> None:
    """And let none begin until the transaction ends."""
    db.execute(select(installation.c.id).with_for_update(read=True))


def move(db: Connection, model: Model, *, pin: bool) -> None:
    if model.captioner is None:
        follow_ups.cancel(db, FollowUp.CAPTIONS)
    elif model.captioner != served(db).captioner:
        follow_ups.request(db, FollowUp.CAPTIONS)
    db.execute(
        update(installation)
        .where(installation.c.served_version != model.version)
        .values(previous_version=installation.c.served_version, served_version=model.version)
    )
    set_pinned(db, is_pinned=pin)


def set_pinned(db: Connection, *, is_pinned: bool) -> None:
    db.execute(update(installation).values(is_pinned=is_pinned))


def want(db: Connection, model: Model) -> None:
    served = func.coalesce(installation.c.served_version, model.version)
    db.execute(update(installation).values(wanted_version=model.version, served_version=served))


def lacking(db: Connection) -> int:
    """How many published trailers have yet to be analysed as the wanted model needs."""
    edition = select(model_rows.c.edition_id).where(
        model_rows.c.version == installation.c.wanted_version
    )
    other = analyses.alias()
    up_to_date = select(1).where(other.c.trailer_id == analyses.c.trailer_id)
    up_to_date = up_to_date.where(other.c.edition_id == edition.scalar_subquery())
    behind = analyses.c.edition_id != edition.scalar_subquery(), ~up_to_date.exists()
    return db.execute(
        select(func.count(analyses.c.trailer_id.distinct())).where(*behind)
    ).scalar_one()


def _pointer(db: Connection, row: RowMapping) -> Pointer | None:
    if row["served_version"] is None:
        return None
    served, wanted = (models.get(db, row[name]) for name in ("served_version", "wanted_version"))
    return Pointer(served, wanted, row["previous_version"], row["is_pinned"])

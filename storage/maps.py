"""The kept maps, one for each projection. Titles and the team's genres are never kept in them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection, Row, case, delete, func, select, true
from sqlalchemy.dialects.postgresql import array, insert

from schemas.maps import MOST_POINTS, Projection
from schemas.pipeline import State
from storage.catalogue import title
from storage.database import among, bulk, halves
from storage.errands import Errand
from storage.tables import films, installation, trailers, vectors
from storage.tables.looks import map_points, maps

_LEAST_REST = timedelta(seconds=15)
_REST_FACTOR = 10  # so redrawing takes at most about a tenth of a worker's time
_REST_AFTER_FAILURE = timedelta(minutes=30)

_is_served = vectors.c.version == select(installation.c.served_version).scalar_subquery()


class Subject(NamedTuple):
    """What a map drawn now would show."""

    version: int | None
    total: int
    stamp: str  # changes whenever any vector does


class Points(NamedTuple):
    """In order of id."""

    ids: list[int]
    titles: list[str]
    xs: list[float]
    ys: list[float]
    clusters: list[int]
    genres: list[list[str]]  # the team's, or else the predicted one


@dataclass(frozen=True)
class Kept:
    version: int | None
    stamp: str | None
    state: State
    error: str | None


def errand(projection: Projection) -> Errand:
    return Errand(maps, maps.c.projection == projection)


def subject(db: Connection) -> Subject:
    served = select(installation.c.served_version).scalar_subquery()
    digest = func.sum(vectors.c.stamp.bitwise_xor(func.hashint8(vectors.c.trailer_id)))
    query = select(served, func.count(), digest).select_from(vectors).where(_is_served)
    version, total, stamps = db.execute(query).one()
    return Subject(version, total, f"{version}/{total}/{stamps}")


def kept(db: Connection, projection: Projection) -> Kept | None:
    query = select(*maps.c["version", "stamp", "state", "error"]).filter_by(projection=projection)
    row = db.execute(query).first()
    return Kept(*row) if row else None


def request(db: Connection, projection: Projection, *, is_urgent: bool) -> None:
    """Ask for a new map. Unless it is urgent, that waits until the last one has had its rest."""
    db.execute(insert(maps).values(projection=projection).on_conflict_do_nothing())
    is_rested = true() if is_urgent else maps.c.rests_until <= func.now()
    may_retry = maps.c.send_at + _REST_AFTER_FAILURE <= func.now()
    is_done = maps.c.state == State.DONE
    errand(projection).reopen(db, (is_done & is_rested) | (~is_done & may_retry))


def sample(db: Connection, version: int | None) -> Sequence[Row[int, bytes, bytes]]:
    """Ids, queries and items in pgvector's binary form. A trailer keeps its place in the draw."""
    chosen = (
        select(vectors.c.trailer_id)
        .where(vectors.c.version == version)
        .order_by(func.hashint8(vectors.c.trailer_id), vectors.c.trailer_id)
        .limit(MOST_POINTS)
    )
    return db.execute(
        select(vectors.c.trailer_id, *map(halves, vectors.c["query", "item"]))
        .where(vectors.c.version == version, among(vectors.c.trailer_id, db.scalars(chosen)))
        .order_by(vectors.c.trailer_id)
    ).all()


def save(
    db: Connection,
    projection: Projection,
    token: int,
    drawn: Subject,
    places: Mapping[int, Mapping[str, object]],
    took: timedelta,
) -> None:
    """Replace the map, leaving out the trailers that were removed while it was drawn."""
    present = select(trailers.c.id).where(among(trailers.c.id, places)).order_by(trailers.c.id)
    ids = db.scalars(present.with_for_update(read=True, key_share=True)).all()
    rests_until = func.now() + max(_LEAST_REST, _REST_FACTOR * took)
    errand(projection).finish(
        db, token, version=drawn.version, stamp=drawn.stamp, rests_until=rests_until
    )
    db.execute(delete(map_points).filter_by(projection=projection))
    if rows := [{"trailer_id": each, "projection": projection, **places[each]} for each in ids]:
        db.execute(bulk(map_points, rows))


def points(db: Connection, projection: Projection, clustering: int) -> Points | None:
    its = map_points.c
    predicted = func.array_remove(array([its.predicted_genre]), None)
    genres = case((func.cardinality(films.c.genres) > 0, films.c.genres), else_=predicted)
    rows = (
        select(its.trailer_id, title, its.x, its.y, its.clusters[clustering + 1], genres)
        .select_from(map_points.join(trailers).join(films))
        .where(its.projection == projection)
        .order_by(its.trailer_id)
    )
    # A document for each column is read several times as quickly as thousands of rows.
    columns = db.execute(select(*map(func.json_agg, rows.subquery().c))).one()
    return Points(*columns) if columns[0] else None

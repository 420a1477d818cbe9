"""Where in the catalogue people are seen."""

from collections.abc import Collection

from sqlalchemy import Connection, Select, func, select

from schemas.moments import Moment
from schemas.people import Sighting
from storage import catalogue
from storage.database import MOST_ROWS, among
from storage.tables import trailers
from storage.tables.people import faces

_SHOT = faces.c.shot, faces.c.starts_at.label("start"), faces.c.ends_at.label("end")


def of(db: Connection, person_id: int, count: int) -> list[Sighting]:
    """The most doubtful first, since those are the ones for an editor to look at."""
    rows = db.execute(
        select(faces.c.id.label("face"), trailers.c.id, catalogue.title, *_SHOT, faces.c.score)
        .add_columns(faces.c.is_confirmed.label("confirmed"))
        .join_from(faces, trailers)
        .where(faces.c.person_id == person_id)
        .order_by(faces.c.is_confirmed, faces.c.score, faces.c.id)
        .limit(min(count, MOST_ROWS))
    )
    return [Sighting(**row) for row in rows.mappings()]


def shots_with(person_ids: Collection[int]) -> Select[int, int]:
    """The trailer and number of each shot that shows them all."""
    return (
        select(faces.c.trailer_id, faces.c.shot)
        .where(among(faces.c.person_id, person_ids))
        .group_by(faces.c.trailer_id, faces.c.shot)
        .having(func.count(faces.c.person_id.distinct()) >= len(person_ids))
    )


def moments_with(db: Connection, person_ids: Collection[int], count: int) -> list[Moment]:
    """The surest first."""
    score = func.min(faces.c.score).label("score")
    rows = db.execute(
        shots_with(person_ids)
        .with_only_columns(trailers.c.id, catalogue.title, *_SHOT, score)
        .join_from(faces, trailers)
        .group_by(trailers.c.id, faces.c.starts_at, faces.c.ends_at)
        .order_by(score.desc(), trailers.c.id, faces.c.shot)
        .limit(min(count, MOST_ROWS))
    )
    return [Moment(**row) for row in rows.mappings()]

"""Editors' marks on recommendations. A mark is about two films, whichever was asked about."""

from collections.abc import Collection

from sqlalchemy import Connection, delete, func, select, tuple_
from sqlalchemy.dialects.postgresql import insert

from storage.database import among
from storage.tables import marks, trailers


def save(db: Connection, film_id: int, other_id: int, *, is_good: bool | None) -> None:
    """None takes the mark away."""
    pair = {"film_id": min(film_id, other_id), "other_id": max(film_id, other_id)}
    if is_good is None:
        db.execute(delete(marks).filter_by(**pair))
    else:
        row = insert(marks).values(**pair, is_good=is_good)
        db.execute(row.on_conflict_do_update(constraint=marks.primary_key, set_=row.excluded))


def every(db: Connection) -> list[tuple[int, int, bool]]:
    return [(film, other, is_good) for film, other, is_good in db.execute(select(marks))]


def beside(db: Connection, trailer_id: int, other_ids: Collection[int]) -> dict[int, bool]:
    """What was said of this trailer's film and each other's, by the other trailer."""
    own = (
        select(trailers.c.film_id)
        .where(trailers.c.id == trailer_id)
        .correlate(None)
        .scalar_subquery()
    )
    pair = func.least(own, trailers.c.film_id), func.greatest(own, trailers.c.film_id)
    query = select(trailers.c.id, marks.c.is_good).where(among(trailers.c.id, other_ids))
    marked = query.join(marks, tuple_(marks.c.film_id, marks.c.other_id) == tuple_(*pair))
    return dict(db.execute(marked).all())


def move(db: Connection, old_film_id: int, new_film_id: int) -> None:
    """Keep a trailer's marks when it joins another film."""
    own = (marks.c.film_id == old_film_id) | (marks.c.other_id == old_film_id)
    for *pair, is_good in db.execute(select(marks).where(own)).all():
        [other_id] = set(pair) - {old_film_id}
        if other_id != new_film_id:
            save(db, new_film_id, other_id, is_good=is_good)

"""What training is told about the catalogue, apart from features and viewings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Text, cast, func, select, update

from schemas.findings import Kind
from schemas.learning import Split
from storage.database import Lock, among, lock
from storage.tables import analyses, films, marks, trailers, viewing_totals, watched_films
from storage.tables.captions import taught_pictures

_VIEWINGS_GROWTH = 1.25  # a film's viewers or fans count as changed when they grow this much


@dataclass(frozen=True)
class Labelled:
    trailer_id: int
    kind: Kind
    film_id: int
    name: str  # the same in any home that has the same data
    split: Split | None
    genres: list[str] | None


def of_edition(db: Connection, edition_id: int) -> list[Labelled]:
    name = func.coalesce(films.c.external_id, trailers.c.source)
    rows = db.execute(
        select(trailers.c.id, trailers.c.kind, films.c.id, name, films.c.split, films.c.genres)
        .select_from(analyses.join(trailers).join(films))
        .where(analyses.c.edition_id == edition_id)
        .order_by(name, trailers.c.id)
    )
    return [Labelled(*row) for row in rows]


def save_splits(db: Connection, splits: Mapping[int, Split]) -> None:
    lock(db, Lock.IDENTITIES)  # as whoever else updates many films does
    for split in Split:
        chosen = (film_id for film_id, its in splits.items() if its == split)
        db.execute(update(films).where(among(films.c.id, chosen)).values(split=split))


def digests(db: Connection) -> set[int]:
    """One for each labelled film and captioned picture. It changes when its labels do."""
    watched = watched_films.c
    seen = (
        select(cast(func.row(_size_class(watched.viewers), _size_class(watched.fans)), Text))
        .where(watched.external_id == films.c.external_id, watched.viewers > 0)
        .scalar_subquery()
    )
    marked = (
        select(func.sum(_digest(*marks.c)))
        .where((marks.c.film_id == films.c.id) | (marks.c.other_id == films.c.id))
        .scalar_subquery()
    )
    published = (
        select(1).select_from(analyses.join(trailers)).where(trailers.c.film_id == films.c.id)
    )
    known = (
        select(
            *films.c["id", "genres", "year", "synopsis"], seen.label("seen"), marked.label("marked")
        )
        .where(published.exists())
        .cte()
        .prefix_with("MATERIALIZED")
    )
    of_films = select(_digest(*known.c)).where(
        func.num_nonnulls(known.c.genres, known.c.seen, known.c.marked) > 0
    )
    of_pictures = select(_digest(*taught_pictures.c["id", "slotted"]))
    return {*db.scalars(of_films), *db.scalars(of_pictures), *of_viewers(db)}


def of_viewers(db: Connection) -> set[int]:
    """The digest that changes when attributes do or a viewer is forgotten, if either happened."""
    return set(db.scalars(select(viewing_totals.c.viewers_stamp))) - {0}


def _digest(*columns: ColumnElement[Any]) -> ColumnElement[int]:
    return func.hashtextextended(cast(func.row(*columns), Text), 0)


def _size_class(count: ColumnElement[int]) -> ColumnElement[float]:
    return func.floor(func.ln(func.nullif(count, 0)) / func.ln(_VIEWINGS_GROWTH))

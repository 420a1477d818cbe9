"""Where viewings meet the catalogue. Watched films go by their own numbers here."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import ARRAY, REAL, Connection, Select, cast, func, literal, select

from schemas.audiences import Suggestion
from schemas.records import Names
from storage import vectors as nearest
from storage.catalogue import title
from storage.database import among
from storage.tables import films, trailers, vectors, watched_films

_watched = watched_films.c
_is_watched = _watched.external_id == films.c.external_id


class Vectors(NamedTuple):
    """A trailer's, or the mean of some films'."""

    query: list[float]
    audience: list[float] | None  # None if the version has no trained audience model


class Likenesses(NamedTuple):
    """Of the watched films that are here."""

    numbers: list[int]
    trailer_ids: list[int]  # the newest
    sizes: list[int]
    scores: list[float]


def numbers(db: Connection) -> dict[int, int]:
    """The id of each watched film that is here."""
    return dict(db.execute(select(_watched.id, films.c.id).where(_is_watched)).all())


def number_of(db: Connection, trailer_id: int) -> int | None:
    query = select(_watched.id).join_from(trailers, films).join(watched_films, _is_watched)
    found: int | None = db.scalar(query.where(trailers.c.id == trailer_id))
    return found


def vectors_of(db: Connection, version: int, trailer_id: int) -> Vectors:
    query = select(*(cast(each, ARRAY(REAL)) for each in vectors.c["query", "audience"]))
    return Vectors(*db.execute(query.filter_by(version=version, trailer_id=trailer_id)).one())


def likenesses(db: Connection, version: int, own: Vectors) -> Likenesses:
    """By the audience model without the films' appeal, or failing that as `similar` sees it."""
    column, asked = (
        (vectors.c.audience, [*own.audience[:-1], 0])
        if own.audience
        else (vectors.c.item, own.query)
    )
    score = func.avg(func.inner_product(column, cast(literal(asked, HALFVEC), HALFVEC)))
    each = _of_watched(version, _watched.id, func.max(trailers.c.id), _watched.viewers, score)
    listed = select(*map(func.json_agg, each.subquery().c))  # far quicker to read than rows
    return Likenesses(*(found or [] for found in db.execute(listed).one()))


def mean_of(
    db: Connection, version: int, watched: Sequence[int], *, is_trained: bool
) -> tuple[int, list[float]]:
    """How many of these films are here, and the mean of their vectors."""
    column = vectors.c.audience if is_trained else vectors.c.query
    each = _of_watched(version, func.avg(column).label("mean")).where(among(_watched.id, watched))
    mean = cast(func.avg(each.subquery().c.mean), ARRAY(REAL))
    count, found = db.execute(select(func.count(), mean)).one()
    return count, list(found or [])


def names(db: Connection, trailer_ids: Sequence[int]) -> dict[int, Names]:
    query = select(trailers.c.id, films.c.external_id, title).join(films)
    rows = db.execute(query.where(among(trailers.c.id, trailer_ids)))
    return {row.id: Names(id=row.id, external_id=row.external_id, title=row.title) for row in rows}


def unseen(
    db: Connection,
    version: int,
    scoring: nearest.Scoring,
    watched: Sequence[int],
    count: int,
    tags: Sequence[str],
) -> list[Suggestion]:
    seen = select(films.c.id).where(_is_watched, among(_watched.id, watched)).correlate(None)
    is_wanted = trailers.c.film_id.not_in(seen)
    rows = db.execute(nearest.best_of_each_film(scoring, is_wanted, count, tags, version))
    return [Suggestion(**row) for row in rows.mappings()]


def by_taste(vector: Sequence[float], base_logit: float | None) -> nearest.Scoring:
    """By the audience model, or without a `base_logit`, as `similar` sees it."""
    asked = cast(literal(vector, HALFVEC), HALFVEC)
    if base_logit is None:
        return nearest.Scoring(func.inner_product(vectors.c.item, asked))
    product = func.inner_product(vectors.c.audience, asked)
    return nearest.Scoring(product, lambda score: nearest.logistic(score + base_logit))


def by_popularity(viewers: int) -> nearest.Scoring:
    """A score is the share of all viewers who saw the film."""
    size = select(_watched.viewers).where(_is_watched).scalar_subquery()
    return nearest.Scoring(func.coalesce(size, 0), lambda score: score / float(viewers))


def _of_watched(version: int, *columns: Any) -> Select[*tuple[Any, ...]]:
    """A row for each film."""
    return (
        select(*columns)
        .select_from(vectors.join(trailers).join(films).join(watched_films, _is_watched))
        .where(vectors.c.version == version, _watched.viewers > 0)
        .group_by(_watched.id)
    )

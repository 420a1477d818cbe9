"""Each model's two vectors per trailer, and the search over them."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypedDict

from sqlalchemy import (
    ARRAY,
    BigInteger,
    ColumnElement,
    Connection,
    Select,
    any_,
    bindparam,
    func,
    select,
)
from sqlalchemy.dialects.postgresql import insert

from schemas.errors import NotSetUpError
from schemas.records import Encoded, Match, Names
from storage import neighbours
from storage.catalogue import title
from storage.database import MOST_ROWS, halves
from storage.films import has_tags, is_available
from storage.tables import films, installation, models, trailers, vectors

_ROWS_AT_ONCE = 1000
_SHORTLIST_FACTOR = 4


class Encoding(TypedDict):
    trailer_id: int
    stamp: int
    query: list[float]
    item: list[float]
    genre_scores: list[float] | None
    audience: list[float] | None


def logistic(logit: ColumnElement[float]) -> ColumnElement[float]:
    return 0.5 + 0.5 * func.tanh(0.5 * logit)


def _by_score_map(score: ColumnElement[float]) -> ColumnElement[float]:
    """An untrained model has no curve, and its scores are cosines."""
    curved = logistic(models.c.score_map[1] * score + models.c.score_map[2])
    return func.coalesce(curved, func.least(func.greatest(score, 0), 1))


class Scoring(NamedTuple):
    score: ColumnElement[Any]
    from_0_to_1: Callable[[ColumnElement[float]], ColumnElement[float]] = _by_score_map


def save(db: Connection, version: int, encodings: Sequence[Encoding]) -> None:
    row = insert(vectors).values(version=version)
    db.execute(
        row.on_conflict_do_update(constraint=vectors.primary_key, set_=row.excluded), encodings
    )


def newest_known(db: Connection, trailer_ids: Sequence[int], version: int | None) -> int | None:
    """The newest of these trailers that has vectors in `version`, or else in the served one."""
    query = select(func.max(vectors.c.trailer_id)).where(
        vectors.c.trailer_id.in_(trailer_ids), _in_version(version)
    )
    found: int | None = db.scalar(query)
    return found


def similar(
    db: Connection,
    trailer_id: int,
    count: int,
    *,
    any_kind: bool = False,
    tags: Sequence[str] = (),
    version: int | None = None,
) -> list[Match]:
    """The best trailer of each other film. Each try is one statement, so versions cannot mix."""
    index = neighbours.of(db, version)
    question = partial(_similar, count, any_kind, tuple(tags), index.version if index else version)

    def best(shortlist: Sequence[int] | None) -> list[Match]:
        query = question(is_shortlisted=shortlist is not None)
        rows = db.execute(query, {"asked_id": trailer_id, "shortlist": shortlist})
        return [Match(**row) for row in rows.mappings()]

    # Filters may leave too few of a shortlist. Then a longer one is tried, and at last all.
    for length in (_SHORTLIST_FACTOR * count, neighbours.LONGEST_SHORTLIST):
        if index and count < length <= neighbours.LONGEST_SHORTLIST:
            found = best(index.shortlist(db, trailer_id, length))
            if len(found) == count:
                return found
    return best(None)


@lru_cache  # putting it together takes longer than answering it
def _similar(
    count: int, any_kind: bool, tags: tuple[str, ...], version: int | None, *, is_shortlisted: bool
) -> Select[*tuple[Any, ...]]:
    asked = (
        # Taking a slice copies the vector out of its side table once, rather than for every row.
        select(func.subvector(vectors.c.query, 1, func.vector_dims(vectors.c.query)).label("query"))
        .add_columns(trailers.c.film_id, trailers.c.kind)
        .join_from(vectors, trailers)
        .where(_in_version(version), trailers.c.id == bindparam("asked_id"))
        .cte("asked")
        .prefix_with("MATERIALIZED")
    )
    is_wanted = trailers.c.film_id != asked.c.film_id
    if not any_kind:
        is_wanted &= trailers.c.kind == asked.c.kind
    if is_shortlisted:
        is_wanted &= vectors.c.trailer_id == any_(bindparam("shortlist", type_=ARRAY(BigInteger)))
    scoring = Scoring(func.inner_product(vectors.c.item, asked.c.query))
    return best_of_each_film(scoring, is_wanted, count, tags, version)


def best_of_each_film(
    scoring: Scoring,
    is_wanted: ColumnElement[bool],
    count: int,
    tags: Sequence[str],
    version: int | None,
) -> Select[*tuple[Any, ...]]:
    """The fields of a `Match`, for films that are available today and have all of `tags`."""
    score = scoring.score.label("score")
    rank = func.row_number().over(
        partition_by=trailers.c.film_id, order_by=[score.desc(), trailers.c.id]
    )
    scored = (
        select(trailers.c.id, vectors.c.version, score, rank.label("rank"))
        .join_from(vectors, trailers)
        .join(films)
        .where(_in_version(version), _is_offered(tags), is_wanted)
        .subquery()
    )
    best = (
        select(scored)
        .where(scored.c.rank == 1)
        .order_by(scored.c.score.desc(), scored.c.id)
        .limit(min(count, MOST_ROWS))
        .subquery()
    )
    return (
        select(
            best.c.id,
            films.c.external_id,
            title,
            scoring.from_0_to_1(best.c.score).label("score"),
            best.c.version.label("model"),
        )
        .join_from(best, trailers, trailers.c.id == best.c.id)
        .join(films)
        .join(models, models.c.version == best.c.version)
        .order_by(best.c.score.desc(), best.c.id)
    )


def served(db: Connection, tags: Sequence[str]) -> tuple[int, list[float] | None, list[Encoded]]:
    """The served version, its score map and all its vectors, by id. `db` is a snapshot."""
    is_served = models.c.version == installation.c.served_version
    if not (
        model := db.execute(select(*models.c["version", "score_map"]).where(is_served)).first()
    ):
        raise NotSetUpError
    rows = db.execute(
        select(trailers.c.id, films.c.external_id, title, films.c.id, trailers.c.kind)
        .add_columns(_is_offered(tags), halves(vectors.c.query), halves(vectors.c.item))
        .select_from(vectors.join(trailers).join(films))
        .where(_in_version(model.version))
        .order_by(trailers.c.id)
        .execution_options(yield_per=_ROWS_AT_ONCE)
    )
    encoded = [Encoded(Names(id=i, external_id=e, title=t), *rest) for i, e, t, *rest in rows]
    return model.version, model.score_map, encoded


def _in_version(version: int | None) -> ColumnElement[bool]:
    served = select(installation.c.served_version).scalar_subquery()
    return vectors.c.version == (served if version is None else version)


def _is_offered(tags: Sequence[str]) -> ColumnElement[bool]:
    return is_available & has_tags(tags)

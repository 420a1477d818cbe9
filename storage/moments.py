"""The shots' vectors, and the search over them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypedDict

from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import (
    ARRAY,
    BigInteger,
    ColumnElement,
    Connection,
    Select,
    Text,
    cast,
    delete,
    func,
    literal,
    select,
    tuple_,
)
from sqlalchemy.dialects.postgresql import distinct_on

from schemas.findings import Analysis
from schemas.moments import Moment
from storage import catalogue, shortlists, sightings, sketches
from storage.database import MOST_ROWS, among, bulk, halves
from storage.tables import analyses, editions, trailers
from storage.tables.search import moments


class NewShot(TypedDict):
    shot: int
    starts_at: float
    ends_at: float
    take: int
    is_card: bool
    vector: list[float]


class StoredShot(NamedTuple):
    shot: int
    start: float
    take: int
    is_card: bool
    version: str
    vector: bytes  # big-endian float16, which is read far quicker than text


@dataclass(frozen=True)
class Query:
    vector: Sequence[float]
    version: str  # of the analyser whose vectors it can be compared with
    floor: float  # the least inner product that counts as a match
    perfect: float  # the one that scores 1
    wants_cards: bool
    without: tuple[int, int] | None = None  # a trailer and its shot
    people: Collection[int] = ()  # who must all be in it


def replace(db: Connection, trailer_id: int, analyser: str, shots: Sequence[NewShot]) -> None:
    """`analyser` gave the vectors, for the analysis that this transaction has saved."""
    db.execute(delete(moments).where(moments.c.trailer_id == trailer_id))
    sketches.erase(db, trailer_id)
    if shots:
        version = db.scalars(_newest([trailer_id], editions.c.versions[analyser].astext)).one()
        shared = {"trailer_id": trailer_id, "version": version}
        db.execute(bulk(moments, [{**shared, **shot} for shot in shots]))
        places = [(shot["shot"], shot["take"], shot["is_card"]) for shot in shots]
        sketches.add(db, trailer_id, version, places, [shot["vector"] for shot in shots])


def nearest(db: Connection, query: Query, count: int) -> list[Moment]:
    """The best shot of each take, best first. `db` is a snapshot."""
    product = func.inner_product(moments.c.vector, cast(query.vector, HALFVEC))
    matches = (
        select(*moments.c["trailer_id", "shot", "starts_at", "ends_at"], product.label("product"))
        .where(moments.c.version == query.version, product >= query.floor)
        .ext(distinct_on(moments.c.trailer_id, moments.c.take))
        .order_by(moments.c.trailer_id, moments.c.take, product.desc(), moments.c.shot)
    )
    if not query.wants_cards:
        matches = matches.where(~moments.c.is_card)
    if query.without:
        matches = matches.where(tuple_(moments.c.trailer_id, moments.c.shot) != query.without)
    if (likely := _worth_scoring(db, query, count)) is not None:
        matches = matches.where(tuple_(moments.c.trailer_id, moments.c.shot).in_(likely))
    best = matches.subquery()
    rows = db.execute(
        select(trailers.c.id, catalogue.title, best.c.shot)
        .add_columns(best.c.starts_at.label("start"), best.c.ends_at.label("end"))
        .add_columns(func.least(best.c.product / query.perfect, 1).label("score"))
        .join_from(best, trailers)
        .order_by(best.c.product.desc(), trailers.c.id, best.c.shot)
        .limit(min(count, MOST_ROWS))
    )
    return [Moment(**row) for row in rows.mappings()]


def shots_of(db: Connection, trailer_ids: Collection[int]) -> dict[int, list[StoredShot]]:
    packed = halves(moments.c.vector)
    rows = db.execute(
        select(*moments.c["trailer_id", "shot", "starts_at", "take", "is_card", "version"], packed)
        .where(among(moments.c.trailer_id, trailer_ids))
        .order_by(moments.c.trailer_id, moments.c.shot)
    )
    found = defaultdict(list)
    for trailer_id, *fields in rows:
        found[trailer_id].append(StoredShot(*fields))
    return {trailer_id: found[trailer_id] for trailer_id in trailer_ids}


def overviews(db: Connection, trailer_ids: Collection[int]) -> dict[int, Analysis]:
    """The analyses that the vectors came with, less their shots. Unpublished ones are absent."""
    overview = analyses.c.report.op("-")(cast("shots", Text))
    rows = db.execute(_newest(trailer_ids, analyses.c.trailer_id, overview))
    return {trailer_id: Analysis.model_validate(report) for trailer_id, report in rows}


def _worth_scoring(db: Connection, query: Query, count: int) -> Select[int, int] | None:
    """Trailers and their shots, or None for all."""
    if query.people:
        return sightings.shots_with(query.people)
    found = shortlists.of(db, query.version, query.vector, count, wants_cards=query.wants_cards)
    if found is None:
        return None
    # As text, since Postgres takes far longer over an ARRAY[…] of thousands.
    arrays = (cast(literal(f"{{{str(each)[1:-1]}}}"), ARRAY(BigInteger)) for each in found)
    listed = func.unnest(*arrays).table_valued("trailer_id", "shot").render_derived()
    return select(listed.c.trailer_id, listed.c.shot)


def _newest(trailer_ids: Collection[int], *columns: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
    return (
        select(*columns)
        .join_from(analyses, editions)
        .where(among(analyses.c.trailer_id, trailer_ids))
        .ext(distinct_on(analyses.c.trailer_id))
        .order_by(analyses.c.trailer_id, analyses.c.published_at.desc())
    )

"""Reading the catalogue."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Integer, Result, ScalarSelect, Select, cast, func, select, true
from sqlalchemy.dialects.postgresql import JSONB, aggregate_order_by

from schemas.errors import NotFoundError
from schemas.pipeline import StageState, State
from schemas.records import Trailer, TrailerDetails, storable
from storage import activity, casts
from storage.database import among
from storage.tables import (
    analyses,
    films,
    installation,
    models,
    stages,
    successors,
    trailers,
    vectors,
)

_EXTERNAL = "ext:"
_LONGEST_ID = 18  # digits that always fit a bigint

title = func.coalesce(trailers.c.title, trailers.c.source).label("title")


def resolve(db: Connection, reference: str) -> Sequence[int]:
    """The trailers that an ID names, newest first: one, or all those of a film."""
    found: Sequence[int] = []
    if reference.startswith(_EXTERNAL):
        found = db.scalars(
            select(trailers.c.id)
            .join(films)
            .where(films.c.external_id == storable(reference.removeprefix(_EXTERNAL)))
            .order_by(trailers.c.id.desc())
        ).all()
    elif reference.isdecimal() and len(reference) <= _LONGEST_ID:
        found = sorted(current_ids(db, [int(reference)])[int(reference)], reverse=True)
    if not found:
        raise NotFoundError(
            f"There is no trailer {reference}. Use an id from `matinee list`, "
            "or ext: followed by your own id for the film."
        )
    return found


def resolve_all(db: Connection, references: Iterable[str]) -> Sequence[int]:
    return sorted({found for reference in references for found in resolve(db, reference)})


def current_ids(db: Connection, ids: Collection[int]) -> dict[int, list[int]]:
    """What each id stands for now: itself, its original, a playlist's videos, or nothing."""
    present = set(db.scalars(select(trailers.c.id).where(among(trailers.c.id, ids))))
    current = {each: [each] if each in present else [] for each in ids}
    if gone := current.keys() - present:
        heirs: dict[int, list[int]] = dict(
            db.execute(select(successors).where(among(successors.c.former_id, gone))).all()
        )
        further = current_ids(db, {heir for each in heirs.values() for heir in each})
        for former, each in heirs.items():
            current[former] = [found for heir in each for found in further[heir]]
    return current


def ids_in(
    db: Connection, states: Iterable[State], within: Iterable[int] | None = None
) -> Sequence[int]:
    query = select(trailers.c.id).where(trailers.c.state.in_(list(states)))
    if within is not None:
        query = query.where(among(trailers.c.id, within))
    return db.scalars(query.order_by(trailers.c.id)).all()


def records(db: Connection, ids: Iterable[int]) -> list[Trailer]:
    rows = db.execute(_records().where(among(trailers.c.id, ids)).order_by(trailers.c.id))
    return [Trailer(**fields) for fields in _known(rows)]


def details(db: Connection, ids: Collection[int]) -> list[TrailerDetails]:
    progress = activity.stages_of(db, ids)
    rows = db.execute(
        _records()
        .add_columns(_served(analyses.c.report).label("report"))
        .where(among(trailers.c.id, ids))
        .order_by(trailers.c.id)
    )
    found = [
        TrailerDetails(**fields.pop("report", {}), **fields, stages=progress[fields["id"]])
        for fields in _known(rows)
    ]
    casts.fill_in(db, found)
    return found


def counts(db: Connection) -> dict[State, int]:
    counted = db.execute(select(trailers.c.state, func.count()).group_by(trailers.c.state))
    return {**dict.fromkeys(State, 0), **dict(counted.all())}


def shares_done(db: Connection, ids: Collection[int]) -> dict[int, float]:
    """For those of `ids` that are still on their way, the share of their stages that is done."""
    done = func.count().filter(stages.c.state == StageState.DONE)
    query = (
        select(trailers.c.id, done, func.count())
        .join(stages)
        .where(among(trailers.c.id, ids))
        .where(trailers.c.state.in_([State.QUEUED, State.RUNNING]))
        .group_by(trailers.c.id)
    )
    return {trailer_id: done / total for trailer_id, done, total in db.execute(query)}


def _records() -> Select[*tuple[Any, ...]]:
    return select(
        *trailers.c["id", "source", "kind", "state", "error", "retry_at"],
        title,
        *films.c["external_id", "year", "genres", "synopsis"],
        *films.c["tags", "available_from", "available_until"],
        func.coalesce(_learnt_genres(), _served(analyses.c.predicted_genres)).label(
            "predicted_genres"
        ),
    ).join_from(trailers, films)


def _learnt_genres() -> ScalarSelect[Any]:
    """The served model's scores as labels, best first. NULL where it has not learnt genres."""
    scores = (
        func.unnest(vectors.c.genre_scores)
        .table_valued("score", with_ordinality="place")
        .render_derived()
    )
    genre = models.c.genres.op("->", return_type=JSONB)(cast(scores.c.place - 1, Integer))
    is_likely = scores.c.score >= genre[1].as_float()
    label = func.jsonb_build_object("label", genre[0], "score", scores.c.score, "likely", is_likely)
    return (
        select(func.jsonb_agg(aggregate_order_by(label, scores.c.score.desc(), scores.c.place)))
        .select_from(vectors.join(models).join(scores, true()))
        .where(vectors.c.trailer_id == trailers.c.id)
        .where(vectors.c.version == select(installation.c.served_version).scalar_subquery())
        .scalar_subquery()
    )


def _served(column: Any) -> ScalarSelect[Any]:
    """From the analysis that the served model uses, or else from the trailer's newest."""
    edition = (
        select(models.c.edition_id)
        .where(models.c.version == installation.c.served_version)
        .scalar_subquery()
    )
    return (
        select(column)
        .where(analyses.c.trailer_id == trailers.c.id)
        .order_by((analyses.c.edition_id == edition).desc(), analyses.c.published_at.desc())
        .limit(1)
        .scalar_subquery()
    )


def _known(rows: Result[*tuple[Any, ...]]) -> Iterator[dict[str, Any]]:
    names = [str(name) for name in rows.keys()]  # noqa: SIM118
    for row in rows.all():
        yield {name: value for name, value in zip(names, row, strict=True) if value is not None}

"""What was published about each trailer, edition by edition."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, Subquery, Text, cast, func, select
from sqlalchemy.dialects.postgresql import distinct_on, insert

from schemas.findings import Analysis
from schemas.pipeline import Output
from storage.database import among
from storage.models import Model
from storage.tables import analyses, editions, films, trailers, vectors

_FACTS = ("year", "synopsis", "genres")


@dataclass(frozen=True)
class Published:
    """All that a model is told about one trailer."""

    trailer_id: int
    stamp: int  # changes whenever the rest does
    analyser_versions: dict[str, str]
    blocks: bytes
    extras: bytes | None
    year: int | None
    synopsis: str | None
    genres: list[str] | None


def save(
    db: Connection,
    trailer_id: int,
    edition_id: int,
    analysis: Analysis,
    outputs: Mapping[str, Output],
    *,
    blocks: bytes,
    extras: bytes,
) -> None:
    report = analysis.model_dump(mode="json")
    row = insert(analyses).values(
        trailer_id=trailer_id,
        edition_id=edition_id,
        tokens={name: output.folder.token for name, output in outputs.items()},
        predicted_genres=report.pop("predicted_genres"),
        report=report,
        blocks=blocks,
        extras=extras,
        published_at=func.now(),
    )
    db.execute(row.on_conflict_do_update(constraint=analyses.primary_key, set_=row.excluded))


def any_blocks(db: Connection, edition_id: int) -> bytes | None:
    query = select(analyses.c.blocks).where(analyses.c.edition_id == edition_id).limit(1)
    found: bytes | None = db.scalar(query)
    return found


def published(db: Connection, model: Model, trailer_ids: Collection[int]) -> list[Published]:
    """None of these trailers can be removed until the transaction ends."""
    wanted = select(1).where(among(trailers.c.id, trailer_ids)).order_by(trailers.c.id)
    db.execute(wanted.with_for_update(read=True, key_share=True))
    chosen = _chosen(model, trailer_ids)
    rows = db.execute(
        select(chosen.c.trailer_id, chosen.c.stamp, editions.c.versions)
        .add_columns(*analyses.c["blocks", "extras"], *chosen.c[_FACTS])
        .join_from(chosen, editions, editions.c.id == chosen.c.edition_id)
        .join(analyses)
        .where(analyses.c.trailer_id == chosen.c.trailer_id)
        .where(among(analyses.c.trailer_id, trailer_ids))
    )
    return [Published(*row) for row in rows]


def unencoded(db: Connection, model: Model) -> Sequence[int]:
    """The published trailers whose vectors in this version are missing or out of date."""
    chosen = _chosen(model)
    current = select(1).where(
        vectors.c.version == model.version,
        vectors.c.trailer_id == chosen.c.trailer_id,
        vectors.c.stamp == chosen.c.stamp,
    )
    query = select(chosen.c.trailer_id).where(~current.exists()).order_by(chosen.c.trailer_id)
    return db.scalars(query).all()


def _chosen(model: Model, within: Collection[int] | None = None) -> Subquery:
    """Each trailer's analysis of the model's edition, or else its newest."""
    told = [func.extract("epoch", analyses.c.published_at)]
    facts = list(films.c[_FACTS]) if model.folder else []
    stamp = func.hashtextextended(cast(func.row(*told, *facts), Text), 0)
    query = (
        select(*analyses.c["trailer_id", "edition_id"], *films.c[_FACTS])
        .add_columns(stamp.label("stamp"))
        .select_from(analyses.join(trailers).join(films))
        .ext(distinct_on(analyses.c.trailer_id))
        .order_by(
            analyses.c.trailer_id,
            analyses.c.edition_id != model.edition_id,
            analyses.c.published_at.desc(),
        )
    )
    if within is not None:
        query = query.where(among(analyses.c.trailer_id, within))
    return query.subquery()

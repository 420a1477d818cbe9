"""What was published about each trailer, edition by edition."""

from collections.abc import Mapping

from sqlalchemy import Connection, func, select
from sqlalchemy.dialects.postgresql import insert

from schemas.findings import Analysis
from schemas.pipeline import Output
from storage.tables import analyses


def save(
    db: Connection,
    trailer_id: int,
    edition_id: int,
    analysis: Analysis,
    blocks: bytes,
    outputs: Mapping[str, Output],
) -> None:
    report = analysis.model_dump(mode="json")
    row = insert(analyses).values(
        trailer_id=trailer_id,
        edition_id=edition_id,
        tokens={name: output.folder.token for name, output in outputs.items()},
        predicted_genres=report.pop("predicted_genres"),
        report=report,
        blocks=blocks,
        published_at=func.now(),
    )
    db.execute(row.on_conflict_do_update(constraint=analyses.primary_key, set_=row.excluded))


def blocks(db: Connection, edition_id: int, trailer_id: int | None = None) -> bytes | None:
    """The pooled features of a trailer, or of any one trailer of the edition."""
    query = select(analyses.c.blocks).where(analyses.c.edition_id == edition_id).limit(1)
    if trailer_id is not None:
        query = query.where(analyses.c.trailer_id == trailer_id)
    found: bytes | None = db.scalar(query)
    return found

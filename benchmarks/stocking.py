"""Putting made-up films into a catalogue as if they had been through the pipeline."""

from collections.abc import Sequence

from sqlalchemy import Connection, insert, update

from benchmarks.generated import Film
from schemas import records
from schemas.findings import Kind
from schemas.pipeline import State
from storage import pointer, tables, trailers
from storage.database import among
from workers import arrays


def stock(db: Connection, made: Sequence[Film], first: int = 0) -> list[int]:
    """The films' own ids count up from `first`. They get vectors with the next swap."""
    ids = list(trailers.new_ids(db, len(made)))
    entries = {
        trailer_id: records.Entry(
            location=f"https://films.example/{number}.mp4",
            film=records.Film(external_id=str(number), genres=list(film.genres) or None),
        )
        for number, (trailer_id, film) in enumerate(zip(ids, made, strict=True), first)
    }
    trailers.create(db, entries, trailers.Terms())
    done = update(tables.trailers).values(kind=Kind.VIDEO, state=State.DONE)
    db.execute(done.where(among(tables.trailers.c.id, ids)))
    analysed(db, ids, made)
    return ids


def analysed(db: Connection, ids: Sequence[int], made: Sequence[Film]) -> None:
    """Publish these trailers' features in the wanted edition."""
    row = insert(tables.analyses).values(
        edition_id=pointer.hold(db).wanted.edition_id, tokens={}, predicted_genres=[], report={}
    )
    stored = [
        {
            "trailer_id": trailer_id,
            "blocks": arrays.to_bytes(film.portrait.blocks, compress=False),
            "extras": arrays.to_bytes(film.portrait.extras, compress=False),
        }
        for trailer_id, film in zip(ids, made, strict=True)
    ]
    db.execute(row, stored)

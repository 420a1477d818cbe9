"""What a team tells Matinee about which films belong together: viewings, and editors' marks."""

from schemas.errors import BadInputError
from schemas.viewings import ViewingsImport
from storage import catalogue, films, marks, viewings
from storage.database import Lock, lock, transaction
from workers.ingest.viewings import ViewingsTable


def import_viewings(data: bytes, name: str, rating_scale: float | None = None) -> ViewingsImport:
    table = ViewingsTable(data, name, rating_scale)
    tally = viewings.save(table)
    return ViewingsImport(
        **tally.model_dump(),
        rating_scale=table.rating_scale,
        refused=table.refused,
        refusals=table.refusals,
    )


def mark(reference: str, other_reference: str, *, is_good: bool | None) -> None:
    """Say whether two films are a good match. None takes that back."""
    with transaction() as db:
        lock(db, Lock.IDENTITIES)
        film_id, other_id = (
            films.of_trailer(db, catalogue.resolve(db, each)[0])[0]
            for each in (reference, other_reference)
        )
        if film_id == other_id:
            raise BadInputError("These are the same film, which is never recommended for itself.")
        marks.save(db, film_id, other_id, is_good=is_good)

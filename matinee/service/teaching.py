"""What a team tells Matinee: viewings, its viewers' attributes, and editors' marks.

What needs numpy and pyarrow is imported when it is used, since they are slow to import.
"""

from collections.abc import Sequence

from schemas.errors import BadInputError
from schemas.viewings import AttributesImport, Erasure, ViewingsImport
from storage import catalogue, films, marks
from storage.database import Lock, lock, transaction
from workers.ingest.ids import viewer_id


def import_viewings(data: bytes, name: str, rating_scale: float | None = None) -> ViewingsImport:
    from storage.viewings import save
    from workers.ingest.viewings import read_viewings

    file = read_viewings(data, name, rating_scale)
    return ViewingsImport(
        **save(file.viewings).model_dump(),
        rating_scale=file.rating_scale,
        refused=file.refused,
        refusals=file.refusals,
    )


def import_attributes(data: bytes, name: str) -> AttributesImport:
    from storage.viewers import describe
    from workers.ingest.attributes import read_attributes

    file = read_attributes(data, name)
    forgotten = describe(file.viewers)
    return AttributesImport(
        viewers=len(file.viewers) - forgotten,
        attributes=file.names,
        identifying=file.identifying,
        forgotten=forgotten,
        refused=file.refused,
        refusals=file.refusals,
    )


def forget(viewers: Sequence[str]) -> Erasure:
    """Erase them, and keep them out of every later import, whether or not they are known."""
    from storage.viewers import forget

    return forget([viewer_id(typed) for typed in viewers])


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

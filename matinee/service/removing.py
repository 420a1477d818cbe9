"""Takedowns."""

from collections.abc import Sequence

from schemas.records import Trailer
from storage import captions, catalogue, cleanup, pointer, trailers
from storage.database import Lock, lock, transaction


def remove(references: Sequence[str]) -> list[Trailer]:
    """Erase these trailers, or all of a film's, wherever they are in the pipeline."""
    with transaction() as db:
        lock(db, Lock.IDENTITIES)
        # An enrolment and a swap lock many trailers' rows, in an order of their own.
        lock(db, Lock.PEOPLE, shared=True)
        pointer.wait_for_swap(db)
        ids = catalogue.resolve_all(db, references)
        removed = catalogue.records(db, ids)
        captions.forget_images_of(db, ids)
        trailers.remove(db, ids)
    for trailer_id in ids:
        cleanup.run(trailer_id)
    return removed

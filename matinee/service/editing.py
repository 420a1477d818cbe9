"""Correcting what is known of a trailer and its film."""

from schemas.records import Correction, Trailer
from storage import catalogue, trailers
from storage.database import Lock, lock, transaction
from tasks import serving


def correct(reference: str, correction: Correction) -> Trailer:
    """The title is this trailer's. The rest is its film's, and so its siblings' too."""
    with transaction() as db:
        lock(db, Lock.IDENTITIES)
        trailer_id = catalogue.resolve(db, reference)[0]
        [before] = catalogue.records(db, [trailer_id])
        trailers.correct(db, trailer_id, correction)
        [after] = catalogue.records(db, [trailer_id])
    if (before.year, before.synopsis, before.genres) == (after.year, after.synopsis, after.genres):
        return after
    serving.refresh()
    with transaction() as db:  # its predicted genres have changed with its vectors
        return next(iter(catalogue.records(db, [trailer_id])), after)

"""Giving each shot its caption: an editor's, or else the captioner's, or else a composed one."""

from collections.abc import Sequence
from math import isqrt

from sqlalchemy import Connection

from schemas.captions import Look
from schemas.errors import MatineeError, NotFoundError
from schemas.findings import Author, Shot
from schemas.records import TrailerDetails
from storage import captions, catalogue
from storage.captions import SEVERAL, Written
from storage.database import transaction
from workers.captions.composing import compose
from workers.captions.filling import fill


def details(db: Connection, ids: Sequence[int]) -> list[TrailerDetails]:
    fill_in(db, trailers := catalogue.details(db, ids))
    return trailers


def uncaptioned(reference: str) -> TrailerDetails:
    with transaction() as db:
        return catalogue.details(db, catalogue.resolve(db, reference)[:1])[0]


def fill_in(db: Connection, trailers: Sequence[TrailerDetails]) -> None:
    """Names are filled in now, so that a caption always agrees with the people list."""
    ids = [each.id for each in trailers]
    edited, written = captions.edited(db, ids), captions.written(db, ids)
    for trailer in trailers:
        for shot in trailer.shots:
            if own := [text for time, text in edited[trailer.id] if shot.holds(time)]:
                shot.caption, shot.caption_source = own[-1], Author.EDITOR
            elif words := _written_for(shot, written):
                shot.caption = "".join(fill(words.words, shot.names))
                shot.caption_source = Author.HOUSE_STYLE
            elif composed := compose(shot):
                shot.caption, shot.caption_source = composed, Author.COMPOSED


def shot_of(trailer: TrailerDetails, place: int, *, first: int = 0) -> Shot:
    """`first` is the number by which the caller knows the first shot."""
    if not trailer.shots:
        raise MatineeError(f"Trailer {trailer.id} has not been analysed, so it has no shots.")
    if place - first not in range(len(trailer.shots)):
        last = first + len(trailer.shots) - 1
        raise NotFoundError(f"Trailer {trailer.id} has shots {first} to {last}, and no {place}.")
    return trailer.shots[place - first]


def looks(reference: str, place: int) -> list[Look]:
    trailer = uncaptioned(reference)
    shot = shot_of(trailer, place)
    with transaction() as db:
        written = _written_for(shot, captions.written(db, [trailer.id]))
    if written is None:
        raise MatineeError("The house-style captioner has not written a caption for this shot.")
    side = isqrt(len(written.attention) // len(written.words))
    rows = [written.attention[at : at + side] for at in range(0, len(written.attention), side)]
    shares = [[round(weight / 255, 2) for weight in row] for row in rows]
    return [
        Look(word=word.strip(), weights=shares[side * at :][:side])
        for at, word in enumerate(fill(written.words, shot.names))
        if any(map(str.isalnum, word))
    ]


def _written_for(shot: Shot, written: dict[tuple[str, int], Written]) -> Written | None:
    return written.get((shot.keyframe, min(len(shot.names), SEVERAL)))

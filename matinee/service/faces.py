"""Showing the faces in a trailer, and taking an editor's word on them."""

from collections.abc import Callable

from sqlalchemy import Connection

from matinee.service import browsing, captioning, library
from schemas.errors import BadInputError
from schemas.findings import Shot
from storage import people, stages, verdicts
from storage.database import Lock, lock, transaction
from storage.stages import hold_trailer
from storage.verdicts import StoredFace
from tasks.faces import picture, rematch
from workers.faces import annotating, pictures


def confirm(face_id: int, name: str | None = None) -> Shot:
    """Say that a face is this person, or by default the one that it was taken for."""
    return _judge(verdicts.confirm, face_id, name)


def reject(face_id: int, name: str | None = None) -> Shot:
    """Say that it is not."""
    return _judge(verdicts.reject, face_id, name)


def annotated(reference: str, place: int = 0, *, first: int = 0) -> bytes:
    """A JPEG. It is drawn on request, so that no copy outlives a correction or an erasure."""
    trailer = browsing.show(reference)
    if trailer.kind is None:
        raise browsing.unanalysed(trailer)
    shot = captioning.shot_of(trailer, place, first=first)
    with transaction() as db:
        outputs = stages.outputs(db, trailer.id)
    seen = [*shot.unknown_faces, *reversed(shot.people)]
    plain = picture(outputs, trailer.kind, place - first)
    return pictures.to_jpeg(annotating.annotated(plain, seen))


def close_up(face_id: int) -> bytes:
    with transaction() as db:
        face = verdicts.face(db, face_id)
    keyframe = pictures.from_jpeg(library.keyframe(face.trailer_id, face.shot))
    return pictures.to_jpeg(pictures.close_up(keyframe, face.box))


def _judge(
    verdict: Callable[[Connection, StoredFace, int], None], face_id: int, name: str | None
) -> Shot:
    with transaction() as db:
        lock(db, Lock.PEOPLE, shared=True)
        hold_trailer(db, verdicts.face(db, face_id).trailer_id)
        face = verdicts.face(db, face_id)  # again, now that it cannot change
        if (person_id := people.resolve(db, name) if name else face.person_id) is None:
            raise BadInputError(f"Face {face_id} has no name. Say whom you mean.")
        verdict(db, face, person_id)
        rematch(db, [face.trailer_id])
    trailer = browsing.show(str(face.trailer_id))
    return trailer.shots[trailer.shot_at(face.time)]

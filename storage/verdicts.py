"""What editors say of a face."""

from typing import NamedTuple

from sqlalchemy import Connection, delete, select, update
from sqlalchemy.dialects.postgresql import insert

from schemas.errors import BadInputError, NotFoundError
from schemas.findings import Box
from storage.tables.people import faces, rejections


class StoredFace(NamedTuple):
    id: int
    trailer_id: int
    shot: int
    time: float
    box: Box
    person_id: int | None


def face(db: Connection, face_id: int) -> StoredFace:
    row = db.execute(select(*faces.c[StoredFace._fields]).where(faces.c.id == face_id)).first()
    if row is None:
        raise NotFoundError(f"There is no face {face_id}. `matinee show ID` lists a trailer's.")
    return StoredFace(*row)


def confirm(db: Connection, judged: StoredFace, person_id: int) -> None:
    beside = select(faces.c.id).where(
        faces.c.trailer_id == judged.trailer_id,
        faces.c.shot == judged.shot,
        faces.c.id != judged.id,
    )
    if other := db.scalar(beside.where(faces.c.is_confirmed, faces.c.person_id == person_id)):
        raise BadInputError(
            f"Face {other} in the same picture is confirmed as this person. Reject that first."
        )
    db.execute(delete(rejections).filter_by(face_id=judged.id, person_id=person_id))
    named = update(faces).values(person_id=person_id, score=1, is_confirmed=True)
    db.execute(named.filter_by(id=judged.id))


def reject(db: Connection, judged: StoredFace, person_id: int) -> None:
    rejection = insert(rejections).values(face_id=judged.id, person_id=person_id)
    db.execute(rejection.on_conflict_do_nothing())
    nameless = update(faces).values(person_id=None, score=None, is_confirmed=False)
    db.execute(nameless.filter_by(id=judged.id, person_id=person_id))

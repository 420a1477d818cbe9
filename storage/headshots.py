"""The photos by which people are known, and the model that describes them.

Whoever changes these holds Lock.PEOPLE, and whoever relies on them shares it.
"""

from sqlalchemy import Connection, delete, insert, select, update

from schemas.errors import NotFoundError
from schemas.people import FaceModel
from storage.tables.people import face_model, headshots


def model(db: Connection) -> FaceModel | None:
    """None while nobody has a photo."""
    row = db.execute(select(*face_model.c["name", "folder"])).mappings().first()
    return FaceModel(**row) if row else None


def record_model(db: Connection, chosen: FaceModel | None) -> None:
    db.execute(delete(face_model))
    if chosen:
        db.execute(insert(face_model).values(chosen.model_dump()))


def add(db: Connection, person_id: int, jpeg: bytes, vector: bytes) -> bool:
    """False if they have this photo already."""
    same = select(1).where(headshots.c.person_id == person_id, headshots.c.jpeg == jpeg)
    if db.scalar(select(same.exists())):
        return False
    db.execute(insert(headshots).values(person_id=person_id, jpeg=jpeg, vector=vector))
    return True


def ids(db: Connection) -> set[int]:
    return set(db.scalars(select(headshots.c.id)))


def jpeg(db: Connection, photo_id: int) -> bytes:
    found = db.scalar(select(headshots.c.jpeg).where(headshots.c.id == photo_id))
    if found is None:
        raise NotFoundError(f"There is no photo {photo_id}.")
    return bytes(found)


def vectors(db: Connection) -> list[tuple[int, bytes]]:
    """Each with its person's id."""
    query = select(*headshots.c["person_id", "vector"]).where(headshots.c.vector.is_not(None))
    return [(person_id, vector) for person_id, vector in db.execute(query)]


def set_vector(db: Connection, photo_id: int, vector: bytes | None) -> None:
    db.execute(update(headshots).where(headshots.c.id == photo_id).values(vector=vector))


def erase(db: Connection, person_id: int, photo_id: int) -> None:
    theirs = (headshots.c.id == photo_id) & (headshots.c.person_id == person_id)
    if not db.execute(delete(headshots).where(theirs)).rowcount:
        raise NotFoundError(f"This person has no photo {photo_id}.")

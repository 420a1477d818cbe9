"""The team's own collection of people."""

import unicodedata

from sqlalchemy import Connection, delete, func, select, true, update
from sqlalchemy.dialects.postgresql import aggregate_order_by, insert

from schemas.errors import NotFoundError
from schemas.people import Introduction, Person, tidy
from storage.tables.people import faces, headshots, people


def key_of(name: str) -> str:
    """Some systems write an accent apart from its letter, in the names of folders for one."""
    return unicodedata.normalize("NFKC", tidy(name)).casefold()


def aliases(db: Connection) -> dict[str, list[str]]:
    """Each person's name, with their aliases."""
    return dict(db.execute(select(*people.c["name", "aliases"]).order_by(people.c.key)).all())


def find(db: Connection, name: str) -> int | None:
    found: int | None = db.scalar(select(people.c.id).where(people.c.key == key_of(name)))
    return found


def resolve(db: Connection, name: str) -> int:
    if (found := find(db, name)) is None:
        raise NotFoundError(f"Nobody is called '{name}'. `matinee people list` shows who is known.")
    return found


def introduce(db: Connection, given: Introduction) -> int:
    name = unicodedata.normalize("NFC", given.name)
    db.execute(insert(people).values(name=name, key=key_of(name)).on_conflict_do_nothing())
    known = db.execute(select(people).where(people.c.key == key_of(name)).with_for_update()).one()
    description = known.description if given.description is None else given.description.strip()
    also = known.aliases if given.aliases is None else list(dict.fromkeys(given.aliases))
    change = update(people).values(description=description or None, aliases=also)
    db.execute(change.where(people.c.id == known.id))
    return int(known.id)


def listed(db: Connection, person_id: int | None = None) -> list[Person]:
    photos = select(func.array_agg(aggregate_order_by(headshots.c.id, headshots.c.id)))
    photos = photos.where(headshots.c.person_id == people.c.id)
    seen = select(func.count(faces.c.trailer_id.distinct())).where(faces.c.person_id == people.c.id)
    rows = db.execute(
        select(*people.c["id", "name", "description", "aliases"])
        .add_columns(func.coalesce(photos.scalar_subquery(), "{}").label("photos"))
        .add_columns(seen.scalar_subquery().label("trailers"))
        .where(true() if person_id is None else people.c.id == person_id)
        .order_by(people.c.key)
    )
    return [Person(**row) for row in rows.mappings()]


def get(db: Connection, person_id: int) -> Person:
    if not (found := listed(db, person_id)):
        raise NotFoundError(f"There is no person {person_id}.")
    return found[0]


def named(db: Connection, name: str) -> Person | None:
    return None if (found := find(db, name)) is None else get(db, found)


def erase(db: Connection, person_id: int) -> None:
    """With their photos, and the vectors of all the faces that were taken for theirs."""
    nameless = update(faces).values(person_id=None, score=None, is_confirmed=False, vector=None)
    db.execute(nameless.where(faces.c.person_id == person_id))
    db.execute(delete(people).where(people.c.id == person_id))

"""Asking about people."""

from schemas.people import Person, PersonDetails
from schemas.pipeline import FollowUp
from schemas.progress import FollowUpWork
from storage import follow_ups, headshots, people, sightings
from storage.database import transaction


def listing() -> list[Person]:
    with transaction() as db:
        return people.listed(db)


def names() -> list[str]:
    with transaction() as db:
        return list(people.aliases(db))


def id_of(name: str) -> int:
    with transaction() as db:
        return people.resolve(db, name)


def show(person_id: int, count: int) -> PersonDetails:
    """With at most `count` of their faces."""
    with transaction() as db:
        person = people.get(db, person_id)
        return PersonDetails(**dict(person), sightings=sightings.of(db, person_id, count))


def photo(photo_id: int) -> bytes:
    with transaction() as db:
        return headshots.jpeg(db, photo_id)


def work(trailer_ids: set[int] | None = None) -> FollowUpWork:
    """How the search for faces stands, in these trailers or in all."""
    with transaction() as db:
        return follow_ups.standing(db, FollowUp.FACES, trailer_ids)

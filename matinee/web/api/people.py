"""Routes about people."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import Response

from matinee.service import enrolling, faces, people
from matinee.web.api.parameters import Count, Id, Number
from matinee.web.bodies import RAW_BODY, saved
from schemas.errors import BadInputError
from schemas.findings import Shot
from schemas.people import Enrolment, Introduction, Name, Person, PersonDetails

router = APIRouter(tags=["People"])


class Whom(BaseModel, extra="forbid"):
    name: Name | None = Field(None, description="By default, whom the face was taken for")


class Jpeg(Response):
    media_type = "image/jpeg"


@router.get("/people")
def listing() -> list[Person]:
    return people.listing()


@router.post("/people")
def add(given: Introduction) -> Person:
    """Add a person. For a known one, it replaces the description or aliases that are given."""
    return _person(enrolling.enrol([(given, [])])[0])


@router.get("/people/{person_id}")
def show(person_id: Number, k: Count = 100) -> PersonDetails:
    """With where they are seen, the most doubtful first."""
    return people.show(person_id, k)


@router.delete("/people/{person_id}")
def remove(person_id: Number) -> Person:
    """Erase their photos, vectors and matches."""
    return enrolling.remove(person_id)


@router.post("/headshots", openapi_extra=RAW_BODY)
def add_photo(request: Request, person: Annotated[Name, Query()]) -> Person:
    """An image of one face as the body, of up to 50 MB. A new name adds a person."""
    with saved(request) as file:
        return _person(enrolling.enrol([(Introduction(name=person), [file])])[0])


@router.get("/headshots/{photo_id}.jpg", response_class=Jpeg)
def photo(photo_id: Number) -> Jpeg:
    return Jpeg(people.photo(photo_id))


@router.delete("/people/{person_id}/headshots/{photo_id}")
def remove_photo(person_id: Number, photo_id: Number) -> Person:
    return enrolling.remove(person_id, photo_id)


@router.post("/faces/{face_id}/confirmation")
def confirm(face_id: Number, given: Whom) -> Shot:
    """Say whose a face is. It stays so."""
    return faces.confirm(face_id, given.name)


@router.post("/faces/{face_id}/rejection")
def reject(face_id: Number, given: Whom) -> Shot:
    """Say whose a face is not. It stays so."""
    return faces.reject(face_id, given.name)


@router.get("/faces/{face_id}.jpg", response_class=Jpeg)
def close_up(face_id: Number) -> Jpeg:
    return Jpeg(faces.close_up(face_id))


@router.get("/trailers/{id}/shots/{shot}/annotated.jpg", response_class=Jpeg)
def annotated(id: Id, shot: Number) -> Jpeg:
    """A still, or a shot's keyframe, with its faces framed and named. Shots count from 0."""
    return Jpeg(faces.annotated(id, shot))


def _person(enrolment: Enrolment) -> Person:
    if enrolment.refused or enrolment.person is None:
        raise BadInputError(enrolment.refused[0].reason)
    return enrolment.person

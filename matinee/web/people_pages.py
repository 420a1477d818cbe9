"""The pages about people."""

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from matinee.service import people
from matinee.web.api.parameters import Number
from matinee.web.rendering import render

_SIGHTINGS = 120

router = APIRouter(include_in_schema=False)


@router.get("/people")
def everyone(request: Request) -> Response:
    return render(request, "people.html", people=people.listing(), work=people.work())


@router.get("/people/{person_id}")
def person(request: Request, person_id: Number) -> Response:
    found = people.show(person_id, _SIGHTINGS)
    return render(request, "person.html", person=found, work=people.work(), most=_SIGHTINGS)

"""Routes that find moments. An empty list means that nothing fits."""

from typing import Annotated

from fastapi import APIRouter, Path
from starlette.requests import Request

from matinee.service import searching
from matinee.web.api.parameters import Count, Id
from matinee.web.bodies import RAW_BODY, saved
from schemas.moments import Moment
from schemas.records import Text

router = APIRouter(tags=["Search"])


@router.get("/search")
def by_text(text: Text, k: Count = 10) -> list[Moment]:
    return searching.by_text(text, k)


@router.post("/search/picture", openapi_extra=RAW_BODY)
def by_picture(request: Request, k: Count = 10) -> list[Moment]:
    """An image as the body, of up to 50 MB. It is not kept."""
    with saved(request) as file:
        return searching.by_picture(file, k)


@router.get("/trailers/{id}/shots/{shot}/alike")
def by_shot(id: Id, shot: Annotated[int, Path(ge=0, lt=2**31)], k: Count = 10) -> list[Moment]:
    """Shots count from 0."""
    return searching.by_shot(id, shot, k)

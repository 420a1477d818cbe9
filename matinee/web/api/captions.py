"""Routes about captions. Shots count from 0."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from starlette.requests import Request

from matinee.service import browsing, captioning, house_style
from matinee.web.api.parameters import FileName, Id, Number
from matinee.web.bodies import RAW_BODY, Body, saved
from schemas.captions import CaptionsImport, Look, Taught, clean
from schemas.findings import Shot
from workers.ingest.captions import read_file

router = APIRouter(tags=["Captions"])


class Caption(BaseModel, extra="forbid"):
    text: str | None = Field(None, description="null takes a correction back")


@router.put("/trailers/{id}/shots/{shot}/caption")
def correct(id: Id, shot: Number, given: Caption) -> Shot:
    """Without `text`, the caption is approved as it stands. The next training learns from it."""
    if "text" not in given.model_fields_set:
        given.text = captioning.shot_of(browsing.show(id), shot).caption
    return house_style.correct(id, shot, given.text)


@router.get("/trailers/{id}/shots/{shot}/attention")
def attention(id: Id, shot: Number) -> list[Look]:
    """Where the house-style captioner looked for each word."""
    return captioning.looks(id, shot)


@router.post("/captions", openapi_extra=RAW_BODY)
def import_captions(request: Request, name: FileName = "captions.csv") -> CaptionsImport:
    """A table of shots and their captions as the body. There, shots count from 1."""
    return house_style.teach(read_file(Body(request).readall(), name, None))


@router.post("/captions/images", openapi_extra=RAW_BODY)
def import_image(
    request: Request, caption: Annotated[list[str], Query(min_length=1, max_length=20)]
) -> CaptionsImport:
    """An image as the body, of up to 50 MB, with one caption or more."""
    with saved(request) as image:
        return house_style.teach([(image, clean(each)) for each in caption])


@router.get("/captions")
def taught() -> list[Taught]:
    return house_style.listing()


@router.delete("/captions/{picture}")
def remove(picture: Number) -> list[Taught]:
    return house_style.forget([picture])

"""Routes that send trailers through the pipeline. None takes a path on this machine."""

from fastapi import APIRouter
from pydantic import BaseModel, Field
from starlette.requests import Request

from matinee.service import activity, adding, browsing, retrying, watching
from matinee.web.api.parameters import FileName
from matinee.web.bodies import RAW_BODY, Body
from schemas.listings import Wanted
from schemas.progress import Progress
from schemas.records import Text, Trailer
from schemas.watches import Watch

router = APIRouter(tags=["Adding"])


class Links(BaseModel, extra="forbid"):
    links: list[Text] = Field(min_length=1)
    urgent: bool = False
    force: bool = Field(False, description="Bring back removed trailers")


class Retry(BaseModel, extra="forbid"):
    ids: list[int | Text] = Field([], description="Without any, all that have failed")


class NewWatch(BaseModel, extra="forbid"):
    link: Text
    filters: Wanted = Wanted()
    every: int | None = Field(None, ge=60, le=10**8)
    only_new: bool = False


@router.post("/trailers")
def add_links(given: Links) -> list[Trailer]:
    """What cannot be added comes back as a failed record without an id."""
    items = adding.from_links(given.links)
    return browsing.records(list(adding.add(items, urgent=given.urgent, force=given.force)))


@router.post("/uploads", openapi_extra=RAW_BODY)
def upload(request: Request, name: FileName, urgent: bool = False, force: bool = False) -> Trailer:
    """A video or an image as the body, of up to 20 GB. It streams to the store."""
    body = Body(request)
    outcome = adding.add_upload(name, body, body.size, urgent=urgent, force=force)
    return browsing.records([outcome])[0]


@router.post("/lists", openapi_extra=RAW_BODY)
def add_list(
    request: Request, name: FileName, column: Text | None = None, dry_run: bool = False
) -> list[Trailer]:
    """A list of links as the body, of up to 50 MB: CSV, xlsx, JSON Lines or text."""
    items = adding.from_list(Body(request).readall(), name, column)
    return browsing.preview(items) if dry_run else browsing.records(list(adding.add(items)))


@router.post("/retries")
def retry(given: Retry) -> list[Trailer]:
    return browsing.records(retrying.retry([str(each) for each in given.ids]))


@router.get("/progress")
def progress() -> Progress:
    return activity.progress()


@router.get("/watches")
def watches() -> list[Watch]:
    return watching.listing()


@router.post("/watches")
def watch(given: NewWatch) -> Watch:
    """Follow a channel, playlist or feed. Folders can be watched only from the command line."""
    return watching.add(given.link, given.filters, given.every, only_new=given.only_new)


@router.delete("/watches/{watch_id}")
def stop_watching(watch_id: int) -> Watch:
    return watching.remove([watch_id])[0]

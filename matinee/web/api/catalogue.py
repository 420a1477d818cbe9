"""Routes about trailers that are here."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from starlette.responses import Response

from matinee.service import browsing, editing, exporting, library, overlapping, playing, removing
from matinee.service.exporting import Format
from matinee.web.api.parameters import Count, Id, Tags
from matinee.web.bodies import attachment
from schemas.footage import Overlap
from schemas.library import Choices, Recommendation, Selection, Shelf
from schemas.playback import Playback
from schemas.records import Correction, Match, Trailer, TrailerDetails

router = APIRouter(tags=["The catalogue"])


@router.get("/trailers")
def trailers(chosen: Annotated[Selection, Query()]) -> Shelf:
    """Newest first."""
    return library.shelf(chosen)


@router.get("/filters")
def filters() -> Choices:
    return library.choices()


@router.get("/trailers/{id}")
def show(id: Id) -> TrailerDetails:
    return browsing.show(id)


@router.patch("/trailers/{id}")
def correct(id: Id, correction: Correction) -> Trailer:
    """A field that is left out stays, and null clears it. The next retrain learns from this."""
    return editing.correct(id, correction)


@router.delete("/trailers/{id}")
def remove(id: Id) -> list[Trailer]:
    """Erase a trailer, or all of a film's, and keep it from coming back."""
    return removing.remove([id])


@router.get("/trailers/{id}/similar")
def similar(id: Id, tag: Tags, k: Count = 10, any_kind: bool = False) -> list[Match]:
    """The most alike films that are available today."""
    return browsing.similar(id, k, any_kind=any_kind, tags=tag)


@router.get("/trailers/{id}/recommendations")
def recommendations(
    id: Id, tag: Tags, k: Annotated[int, Query(ge=1, le=100)] = 10
) -> list[Recommendation]:
    """The same with reasons, and with copies of one trailer folded into one entry."""
    return library.recommendations(id, k, tag)


@router.get("/trailers/{id}/overlaps")
def overlaps(id: Id) -> list[Overlap]:
    """The trailers that share footage with this one, and where."""
    return overlapping.overlaps(id)


@router.get("/trailers/{id}/playback", response_model_exclude={"key"})
def playback(id: Id) -> Playback:
    """Whether a browser can play it yet. Asking starts the making of a copy, if one is needed."""
    return playing.playback(library.card(id).id)


@router.post("/trailers/{id}/playback", response_model_exclude={"key"})
def retry_playback(id: Id) -> Playback:
    """Try again to make a copy that failed."""
    return playing.retry(library.card(id).id)


@router.get("/trailers/{id}/shots", response_class=Response, tags=["Exports"])
def export_shots(id: Id, format: Literal["csv", "otio", "vtt"] = "csv") -> Response:
    content = exporting.shots(id, Format(format))
    return attachment(content, f"{library.card(id).title[:80]}.{format}", Format(format).media_type)


@router.get("/export", response_class=Response, tags=["Exports"])
def export(format: Format = Format.JSONL) -> Response:
    return attachment(exporting.catalogue(format), f"catalogue.{format}", format.media_type)


@router.get("/export/similar", response_class=Response, tags=["Exports"])
def export_similar(tag: Tags, k: Count = 10, format: Format = Format.JSONL) -> Response:
    """Every film's top list, from one model version."""
    return attachment(exporting.similar(format, k, tag), f"similar.{format}", format.media_type)

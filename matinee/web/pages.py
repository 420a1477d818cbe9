"""The pages. They only read: whatever changes something goes through the API."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.requests import Request
from starlette.responses import Response

from matinee.service import (
    activity,
    browsing,
    forecasting,
    library,
    overlapping,
    people,
    promoting,
    searching,
    surveying,
    training,
)
from matinee.service.status import status
from matinee.web.api.parameters import Id, Tags
from matinee.web.api.searching import by_picture
from matinee.web.guard import MEGABYTES
from matinee.web.rendering import render
from schemas.errors import MatineeError, OutageError
from schemas.library import Pace, Selection
from schemas.moments import Moment
from schemas.pipeline import State
from schemas.records import Text

_MOMENTS, _RECOMMENDATIONS, _OVERLAPS = 24, 10, 30
_PROSPECTS, _COMPS = 20, 20


def _without_blanks(request: Request) -> Selection:
    """A form sends its empty fields too."""
    try:
        return Selection.model_validate({k: v for k, v in request.query_params.items() if v})
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None


router = APIRouter(include_in_schema=False)


@router.get("/")
def library_page(
    request: Request, chosen: Annotated[Selection, Depends(_without_blanks)]
) -> Response:
    is_filtered = bool(chosen.model_dump(exclude={"page", "size"}, exclude_none=True))
    return render(
        request,
        "library.html",
        shelf=library.shelf(chosen),
        chosen=chosen,
        is_filtered=is_filtered,
        choices=dict(library.choices()) | {"pace": list(Pace), "state": list(State)},
    )


@router.get("/add")
def add(request: Request) -> Response:
    progress, now = activity.progress(), status()
    cards = library.cards(each.id for each in progress.trailers if each.id)
    return render(request, "add.html", progress=progress, cards=cards, now=now, megabytes=MEGABYTES)


@router.get("/trailers/{id}")
def trailer(request: Request, id: Id) -> Response:
    card = library.card(id)
    return render(
        request,
        "trailer.html",
        card=card,
        face_work=people.work({card.id}),  # first, or faces found in between would not be shown
        trailer=browsing.show(str(card.id)),
        names=people.names(),
    )


@router.get("/trailers/{id}/similar")
def similar(request: Request, id: Id, tag: Tags) -> Response:
    card, tags = library.card(id), [each for each in tag if each]
    found, obstacle = _unless_unready(library.recommendations, str(card.id), _RECOMMENDATIONS, tags)
    known = library.known_tags()
    return render(
        request, "similar.html", card=card, found=found, obstacle=obstacle, tags=tags, known=known
    )


@router.get("/trailers/{id}/audience")
def audience(request: Request, id: Id, viewer: Text = "") -> Response:
    card, viewer = library.card(id), viewer.strip()
    ask = partial(forecasting.forecast, prospects=_PROSPECTS, comps=_COMPS)
    forecast, obstacle = _unless_unready(ask, str(card.id))
    suggestions = forecasting.recommend(viewer) if forecast and viewer else []
    films = chain(suggestions, *(forecast.comps.values() if forecast else ()))
    return render(
        request,
        "audience.html",
        card=card,
        forecast=forecast,
        obstacle=obstacle,
        viewer=viewer,
        suggestions=suggestions,
        cards=library.cards(each.id for each in films),
    )


@router.get("/trailers/{id}/footage")
def footage(request: Request, id: Id) -> Response:
    card = library.card(id)
    found, obstacle = _unless_unready(overlapping.overlaps, str(card.id))
    cards = library.cards(each.id for each in found[:_OVERLAPS])
    return render(request, "footage.html", card=card, found=found, obstacle=obstacle, cards=cards)


@router.get("/search")
def search(
    request: Request,
    text: Text = "",
    trailer: Text = "",
    shot: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> Response:
    example = library.card(trailer) if trailer else None
    found = None
    if example:
        found = searching.by_shot(str(example.id), shot, _MOMENTS)
    elif text.strip():
        found = searching.by_text(text, _MOMENTS)
    return _moments(request, found, text=text, example=example, shot=shot)


@router.post("/search/picture")
def search_by_picture(request: Request) -> Response:
    return _moments(request, by_picture(request, _MOMENTS), text="", example=None, shot=0)


@router.get("/map")
def chart(request: Request) -> Response:
    return render(request, "map.html")


@router.get("/models")
def models(request: Request) -> Response:
    versions = promoting.listing()[::-1]
    return render(
        request,
        "models.html",
        versions=versions,
        training=training.latest(),
        next_run=training.next_scheduled(),
        previous=promoting.previous(),
    )


@router.get("/survey")
def survey(request: Request) -> Response:
    versions = promoting.listing()[::-1]
    return render(request, "survey.html", versions=versions, tallies=surveying.tallies())


@router.get("/queues")
def queues(request: Request) -> Response:
    return render(request, "queues.html", queues=activity.queues(), now=status())


@router.get("/docs")
def docs(request: Request) -> Response:
    return render(request, "docs.html")


def _moments(request: Request, found: list[Moment] | None, **context: Any) -> Response:
    cards = library.cards(each.id for each in found or ())
    return render(request, "search.html", found=found, cards=cards, **context)


def _unless_unready(ask: Callable[..., Any], *arguments: object) -> tuple[Any, str]:
    """The answer, or why this trailer has none yet."""
    try:
        return ask(*arguments), ""
    except OutageError:
        raise
    except MatineeError as error:
        return [], str(error)

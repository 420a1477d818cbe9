"""Routes that teach, train and judge the model."""

from http import HTTPStatus

from fastapi import APIRouter
from pydantic import BaseModel, Field
from starlette.requests import Request

from matinee.service import mapping, promoting, surveying, teaching, training
from matinee.web.api.parameters import Id, Number, Version
from schemas.learning import ModelVersion, Training
from schemas.maps import Colouring, Map, Projection
from schemas.surveys import Choice, Question, Tally

router = APIRouter(tags=["Learning"])


class Mark(BaseModel, extra="forbid"):
    good: bool | None = Field(description="null takes the mark back")


class Answer(BaseModel, extra="forbid"):
    choice: Choice


@router.put("/trailers/{id}/marks/{other}", status_code=HTTPStatus.NO_CONTENT)
def mark(id: Id, other: Id, given: Mark) -> None:
    """Say whether two films are a good match."""
    teaching.mark(id, other, is_good=given.good)


@router.post("/trainings", status_code=HTTPStatus.ACCEPTED)
def train(compare: bool = False) -> Training:
    return training.start(compare=compare)


@router.get("/trainings/{training_id}")
def one_training(training_id: Number) -> Training:
    return training.outcome(training_id)


@router.get("/models")
def models() -> list[ModelVersion]:
    return promoting.listing()


@router.post("/models/{version}/promote")
def promote(version: Number) -> list[ModelVersion]:
    """Serve this version, whatever the gate said, until it is unpinned."""
    promoting.promote(version)
    return promoting.listing()


@router.post("/models/rollback")
def rollback() -> list[ModelVersion]:
    promoting.rollback()
    return promoting.listing()


@router.post("/models/unpin")
def unpin() -> list[ModelVersion]:
    promoting.unpin()
    return promoting.listing()


@router.get("/map")
def chart(
    projection: Projection = Projection.PCA,
    colouring: Colouring = Colouring.GENRE,
    clusters: int = 8,
) -> Map:
    """The first request starts the work. Ask again while it is `preparing`."""
    return mapping.chart(projection, colouring, clusters)


@router.get("/surveys")
def tallies() -> list[Tally]:
    return surveying.tallies()


@router.post("/surveys/questions")
def question(request: Request, first: Version, second: Version) -> Question | None:
    """Two versions' recommendations for one trailer, sides unnamed. null when none is left."""
    return surveying.question(first, second, request.state.holder.name)


@router.put("/surveys/questions/{question_id}", status_code=HTTPStatus.NO_CONTENT)
def answer(request: Request, question_id: Number, given: Answer) -> None:
    surveying.answer(question_id, given.choice, request.state.holder.name)

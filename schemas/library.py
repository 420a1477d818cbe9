"""The catalogue as a grid of pictures."""

from enum import StrEnum
from math import inf
from typing import Annotated

from pydantic import BaseModel, Field

from schemas.findings import Kind
from schemas.moments import Reasons
from schemas.pipeline import State
from schemas.records import Text


class Pace(StrEnum):
    FAST = "fast"
    MEDIUM = "medium"
    SLOW = "slow"

    @property
    def shot_lengths(self) -> tuple[float, float]:
        """The median, in seconds."""
        return {"fast": (0, 1.5), "medium": (1.5, 3.5), "slow": (3.5, inf)}[self]


class Selection(BaseModel):
    title: Annotated[Text | None, Field(description="Part of the title, or the film's id")] = None
    genre: Annotated[Text | None, Field(description="Yours, or else a predicted one")] = None
    person: Annotated[Text | None, Field(description="The name of someone in it")] = None
    object: Text | None = None
    action: Text | None = None
    tag: Text | None = None
    pace: Pace | None = None
    kind: Kind | None = None
    state: State | None = None
    page: Annotated[int, Field(ge=1, le=10**9)] = 1
    size: Annotated[int, Field(ge=1, le=500)] = 48


class Card(BaseModel):
    id: int
    external_id: str | None
    title: str
    year: int | None
    kind: Kind | None
    state: State
    error: str | None
    genres: list[str]
    guesses: list[str]  # predicted genres
    poster: int | None  # the shot whose keyframe stands for it
    duration: float | None
    palette: list[str]


class Shelf(BaseModel):
    total: int
    page: int
    pages: int
    cards: list[Card]


class Choices(BaseModel):
    """What the catalogue can be filtered by."""

    genre: list[str]
    person: list[str]
    object: list[str]
    action: list[str]
    tag: list[str]


class Recommendation(BaseModel):
    card: Card
    score: float
    model: int
    reasons: Reasons | None
    copies: list[Card]  # of the same cut, folded into this entry
    is_copy: bool  # of the trailer that was asked about
    mark: bool | None  # what an editor said of the match

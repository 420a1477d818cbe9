"""Viewings, as they are imported."""

from datetime import datetime
from typing import NamedTuple

from pydantic import BaseModel

from schemas.records import Refusal

# Such a viewing counts as seen, but not as liked.
DISLIKED_UP_TO = 0.5
ABANDONED_BELOW = 0.5


class Viewing(NamedTuple):
    viewer: str
    film: str  # the team's id for it
    watched_at: datetime | None = None
    rating: float | None = None  # as a share of the best
    fraction: float | None = None  # of the film that was watched


class Tally(BaseModel):
    """Of the distinct viewings in one file."""

    viewings: int
    viewers: int
    added: int
    updated: int
    disliked: int
    abandoned: int
    unknown: int  # of films that are not here yet
    unknown_films: int


class ViewingsImport(Tally):
    rating_scale: float | None
    refused: int
    refusals: list[Refusal]  # the first few
